package debias_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/smoothing"
)

func parsed(t *testing.T, text string) (s debias.Setting) {
	t.Helper()
	if err := s.UnmarshalText([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return s
}

func logs(probs ...float64) (row []float32) {
	for _, p := range probs {
		row = append(row, float32(math.Log(p)))
	}
	return row
}

func TestSettingSubtractsItsThreeDeltas(t *testing.T) {
	setting, model := parsed(t, "search=0.02,sample=0.12,end=0.1"), constant(logs(0.15, 0.01, 0.04, 0.8)...)
	allowFew := func(_ beam.Row, dst []int) []int { return append(dst, 1, 3) }
	for name, c := range map[string]struct {
		opts beam.Options
		left []float64
	}{
		"search":       {beam.Options{}, []float64{0.05, 0, 0.02, 0.78}},
		"sampling":     {beam.Options{Sampling: &beam.Sampling{}}, []float64{0.03, 0, 0, 0.68}},
		"required":     {beam.Options{RequiredAny: [][][]int{{{1}, {1, 2}}}, MaxLen: 9}, []float64{-0.05, 0.01, 0.02, 0.78}},
		"a few listed": {beam.Options{Allow: allowFew}, []float64{-0.05, 0.01, -0.02, 0.8}},
	} {
		c.opts.EOS = []int{0, 0}
		mass := 0.0
		for _, p := range c.left { // a negative one survives, but may not follow
			mass += math.Abs(p)
		}
		fused := setting.Wrap(model, c.opts)
		for _, s := range []beam.Scorer{fused, beam.ScorerFunc(fused.Score)} {
			for token, left := range c.left {
				got, err := beam.Score(t.Context(), s, nil, []int{token}, c.opts)
				if want := max(0, left) / mass; err != nil || math.Abs(math.Exp(got.LogProb)-want) > 1e-6 {
					t.Errorf("%s: token %d has %v, want %v; error %v", name, token, math.Exp(got.LogProb), want, err)
				}
			}
		}
	}
}

func TestSettingNeverEmptiesARow(t *testing.T) {
	// Only the end token is above delta, and it is under its own.
	opts := beam.Options{EOS: []int{0}, MaxLen: 1}
	fused := parsed(t, "search=0.35,end=0.5").Wrap(constant(logs(0.4, 0.3, 0.3)...), opts)
	for _, s := range []beam.Scorer{fused, beam.ScorerFunc(fused.Score)} {
		if got, err := beam.Search(t.Context(), s, nil, opts); err != nil || got.Unrectified != 1 || math.Abs(got.Hypotheses[0].LogProb-math.Log(0.4)) > 1e-6 {
			t.Errorf("got %+v and %v", got, err)
		}
	}
}

// recital is sure of each of its tokens 1 to n, and then of the end token 0.
func recital(vocab, n int) beam.Scorer {
	return beam.ScorerFunc(func(_ context.Context, rows []beam.Row) (reply []float32, _ error) {
		for _, row := range rows {
			logits := slices.Repeat([]float32{-30}, vocab)
			logits[(len(row.Tokens)+1)%(n+1)] = 0
			reply = append(reply, logits...)
		}
		return reply, nil
	})
}

func TestFitUndoesIdealSmoothing(t *testing.T) {
	const length = 250 // beyond which each of these prefers the empty output
	for _, vocab := range []int{300, 1000} {
		for _, alpha := range []float64{0, 0.05, 0.1, 0.2} {
			opts := beam.Options{EOS: []int{0}}
			model := smoothing.Scheme{Alpha: alpha}.Wrap(recital(vocab, length))
			setting, estimate, err := debias.Fit(t.Context(), model, [][]int{nil}, beam.Options{EOS: []int{0}, MaxLen: 2})
			if err != nil || (setting == debias.Setting{}) != (alpha == 0) || math.Abs(estimate.Alpha-alpha) > 1e-3 || parsed(t, setting.String()) != setting {
				t.Fatalf("alpha %v: got %v, %+v and %v", alpha, setting, estimate, err)
			}
			plain, _ := beam.Search(t.Context(), model, nil, opts)
			got, err := beam.Search(t.Context(), setting.Wrap(model, opts), nil, opts)
			if err != nil || len(got.Hypotheses[0].Tokens) != length+1 || got.Hypotheses[0].LogProb < -1e-3 || alpha > 0 && len(plain.Hypotheses[0].Tokens) != 1 {
				t.Errorf("alpha %v, V %d: %v gave %d tokens, and no rectifier %d", alpha, vocab, setting, len(got.Hypotheses[0].Tokens), len(plain.Hypotheses[0].Tokens))
			}
		}
	}
}

func TestFitKeepsWhatAFlatModelNeeds(t *testing.T) {
	// The end token is the likeliest at 0.008, and 112 others come close.
	row := slices.Concat(logs(0.008), slices.Repeat(logs(0.0079), 112), slices.Repeat(logs(0.1/5000), 5000))
	setting, _, err := debias.Fit(t.Context(), constant(row...), [][]int{nil}, beam.Options{EOS: []int{0}})
	if search, sample, end := setting.Deltas(); err != nil || search < 0.1/5000 || sample > 0.001 || end > 0.0041 {
		t.Errorf("got %v and %v", setting, err)
	}
}

func TestFitLeavesAModelWithNoFloorAlone(t *testing.T) {
	if got, _, err := debias.Fit(t.Context(), constant(logs(0, 1, 0)...), [][]int{nil}, beam.Options{MaxLen: 3}); err != nil || got != (debias.Setting{}) {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestFitRefusesPartialRows(t *testing.T) {
	top := beam.Sparse(100, func(context.Context, []beam.Row) ([][]beam.Choice, error) {
		return [][]beam.Choice{{{Token: 0, LogProb: -0.2}, {Token: 1, LogProb: -9}}}, nil
	})
	if _, _, err := debias.Fit(t.Context(), top, [][]int{nil}, beam.Options{EOS: []int{0}, Raw: true}); !errors.Is(err, smoothing.ErrPartial) {
		t.Errorf("got %v", err)
	}
}

func TestBadSettings(t *testing.T) {
	for text, want := range map[string]string{
		"": "want search=", "0.1": `has "0.1"`, "end=0.1,end=0.2": "at most once",
		"search=1": "below 1", "sample=NaN": "below 1", "end": "below 1",
	} {
		s := parsed(t, "end=0.5")
		if err := s.UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), want) || s != parsed(t, "end=0.5") {
			t.Errorf("%q gave %v and %v", text, s, err)
		}
	}
}

func FuzzSetting(f *testing.F) {
	f.Add("search=3.4e-05,sample=0.02,end=0.01")
	f.Add(" end=-0 ")
	f.Fuzz(func(t *testing.T, text string) {
		var s debias.Setting
		if s.UnmarshalText([]byte(text)) != nil {
			return
		}
		if back, _ := s.MarshalText(); parsed(t, string(back)) != s || strings.Trim(string(back), "abcdefghijklmnopqrstuvwxyz0123456789=,.-") != "" {
			t.Errorf("%q became %q", text, back)
		}
	})
}
