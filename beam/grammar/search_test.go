package grammar

import (
	"cmp"
	"context"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/plumb/plumb/beam"
)

// logProbs is a model whose rows are random, and depend on all the tokens so far.
func logProbs(tokens []int, size int) []float64 {
	h := fnv.New64()
	for _, token := range tokens {
		h.Write([]byte{byte(token)})
	}
	rng := rand.New(rand.NewPCG(h.Sum64(), 1))
	row, sum := make([]float64, size), 0.0
	for i := range row {
		row[i] = rng.Float64() + 0.01
		sum += row[i]
	}
	for i := range row {
		row[i] = math.Log(row[i] / sum)
	}
	return row
}

func randomModel(size int) beam.Scorer {
	return beam.ScorerFunc(func(_ context.Context, rows []beam.Row) (logits []float32, _ error) {
		for _, r := range rows {
			for _, p := range logProbs(r.Output(), size) {
				logits = append(logits, float32(p))
			}
		}
		return logits, nil
	})
}

// enumerate returns every output of at most maxLen tokens whose text is valid, the likeliest first.
func enumerate(v *Vocabulary, valid func(string) bool, maxLen int) (outputs []beam.Hypothesis) {
	var extend func(tokens []int)
	extend = func(tokens []int) {
		if valid(v.decode(tokens)) {
			h := beam.Hypothesis{Tokens: append(slices.Clone(tokens), eos)}
			for i, token := range h.Tokens {
				h.LogProb += logProbs(h.Tokens[:i], len(v.tokens))[token]
			}
			outputs = append(outputs, h)
		}
		for token := 1; token < len(v.tokens) && len(tokens)+1 < maxLen; token++ {
			extend(append(tokens, token))
		}
	}
	extend(nil)
	slices.SortFunc(outputs, func(a, b beam.Hypothesis) int { return cmp.Compare(b.LogProb, a.LogProb) })
	return outputs
}

// checkAgainstEnumeration shows that the masks lead to every valid output and
// nowhere else, at each MaxLen, and that a wide search ranks them as enumeration does.
func checkAgainstEnumeration(t *testing.T, g *Grammar, valid func(string) bool, maxLen int) {
	t.Helper()
	all := enumerate(g.vocabulary, valid, maxLen)
	if len(all) == 0 {
		t.Fatal("the case has no valid output")
	}
	shortest := slices.MinFunc(all, func(a, b beam.Hypothesis) int { return len(a.Tokens) - len(b.Tokens) })
	if g.MinTokens() != len(shortest.Tokens) {
		t.Errorf("MinTokens is %d, and the shortest is %v", g.MinTokens(), shortest.Tokens)
	}
	for room := 1; room <= maxLen; room++ {
		var got, want [][]int
		var follow func(c beam.Constraint, tokens []int)
		follow = func(c beam.Constraint, tokens []int) {
			allowed := tokensOf(c.Mask(nil, room-len(tokens)))
			if len(allowed) == 0 && len(tokens) > 0 {
				t.Errorf("MaxLen %d: a dead end after %q", room, g.decode(tokens))
			}
			for _, token := range allowed {
				if next := append(slices.Clip(tokens), token); token == eos {
					got = append(got, next)
				} else {
					follow(c.Next(token), next)
				}
			}
		}
		follow(g.Constraint(), nil)
		for _, h := range all {
			if len(h.Tokens) <= room {
				want = append(want, h.Tokens)
			}
		}
		if slices.SortFunc(want, slices.Compare); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("MaxLen %d: the masks lead to %v, want %v", room, got, want)
		}
	}
	n := min(10, len(all))
	opts := beam.Options{Width: len(all), NBest: n, MaxLen: maxLen, EOS: []int{eos}, Constraint: g.Constraint()}
	result, err := beam.Search(t.Context(), randomModel(len(g.tokens)), nil, opts)
	if err != nil || len(result.Hypotheses) != n {
		t.Fatalf("%d of %d hypotheses, error %v", len(result.Hypotheses), n, err)
	}
	for i, h := range result.Hypotheses {
		if !slices.Equal(h.Tokens, all[i].Tokens) || math.Abs(h.LogProb-all[i].LogProb) > 1e-4 {
			t.Errorf("hypothesis %d is %v at %g, want %v at %g", i, h.Tokens, h.LogProb, all[i].Tokens, all[i].LogProb)
		}
	}
}

