package smoothing_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/smoothing"
)

const estimateVocab = 4000

// rowsOf returns a Scorer whose tokens have the given weights, which need not sum to 1.
func rowsOf(weight func(token int) float64) beam.Scorer {
	return beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
		reply := make([]float32, len(rows)*estimateVocab)
		for i := range reply {
			reply[i] = float32(math.Log(weight(i % estimateVocab)))
		}
		return reply, nil
	})
}

// sure is a true distribution with four possible tokens.
func sure(token int) float64 {
	if token >= 4 {
		return 0
	}
	return float64(token+1) / 10
}

func estimateOf(t *testing.T, s beam.Scorer) (smoothing.Estimate, error) {
	t.Helper()
	return smoothing.EstimateAlpha(t.Context(), s, [][]int{{0}, {1}}, beam.Options{MaxLen: 5})
}

func TestEstimateAlpha(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	// scatter has mean 1. Trained floors have a spread of about 1, and the tails of unsmoothed models 3 or more.
	scatter := func(spread float64) float64 { return math.Exp(spread*rng.NormFloat64() - spread*spread/2) }
	noisy := func(mass, spread float64) beam.Scorer {
		return rowsOf(func(token int) float64 { return (1-mass)*sure(token) + mass/estimateVocab*scatter(spread) })
	}
	for _, c := range []struct {
		name         string
		scorer       beam.Scorer
		want, within float64
	}{
		{"ideal 0.02", noisy(0.02, 0), 0.02, 1e-5},
		{"ideal 0.1", noisy(0.1, 0), 0.1, 1e-5},
		{"ideal 0.6", noisy(0.6, 0), 0.6, 1e-5},
		{"uneven 0.05", noisy(0.05, 1), 0.05, 0.003},
		{"uneven 0.1", noisy(0.1, 1), 0.1, 0.006},
		{"uneven 0.2", noisy(0.2, 1), 0.2, 0.035},
		{"long tail", noisy(0.2, 3), 0, 0.01},
		{"underflow", noisy(1e-100, 0), 0, 1e-30},
		{"half the tokens masked", rowsOf(func(token int) float64 {
			return float64(1-token/2000) * (0.9*sure(token) + 0.1/2000)
		}), 0.1, 1e-5},
	} {
		got, err := estimateOf(t, c.scorer)
		if err != nil || math.Abs(got.Alpha-c.want) > c.within {
			t.Errorf("%s: alpha %v, error %v; want %v within %v", c.name, got.Alpha, err, c.want, c.within)
		}
		if got.Rows != 10 || got.Vocab != estimateVocab || got.Low > got.Alpha || got.High < got.Alpha {
			t.Errorf("%s: %+v; want 10 rows of %d, and Alpha between Low and High", c.name, got, estimateVocab)
		}
	}
}

func TestEstimateAlphaDecodesGreedily(t *testing.T) {
	opts := beam.Options{
		Width: 8, NBest: 4, Groups: 2, Diversity: 1, LengthPenalty: 2, EOS: []int{3}, MinLen: 3,
		Stream:   func(int, []int) { t.Error("the estimate was streamed") },
		PerInput: func(_ int, o *beam.Options) { o.Width = 6 },
	}
	got, err := smoothing.EstimateAlpha(t.Context(), smoothing.Scheme{Alpha: 0.1}.Wrap(rowsOf(sure)), [][]int{{0}}, opts)
	if err != nil || got.Rows != 3 {
		t.Errorf("read %d rows, error %v; want the 3 that lead to the end token", got.Rows, err)
	}
}

func TestEstimateAlphaErrors(t *testing.T) {
	failure := errors.New("the model failed")
	for want, s := range map[string]beam.Scorer{
		"no floor":      rowsOf(func(int) float64 { return 1 }),
		"NaN":           rowsOf(func(int) float64 { return math.NaN() }),
		"no hypothesis": rowsOf(func(int) float64 { return 0 }),
		"3 values":      beam.ScorerFunc(func(context.Context, []beam.Row) ([]float32, error) { return make([]float32, 3), nil }),
		failure.Error(): beam.ScorerFunc(func(context.Context, []beam.Row) ([]float32, error) { return nil, failure }),
		"nil":           nil,
	} {
		if _, err := estimateOf(t, s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v; want one with %q", err, want)
		}
	}
	if _, err := smoothing.EstimateAlpha(t.Context(), rowsOf(sure), nil, beam.Options{}); err == nil {
		t.Error("no prompts gave no error")
	}
}

func ExampleEstimateAlpha() {
	// A model of five tokens that was smoothed by 0.1, so that each has at least 0.02.
	model := beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
		var reply []float32
		for range rows {
			for _, p := range []float64{0.65, 0.29, 0.02, 0.02, 0.02} {
				reply = append(reply, float32(math.Log(p)))
			}
		}
		return reply, nil
	})
	estimate, err := smoothing.EstimateAlpha(context.Background(), model, [][]int{{1}}, beam.Options{EOS: []int{0}})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("alpha %.2f over %d tokens\n", estimate.Alpha, estimate.Vocab)
	// Output: alpha 0.10 over 5 tokens
}
