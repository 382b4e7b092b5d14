package plumb_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/grammar"
)

// A parrot would repeat its input, byte by byte. Token 0 ends the output.
type parrot struct {
	partial bool // it lists only as many tokens as it is asked for
}

func (parrot) Info() plumb.ModelInfo {
	return plumb.ModelInfo{Vocab: 128, Search: beam.Options{EOS: []int{0}, MaxLen: 20}}
}

func (parrot) Encode(text string) (tokens []int) {
	for _, b := range []byte(text) {
		tokens = append(tokens, int(b))
	}
	return tokens
}

func (parrot) Decode(tokens []int) string {
	var text []byte
	for _, token := range tokens {
		text = append(text, byte(token))
	}
	return string(text)
}

func (m parrot) Begin(inputs [][]int) (beam.Scorer, [][]int, error) {
	ranked := func(r beam.Row) (choices []beam.Choice) {
		favourite := 0
		if at := len(r.Output()); at < len(inputs[r.Input]) {
			favourite = inputs[r.Input][at]
		}
		for i := range 128 {
			p := 0.1 * float64(128-i) / (127 * 64)
			if i == 0 {
				p = 0.9
			}
			choices = append(choices, beam.Choice{Token: (favourite + i) % 128, LogProb: float32(math.Log(p))})
		}
		return choices
	}
	scorer := beam.Partial(128, func(_ context.Context, rows []beam.Row, needs []beam.Need) (lists [][]beam.Choice, _ error) {
		for i, r := range rows {
			lists = append(lists, ranked(r)[:min(128, needs[i].Tokens)])
		}
		return lists, nil
	})
	if !m.partial {
		scorer = beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
			logits := make([]float32, 128*len(rows))
			for i, r := range rows {
				for _, c := range ranked(r) {
					logits[128*i+c.Token] = c.LogProb
				}
			}
			return logits, nil
		})
	}
	return scorer, make([][]int, len(inputs)), nil
}

func newParrot(t *testing.T, m parrot) *plumb.Generator {
	t.Helper()
	g, err := plumb.New(m)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestSchemaCombines(t *testing.T) {
	schema := plumb.Schema([]byte(`{"type":"array","items":{"enum":[1,2]},"minItems":2}`))
	for name, option := range map[string]plumb.Option{
		"greedy": plumb.Width(1), "beam": plumb.NBest(4), "exact": plumb.Exact(), "start": plumb.Start("[1"),
		"sampling": plumb.Sample(beam.Sampling{Seed: 1, Temperature: 5}), "rectifier": plumb.Delta(0.01), "tight": plumb.MaxLen(6),
	} {
		for _, m := range []parrot{{}, {partial: true}} {
			if m.partial && name == "exact" {
				continue // nothing can be proven of partial rows
			}
			t.Run(fmt.Sprint(name, m), func(t *testing.T) {
				var streamed strings.Builder
				stream := plumb.Stream(func(piece string) { streamed.WriteString(piece) })
				result, err := newParrot(t, m).Generate(t.Context(), "[1,x,2]", schema, option, stream)
				if err != nil || streamed.String() != result.Text {
					t.Fatalf("got %q, streamed %q, error %v", result.Text, &streamed, err)
				}
				for _, r := range append(result.Alternatives, result) {
					var items []int
					if json.Unmarshal([]byte(r.Text), &items) != nil || len(items) < 2 || strings.Trim(r.Text, "[12,] \n\t") != "" {
						t.Errorf("%q is not valid", r.Text)
					}
				}
			})
		}
	}
}

func TestRegexpInEachFamily(t *testing.T) {
	// Decoding may tidy away a space before a comma, or at either end.
	const pattern = `[a-e]{2,5} , (the|wall) `
	for _, family := range []string{"t5", "bart", "marian"} {
		g, err := plumb.Open(t.Context(), "seq2seq/testdata/"+family, plumb.Regexp(pattern), plumb.NBest(3))
		if err != nil {
			t.Fatal(err)
		}
		result, err := g.Generate(t.Context(), "The mason checks the wall.")
		if err != nil || len(result.Alternatives) != 2 {
			t.Fatalf("%s: %d alternatives, error %v", family, len(result.Alternatives), err)
		}
		for _, r := range append(result.Alternatives, result) {
			if !regexp.MustCompile("^" + pattern + "$").MatchString(r.Text) {
				t.Errorf("%s wrote %q", family, r.Text)
			}
		}
	}
}

func TestRegexpStreamsWholeCharacters(t *testing.T) {
	g, err := plumb.Open(t.Context(), "seq2seq/testdata/bart")
	if err != nil {
		t.Fatal(err)
	}
	var pieces []string
	stream := plumb.Stream(func(piece string) { pieces = append(pieces, piece) })
	if _, err := g.Generate(t.Context(), "The wall.", plumb.Regexp("日本"), plumb.Width(1), stream); err != nil || strings.Join(pieces, "|") != "日|本" {
		t.Errorf("got %q, %v", pieces, err)
	}
}

func TestStructureRefusals(t *testing.T) {
	g := newParrot(t, parrot{})
	for _, c := range []struct {
		opts  []plumb.Option
		kinds []error
		says  string
	}{
		{[]plumb.Option{plumb.Regexp("é")}, []error{plumb.ErrUnwritable, grammar.ErrUnwritable}, "'é'"},
		{[]plumb.Option{plumb.Regexp("(")}, []error{plumb.ErrOption, grammar.ErrSyntax}, "Regexp"},
		{[]plumb.Option{plumb.Schema([]byte(`{"uniqueItems":true}`))}, []error{plumb.ErrOption, grammar.ErrUnsupported}, "uniqueItems"},
		{[]plumb.Option{plumb.Regexp("abc"), plumb.MaxLen(3)}, []error{plumb.ErrOption}, "takes 4 tokens"},
		{[]plumb.Option{plumb.Regexp("abc"), plumb.Start("b")}, []error{plumb.ErrOption}, `Start "b"`},
		{[]plumb.Option{plumb.Regexp("abc"), plumb.StopAt("b")}, []error{plumb.ErrOption}, "StopAt"},
	} {
		_, err := g.Generate(t.Context(), "abc", c.opts...)
		for _, kind := range c.kinds {
			if !errors.Is(err, kind) || !strings.Contains(err.Error(), c.says) {
				t.Errorf("got %v, want %q with %q", err, kind, c.says)
			}
		}
	}
}

func TestStructureAndMaxLen(t *testing.T) {
	g := newParrot(t, parrot{})
	if result, err := g.Generate(t.Context(), "a", plumb.Regexp("a{300}")); err != nil || len(result.Text) != 300 {
		t.Errorf("with no MaxLen: %d bytes, error %v", len(result.Text), err)
	}
	result, err := g.Generate(t.Context(), `["a long string"]`, plumb.Schema([]byte(`true`)), plumb.MaxLen(11), plumb.Width(1))
	if err != nil || result.Text != `["a long"]` || result.End != plumb.EndLength {
		t.Errorf("got %q, which ended by %v, error %v", result.Text, result.End, err)
	}
}

func TestManyPatternsShareAGenerator(t *testing.T) {
	g := newParrot(t, parrot{})
	for i := range 100 {
		want := fmt.Sprint(i % 40)
		if result, err := g.Generate(t.Context(), "x", plumb.Regexp(want)); err != nil || result.Text != want {
			t.Fatalf("got %q, %v; want %q", result.Text, err, want)
		}
	}
}
