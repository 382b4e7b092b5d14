package beam_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
)

// A lookahead says that rows are cheap, and fails the test if a search breaks its side of the contract.
type lookahead struct {
	t      *testing.T
	cheap  int
	source []int
	logits func(tokens []int) []float32 // nil where it fails

	previous []beam.Row
}

func (l *lookahead) CheapRows() int   { return l.cheap }
func (l *lookahead) Source(int) []int { return l.source }

func (l *lookahead) Score(_ context.Context, rows []beam.Row) (reply []float32, _ error) {
	extends := func(row, parent beam.Row) bool {
		return row.Input == parent.Input && slices.Equal(parent.Tokens, row.Tokens[:len(row.Tokens)-1])
	}
	var kept []beam.Row
	for i, row := range rows {
		guessed := i > 0 && rows[i-1].Input == row.Input
		if guessed && (row.Parent != -1 || !extends(row, rows[i-1]) || i >= l.cheap) {
			l.t.Errorf("the guessed row %d is %+v, after %+v", i, row, rows[i-1])
		}
		if row.Parent >= 0 && !extends(row, l.previous[row.Parent]) {
			l.t.Errorf("row %v has the parent %v", row.Tokens, l.previous[row.Parent].Tokens)
		}
		values := l.logits(row.Tokens)
		if values == nil {
			return nil, errors.New("the context is full")
		}
		reply = append(reply, values...)
		kept = append(kept, beam.Row{Input: row.Input, Tokens: slices.Clone(row.Tokens)})
	}
	l.previous = kept
	return reply, nil
}

// halving is a Rectifier that a search cannot apply itself, and that can leave a row with no permitted token.
type halving struct{}

func (halving) Rectify(p []float32) error { return debias.New(float64(slices.Max(p)) / 2).Rectify(p) }

func TestLookaheadChangesNoResult(t *testing.T) {
	saved := 0
	for seed := range seeds(800) {
		p := randomProblem(seed, 6, 40)
		p.opts.Width, p.opts.NBest, p.opts.Stop = 1, 1, beam.StopRule(seed%6)
		p.opts.MinLen = max(p.opts.MinLen, p.opts.MaxLen/2)
		switch seed % 4 {
		case 1:
			p.opts.Sampling = &beam.Sampling{Seed: seed, Temperature: 0.5, Distinct: seed%8 == 1}
		case 2:
			p = withPhrases(p)
		}
		wrap := debias.New(p.model.delta).Wrap
		switch seed % 5 {
		case 1:
			wrap = func(s beam.Scorer) beam.Scorer { return debias.Wrap(s, halving{}) }
		case 2:
			wrap = func(s beam.Scorer) beam.Scorer {
				return debias.New(0.01).Wrap(settingOf(t, 0.1, 0.1, 0.2).Wrap(s, p.opts))
			}
		}
		// Rows that depend on the last two tokens make an output that repeats itself.
		logits := func(tokens []int) []float32 { return p.model.logits(tokens[max(0, len(tokens)-2):]) }
		search := func(cheap int) (results []beam.Result, streamed [3][]int, steps int) {
			p.opts.Stream = func(input int, tokens []int) { streamed[input] = append(streamed[input], tokens...) }
			scorer := wrap(&lookahead{t: t, cheap: cheap, source: []int{1, -7, 1, 1, 99}, logits: logits})
			results, _ = beam.SearchBatch(t.Context(), scorer, [][]int{p.prompt, {1}, nil}[:1+seed%3], p.opts)
			for i := range results {
				steps += results[i].Steps
				results[i].Steps, results[i].Rows = 0, 0
			}
			return results, streamed, steps
		}
		want, wantStreamed, plainSteps := search(0)
		got, streamed, steps := search(2 + int(seed%11))
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(streamed, wantStreamed) {
			t.Fatalf("%v:\n got %v\nwant %v", p, got, want)
		}
		saved += plainSteps - steps
	}
	if saved < int(seeds(2000)) {
		t.Errorf("only %d calls were saved", saved)
	}
}

// reciting returns the logits of a model that writes text, whatever came before.
func reciting(text []int) func([]int) []float32 {
	return func(tokens []int) []float32 {
		row := make([]float32, 300)
		row[text[len(tokens)]] = 9
		return row
	}
}

// counting returns the tokens from 1 to below end.
func counting(end int) (tokens []int) {
	for token := 1; token < end; token++ {
		tokens = append(tokens, token)
	}
	return tokens
}

func TestLookaheadGuessesOnlyWhereItPays(t *testing.T) {
	text := counting(201)
	backward := slices.Clone(text)
	slices.Reverse(backward)
	for name, c := range map[string]struct {
		source      []int
		steps, rows int // at most
	}{
		"a copy":         {text, 35, 200},
		"a useless text": {backward, 200, 200},
	} {
		scorer := debias.New(1e-4).Wrap(&lookahead{t: t, cheap: 8, source: c.source, logits: reciting(text)})
		got, err := beam.Search(t.Context(), scorer, nil, beam.Options{Width: 1, MaxLen: len(text)})
		if err != nil || !slices.Equal(got.Hypotheses[0].Tokens, text) || got.Steps > c.steps || got.Rows > c.rows {
			t.Errorf("%s: %d calls, %d rows and %v; want at most %d and %d", name, got.Steps, got.Rows, err, c.steps, c.rows)
		}
	}
}

func TestAFaultInAWrongGuessDoesNoHarm(t *testing.T) {
	text, source := append(counting(20), 0), counting(40)
	for name, fault := range map[string][]float32{
		"an error": nil,
		"NaN":      slices.Repeat([]float32{float32(math.NaN())}, 300),
	} {
		faults := 0
		scorer := &lookahead{t: t, cheap: 8, source: source, logits: func(tokens []int) []float32 {
			if len(tokens) >= len(text) {
				faults++
				return fault
			}
			return reciting(text)(tokens)
		}}
		got, err := beam.Search(t.Context(), scorer, nil, beam.Options{Width: 1, EOS: []int{0}})
		if err != nil || faults == 0 || !slices.Equal(got.Hypotheses[0].Tokens, text) {
			t.Errorf("%s: got %v and %v after %d faults", name, got, err, faults)
		}
	}
}

func TestCancellingFromTheStreamStopsWithinADraft(t *testing.T) {
	text := counting(100)
	for stopAt := 1; stopAt < 30; stopAt++ {
		ctx, cancel := context.WithCancel(t.Context())
		opts := beam.Options{Width: 1, Stream: func(input int, tokens []int) {
			if input == 1 && slices.Contains(tokens, stopAt) {
				cancel()
			}
		}}
		opts.PerInput = func(input int, o *beam.Options) { o.MaxLen = []int{12, len(text)}[input] }
		scorer := &lookahead{t: t, cheap: 12, source: text, logits: reciting(text)}
		got, err := beam.SearchBatch(ctx, scorer, [][]int{nil, nil}, opts)
		cancel()
		if !errors.Is(err, context.Canceled) || !slices.Equal(got[1].Hypotheses[0].Tokens, text[:stopAt]) {
			t.Fatalf("got %v and %v, want %d tokens", got[1], err, stopAt)
		}
		if whole := len(got[0].Hypotheses[0].Tokens) == 12; len(got[0].Hypotheses) != 1 || whole == (got[0].Reason == beam.Canceled) {
			t.Fatalf("the other prompt got %v", got[0])
		}
	}
}
