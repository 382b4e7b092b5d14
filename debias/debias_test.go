package debias_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/smoothing"
)

var oneRow = []beam.Row{{Parent: -1}}

func constant(row ...float32) beam.Scorer {
	return beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
		if len(rows) == 1 {
			return row, nil
		}
		return slices.Repeat(row, len(rows)), nil
	})
}

func randomLogits(seed uint64, vocab int, spread float64) []float32 {
	rng := rand.New(rand.NewPCG(seed, 0))
	row := make([]float32, vocab)
	for i := range row {
		row[i] = float32(rng.NormFloat64()*spread + 20)
	}
	return row
}

// equation4 returns the rectified probabilities, in float64.
func equation4(logits []float32, delta float64) []float64 {
	p, sum, mass := make([]float64, len(logits)), 0.0, 0.0
	for _, x := range logits {
		sum += math.Exp(float64(x))
	}
	for i, x := range logits {
		p[i] = max(0, math.Exp(float64(x))/sum-delta)
		mass += p[i]
	}
	for i := range p {
		p[i] /= mass
	}
	return p
}

type rectifierFunc func([]float32) error

func (f rectifierFunc) Rectify(p []float32) error { return f(p) }

func TestEveryFormEqualsEquation4(t *testing.T) {
	for seed := range uint64(24) {
		vocab := []int{5, 64, 333, 3000}[seed%4]
		logits := randomLogits(seed, vocab, []float64{0.1, 1, 4}[seed%3])
		delta := []float64{0.1, 1}[seed/12] / float64(vocab)
		before, relu, want := slices.Clone(logits), debias.New(delta), equation4(logits, delta)

		fused := make([]float32, vocab)
		for token := range fused {
			fused[token] = float32(math.Inf(-1))
		}
		result, err := beam.Search(t.Context(), relu.Wrap(constant(logits...)), nil, beam.Options{Width: vocab, NBest: vocab, MaxLen: 1})
		for _, h := range result.Hypotheses {
			fused[h.Tokens[0]] = float32(h.LogProb)
		}
		wrapped, wrappedErr := relu.Wrap(constant(logits...)).Score(t.Context(), oneRow)
		onProbabilities, genericErr := debias.Wrap(constant(logits...), rectifierFunc(relu.Rectify)).Score(t.Context(), oneRow)
		if err := errors.Join(err, wrappedErr, genericErr); err != nil || !slices.Equal(logits, before) {
			t.Fatalf("seed %d: the inner reply was changed, or %v", seed, err)
		}
		for name, got := range map[string][]float32{"fused": fused, "wrapped": wrapped, "on probabilities": onProbabilities} {
			for token, want := range want {
				if p := math.Exp(float64(got[token])); math.Abs(p-want) > 1e-5*want+1e-4*delta || want == 0 && p != 0 {
					t.Fatalf("seed %d, %s: token %d has %g, want %g", seed, name, token, p, want)
				}
			}
		}
	}
}

func TestGreedyOutputIsTheSameForEveryDelta(t *testing.T) {
	model := beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
		return randomLogits(uint64(100*len(rows[0].Tokens)+rows[0].Tokens[len(rows[0].Tokens)-1]), 40, 2), nil
	})
	var want []int
	for _, delta := range []float64{0, 1e-9, 0.1 / 40, 1.0 / 40, 0.3, 0.999} {
		result, err := beam.Search(t.Context(), debias.New(delta).Wrap(model), []int{1}, beam.Options{Width: 1, EOS: []int{0}, MaxLen: 30})
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Hypotheses[0].Tokens; want == nil {
			want = got
		} else if !slices.Equal(got, want) {
			t.Errorf("delta %g gives %v, want %v", delta, got, want)
		}
	}
}

func TestRectifyingNeverEmptiesARow(t *testing.T) {
	for name, c := range map[string]struct {
		row     []float32
		delta   float64
		opts    beam.Options
		logProb float64
	}{
		"uniform at 1/V":         {make([]float32, 1000), 1e-3, beam.Options{}, math.Log(1e-3)},
		"the survivor is banned": {[]float32{3, 0}, 0.1, beam.Options{EOS: []int{0}, MinLen: 3}, -math.Log(1 + math.Exp(3))},
		"or not allowed":         {[]float32{3, 0}, 0.1, beam.Options{Allow: beam.NewTrie([]int{1, 1, 1}).Allow}, -math.Log(1 + math.Exp(3))},
	} {
		relu, model := debias.New(c.delta), constant(c.row...)
		c.opts.Width, c.opts.MaxLen, c.opts.MaxCalls = 1, 3, 2
		for _, s := range []beam.Scorer{relu.Wrap(model), beam.ScorerFunc(relu.Wrap(model).Score), debias.Wrap(model, &relu)} {
			got, err := beam.Search(t.Context(), s, nil, c.opts)
			if err != nil || got.Unrectified != 2 || math.Abs(got.Hypotheses[0].LogProb-2*c.logProb) > 1e-5 {
				t.Errorf("%s: got %+v and %v", name, got, err)
			}
		}
	}
}

func TestRectifiersUndoSmoothing(t *testing.T) {
	truth := randomLogits(1, 500, 1)
	for token := 20; token < len(truth); token++ {
		truth[token] = float32(math.Inf(-1))
	}
	for _, scheme := range []smoothing.Scheme{{Alpha: 0.1}, {Alpha: 0.3, WrongOnly: true}} {
		for _, r := range []debias.Rectifier{debias.Inverse(scheme), debias.New(scheme.Floor(len(truth)))} {
			got, err := debias.Wrap(scheme.Wrap(constant(truth...)), r).Score(t.Context(), oneRow)
			if err != nil {
				t.Fatal(err)
			}
			for token, want := range equation4(truth, 0) {
				if p := math.Exp(float64(got[token])); math.Abs(p-want) > 1e-5*want {
					t.Fatalf("%+v, %T: token %d has %g, want %g", scheme, r, token, p, want)
				}
			}
		}
	}
}

func TestDeltaZeroPassesRowsThrough(t *testing.T) {
	row := []float32{5, 7}
	if got, err := debias.New(0).Wrap(constant(row...)).Score(t.Context(), oneRow); err != nil || !slices.Equal(got, row) {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestNoMassLeavesTheRowAlone(t *testing.T) {
	p := []float32{0.25, 0.5, 0.25}
	if err := debias.New(0.5).Rectify(p); !errors.Is(err, debias.ErrNoMass) || !slices.Equal(p, []float32{0.25, 0.5, 0.25}) {
		t.Errorf("got %v and %v", p, err)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	model := constant(0, 9)
	setting := func(value float32) debias.Rectifier {
		return rectifierFunc(func(p []float32) error { p[1] = value; return nil })
	}
	for want, s := range map[string]beam.Scorer{
		"delta is -1":                   debias.New(-1).Wrap(model),
		"delta is 1,":                   debias.New(1).Wrap(model),
		"delta is NaN":                  debias.Wrap(model, debias.New(math.NaN())),
		"the Rectifier is nil":          debias.Wrap(model, nil),
		"the Scorer is nil":             debias.Wrap(nil, square{}),
		"token 1 has the probability -": debias.Wrap(model, setting(-1)),
		"sum to 3":                      debias.Wrap(model, setting(3)),
		"row 0: no luck":                debias.Wrap(model, rectifierFunc(func([]float32) error { return errors.New("no luck") })),
		"want the floor of 0.05":        debias.Wrap(model, debias.Inverse(smoothing.Scheme{Alpha: 0.1})),
	} {
		if _, err := beam.Search(t.Context(), s, nil, beam.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q in it", err, want)
		}
	}
}