func matcher(pattern string) func(string) bool {
	re := regexp.MustCompile(`\A(?:` + pattern + `)\z`)
	return func(text string) bool { return utf8.ValidString(text) && re.MatchString(text) }
}

func TestPatternsEqualEnumeration(t *testing.T) {
	for _, c := range []struct {
		pattern     string
		stripsSpace bool
		pieces      []string
	}{
		{`(ab|c)+d?`, false, []string{"a", "b", "c", "ab", "bc", "cd"}},
		{`x|hello`, false, []string{"h", "ello", "hello", "l", "xx"}}, // the shorter text cannot be written
		{`[a-c]{7}`, false, []string{"a", "bcb", "cccccc", "d"}},      // nor is it the one of the fewest tokens
		{`.{2,3}`, false, []string{"\xc3", "\xa9", "\xa9\xc3", "é", "\n", "\xed\xa0\x80"}},
		{`(?i)k\b.*`, false, []string{"k", "K", "\u212a", " ", "s"}},
		{`(?m)a$\n^b|`, false, []string{"a", "\n", "b", "\nb"}},
		{`yes|no way`, true, []string{" yes", "yes", " ", " no", " way", "no"}},
		{` ?a| b`, true, []string{" ", "  ", " a", "a", " b"}},
	} {
		t.Run(c.pattern, func(t *testing.T) {
			g, err := Regexp(vocabularyOf(t, c.stripsSpace, c.pieces...), c.pattern)
			if err != nil {
				t.Fatal(err)
			}
			checkAgainstEnumeration(t, g, matcher(c.pattern), 6)
		})
	}
}

