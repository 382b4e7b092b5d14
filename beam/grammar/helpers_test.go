package grammar

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/plumb/plumb/beam"
)

// eos is the end token of every vocabulary in these tests.
const eos = 0

func vocabularyOf(t testing.TB, stripsSpace bool, pieces ...string) *Vocabulary {
	t.Helper()
	tokens := [][]byte{nil}
	for _, piece := range pieces {
		tokens = append(tokens, []byte(piece))
	}
	v, err := NewVocabulary(tokens, VocabularyOptions{EOS: []int{eos}, StripsSpace: stripsSpace})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// byteVocabulary has byte b as token b+1, and then tokens that cross every kind of boundary.
func byteVocabulary(t testing.TB) *Vocabulary {
	var pieces []string
	for b := range 256 {
		pieces = append(pieces, string([]byte{byte(b)}))
	}
	pieces = append(pieces, `{"`, `":`, `":"`, `","`, `",`, `"}`, `"]`, `"a"`, `"a":`, `a":`, `b":1`, `""`, `"":`, `},{`, `}}`, `]]`, `[[`,
		`[]`, `{}`, `1,`, `0}`, `10`, `.5`, `true`, `null,`, `ab`, `aaaa`, `a`, "\n  ", ` "`, `: `, `\"`, `\u`, `\ud83d`, `\ude00`, `\n"`,
		"é", "é\xc3", "\xa9\"", "😀", "\xf0\x9f", "\x98\x80x", "2024-", "-02-29", "")
	return vocabularyOf(t, false, pieces...)
}

func mustSchema(t testing.TB, v *Vocabulary, schema string) *Grammar {
	t.Helper()
	g, err := Schema(v, []byte(schema))
	if err != nil {
		t.Fatalf("%s: %v", schema, err)
	}
	return g
}

func allows(mask []uint64, token int) bool { return mask[token/64]>>(token%64)&1 != 0 }

func tokensOf(mask []uint64) (tokens []int) {
	for i, word := range mask {
		for ; word != 0; word &= word - 1 {
			tokens = append(tokens, 64*i+bits.TrailingZeros64(word))
		}
	}
	return tokens
}

// accepts reports whether the masks let text through, byte by byte, in a byteVocabulary.
func accepts(g *Grammar, text string) bool {
	c := g.Constraint()
	var mask []uint64
	for _, b := range []byte(text) {
		if mask = c.Mask(mask[:0], 1<<20); !allows(mask, int(b)+1) {
			return false
		}
		c = c.Next(int(b) + 1)
	}
	return allows(c.Mask(mask[:0], 1), eos)
}

func (v *Vocabulary) decode(tokens []int) string {
	var text []byte
	for _, token := range tokens {
		text = append(text, v.tokens[token]...)
	}
	if v.stripsSpace {
		text = bytes.TrimPrefix(text, []byte(" "))
	}
	return string(text)
}

// walk draws allowed tokens until the end token, which must come within room.
func walk(t testing.TB, g *Grammar, rng *rand.Rand, room int) string {
	t.Helper()
	var tokens []int
	for c := g.Constraint(); ; room-- {
		allowed := tokensOf(c.Mask(nil, room))
		if len(allowed) == 0 {
			t.Fatalf("a dead end after %q, with room for %d", g.decode(tokens), room)
		}
		// Half the draws favour the last tokens, which are the longer ones and end strings.
		if rng.IntN(2) == 0 {
			allowed = allowed[len(allowed)-min(len(allowed), 1+rng.IntN(30)):]
		}
		token := allowed[rng.IntN(len(allowed))]
		if token == eos {
			return g.decode(tokens)
		}
		var next beam.Constraint
		if tokens, next = append(tokens, token), c.Next(token); next == nil {
			t.Fatalf("the mask allowed %q, and Next did not", g.decode(tokens))
		}
		c = next
	}
}

// validator returns an independent check of JSON text against a schema. It also
// refuses what is not UTF-8, and repeated keys.
func validator(schema string) (func(text string) error, error) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(schema))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // loads nothing
	if err := compiler.AddResource("schema:///test", document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile("schema:///test")
	if err != nil {
		return nil, err
	}
	return func(text string) error {
		if !utf8.ValidString(text) || !json.Valid([]byte(text)) {
			return errors.New("not JSON in UTF-8")
		}
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := distinctKeys(decoder); err != nil {
			return err
		}
		instance, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			return err
		}
		return compiled.Validate(instance)
	}, nil
}

func mustValidator(t testing.TB, schema string) func(text string) error {
	t.Helper()
	validate, err := validator(schema)
	if err != nil {
		t.Fatalf("%s: %v", schema, err)
	}
	return validate
}

// distinctKeys reads one value of well-formed JSON.
func distinctKeys(d *json.Decoder) error {
	open, err := d.Token()
	if _, nests := open.(json.Delim); !nests {
		return err
	}
	seen := map[json.Token]bool{}
	for d.More() {
		if open == json.Delim('{') {
			key, _ := d.Token()
			if seen[key] {
				return fmt.Errorf("the key %q is repeated", key)
			}
			seen[key] = true
		}
		if err := distinctKeys(d); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}
