package tokenizer

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// A decoder rewrites each token by itself, so that an output is the sum of its
// tokens' bytes but for its ends.
type decoder struct {
	tokens     []string // by id
	special    map[int]bool
	rewrite    normalizer // a token → its bytes
	stripSpace bool       // one space at the start is dropped
	trim       bool       // all white space at both ends is
	cleanUp    bool
}

func (d *decoder) setStages(s *stage) error {
	steps := s.steps()
	if len(steps) == 0 {
		steps = []*stage{{Type: "WordPiece"}} // spaces between all tokens
	}
	var chain []normalizer
	for _, s := range steps {
		switch s.Type {
		case "ByteLevel":
			chain = append(chain, unspell)
		case "Metaspace":
			mark := cmp.Or(s.Replacement, space)
			chain = append(chain, func(token string) string { return strings.ReplaceAll(token, mark, " ") })
			d.stripSpace = s.prependScheme() != "never"
		case "Replace":
			replace, err := newReplace(s)
			if err != nil {
				return err
			}
			chain = append(chain, replace)
		case "ByteFallback":
			chain = append(chain, byteOfToken)
		case "WordPiece":
			chain, d.stripSpace = append(chain, s.joinWordPiece), true
		case "Fuse":
		case "Strip":
			if s.Content != " " || s.Start > 1 || s.Stop > 0 {
				return fmt.Errorf("the decoder Strip is supported for one leading space, not %d and %d of %q",
					s.Start, s.Stop, s.Content)
			}
			d.stripSpace = s.Start == 1
		default:
			return fmt.Errorf("the decoder %q is not supported", s.Type)
		}
	}
	d.rewrite = inTurn(chain)
	return nil
}

// byteOfToken turns <0x41> into A, and leaves other tokens alone.
func byteOfToken(token string) string {
	if len(token) == len("<0x41>") && strings.HasPrefix(token, "<0x") && token[5] == '>' {
		if b, err := strconv.ParseUint(token[3:5], 16, 8); err == nil {
			return string([]byte{byte(b)})
		}
	}
	return token
}

// Decode returns the text of generated ids. It skips special tokens, and ids that have
// no token: a model's vocabulary is often padded. Ill-formed UTF-8 becomes U+FFFD.
func (d *decoder) Decode(ids []int) string { return d.decode(ids, false) }

// DecodeAll is Decode, but it spells the special tokens.
func (d *decoder) DecodeAll(ids []int) string { return d.decode(ids, true) }

// Spelling returns the bytes that a token, special or not, has in the middle of a text.
func (d *decoder) Spelling(id int) string {
	if id < 0 || id >= len(d.tokens) || d.tokens[id] == "" {
		return ""
	}
	return d.rewrite(d.tokens[id])
}

func (d *decoder) decode(ids []int, special bool) string {
	var joined strings.Builder
	for _, id := range ids {
		if special || !d.special[id] {
			joined.WriteString(d.Spelling(id))
		}
	}
	text, _ := unicode.UTF8.NewDecoder().String(joined.String()) // it repairs, and never fails
	if d.trim {
		text = strings.TrimSpace(text)
	} else if d.stripSpace {
		text = strings.TrimPrefix(text, " ")
	}
	if d.cleanUp {
		text = cleanUpSpaces(text)
	}
	return text
}

// cleanUpSpaces is transformers' clean_up_tokenization_spaces. Each
// replacement sees the result of those before it.
func cleanUpSpaces(text string) string {
	for _, spaced := range []string{" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're"} {
		text = strings.ReplaceAll(text, spaced, strings.TrimSpace(spaced))
	}
	return text
}

// Bytes returns, by id, the bytes that a token adds in the middle of a text. They
// are nil for a special token. The caller owns the result.
func (d *decoder) Bytes() [][]byte {
	all := make([][]byte, len(d.tokens))
	for id, token := range d.tokens {
		if token != "" && !d.special[id] {
			all[id] = []byte(d.rewrite(token))
		}
	}
	return all
}

// StripsSpace reports whether decoding drops a space at the start of an output.
func (d *decoder) StripsSpace() bool { return d.stripSpace }