func TestSchemasEqualEnumeration(t *testing.T) {
	for _, c := range []struct {
		schema string
		pieces []string
	}{
		{`{"type":"array","items":{"type":"integer","maximum":20},"minItems":2}`, []string{"[", "]", "1", ",", "2,", "0]"}},
		{`{"properties":{"a":{"const":1},"b":{"type":"null"}},"required":["a","b"],"type":"object"}`,
			[]string{`{"`, `b":null`, `a":1`, `,"`, `}`, `,"a":1}`}}, // fewer tokens in the other order
		{`{"type":"object","properties":{"a":false},"minProperties":2}`, []string{`{"`, `a`, `":0,"`, `":0}`, `b`, `aa`}},
		{`{"type":"object","propertyNames":{"enum":["a","b"]}}`, []string{`{"`, `a`, `":0,"`, `":0}`, `b`, `{}`}},
		{`{"type":"string","minLength":2,"maxLength":3}`, []string{`"`, `\`, `n`, `\ud83d\ude00`, "\xc3", "\xa9\""}},
		{`{"type":"array","items":{"$ref":"#"},"maxItems":2}`, []string{"[", "]", ",", "[]", "]]", "],["}},
	} {
		t.Run(c.schema, func(t *testing.T) {
			validate := mustValidator(t, c.schema)
			g := mustSchema(t, vocabularyOf(t, false, c.pieces...), c.schema)
			checkAgainstEnumeration(t, g, func(text string) bool { return validate(text) == nil }, 6)
		})
	}
}

func randomPattern(rng *rand.Rand, depth int) string {
	atoms := []string{"a", "b", "é", "😀", ".", `\d`, `[^a]`, `\p{Greek}`, `(?i:k)`, `\b`, `\B`, `^`, `$`, `(?m:$)`, `\s`, `"`, ``}
	if depth == 0 {
		return atoms[rng.IntN(len(atoms))]
	}
	x, y := randomPattern(rng, depth-1), randomPattern(rng, rng.IntN(depth))
	return []string{x + y, x + y, "(" + x + "|" + y + ")", "(" + x + ")*", "(" + x + ")+" + y, "(?:" + x + "){2,3}"}[rng.IntN(6)]
}

func TestRandomPatterns(t *testing.T) {
	v, rng := byteVocabulary(t), rand.New(rand.NewPCG(1, 2))
	letters := []string{"a", "b", "é", "😀", "1", "α", "K", " ", "\n", `"`}
	matched := 0
	for range 400 {
		pattern := randomPattern(rng, 1+rng.IntN(3))
		matches := matcher(pattern)
		g, err := Regexp(v, pattern)
		for range 30 {
			var drawn strings.Builder
			for range rng.IntN(5) {
				drawn.WriteString(letters[rng.IntN(len(letters))])
			}
			text := drawn.String()
			if got := err == nil && accepts(g, text); got != matches(text) {
				t.Fatalf("%#q on %q: accepted is %v, error %v", pattern, text, got, err)
			} else if got {
				matched++
			}
		}
		for i := 0; i < 4 && err == nil; i++ {
			if text := walk(t, g, rng, g.MinTokens()+i*i); !matches(text) {
				t.Fatalf("%#q let %q through", pattern, text)
			}
		}
	}
	if matched < 500 {
		t.Errorf("only %d texts matched", matched)
	}
}

func TestSilentTokensComeFirst(t *testing.T) {
	g, err := Regexp(vocabularyOf(t, true, "", " a", " ", "b"), "ab")
	if err != nil {
		t.Fatal(err)
	}
	const start = 1
	opts := beam.Options{MaxLen: 4, EOS: []int{eos}, Prefix: []int{start}, ForceEOS: true, Constraint: g.Constraint(start)}
	result, err := beam.Search(t.Context(), randomModel(5), nil, opts)
	if err != nil || !slices.Equal(result.Hypotheses[0].Tokens, []int{start, 2, 4, eos}) {
		t.Errorf("got %v, %v", result.Hypotheses, err)
	}
	if g.Constraint().Next(start) != nil || g.Constraint(start).Next(2) != nil {
		t.Error("a token was taken out of turn")
	}
}

// Goroutines share a grammar whose masks do not fit in the cache, and get what one gets alone.
func TestSharingUnderASmallCache(t *testing.T) {
	const schema = `{"type":"array","minItems":3,"items":{"anyOf":[{"type":"string","format":"date-time"},{"type":"object"}]}}`
	small := byteVocabulary(t)
	small.scans.limit = 4000
	shared, alone := mustSchema(t, small, schema), mustSchema(t, byteVocabulary(t), schema)
	texts := make([]string, 8)
	var wg sync.WaitGroup
	for i := range texts {
		wg.Go(func() { texts[i] = walk(t, shared, rand.New(rand.NewPCG(uint64(i), 0)), 80) })
	}
	wg.Wait()
	for i, got := range texts {
		if want := walk(t, alone, rand.New(rand.NewPCG(uint64(i), 0)), 80); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if small.scans.bytes > small.scans.limit || alone.scans.bytes <= small.scans.limit {
		t.Errorf("the caches hold %d and %d bytes", small.scans.bytes, alone.scans.bytes)
	}
}

func TestLengthsAddNoMasks(t *testing.T) {
	v := byteVocabulary(t)
	g := mustSchema(t, v, `{"type":"string","pattern":"^[a-z]{1500,4096}$"}`)
	if text := walk(t, g, rand.New(rand.NewPCG(1, 1)), 5000); len(text) < 1502 || len(v.scans.slots) > 3 {
		t.Errorf("%d bytes took %d masks", len(text), len(v.scans.slots))
	}
}
