package beam_test

import (
	"context"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/plumb/plumb/beam"
)

func TestTheDefaultStopDependsOnWhatRewardsLength(t *testing.T) {
	differed := 0
	for seed := range seeds(400) {
		p := randomProblem(seed, 9, 12)
		o := &p.opts
		rule, other := beam.StopSafe, beam.StopHeuristic
		boosted := false
		for _, bias := range o.Bias {
			boosted = boosted || bias > 0
		}
		for _, s := range o.SequenceBias {
			boosted = boosted || s.Bias > 0
		}
		if o.LengthPenalty > 0 || o.GNMTPenalty > 0 || o.WordReward > 0 || boosted {
			rule, other = other, rule
		}
		got, err := beam.Search(t.Context(), p.model.fused(t), p.prompt, *o)
		o.Stop = rule
		p.expect(t, got, err, p.plainSearch())
		o.Stop = other
		if !slices.EqualFunc(got.Hypotheses, p.plainSearch(), sameHypothesis) {
			differed++
		}
	}
	if differed == 0 {
		t.Error("no case tells the two rules apart")
	}
}

func sameList(vocab int, probs ...float64) beam.Scorer {
	return beam.Sparse(vocab, func(_ context.Context, rows []beam.Row) ([][]beam.Choice, error) {
		var list []beam.Choice
		for token, p := range probs {
			list = append(list, beam.Choice{Token: token, LogProb: float32(math.Log(p))})
		}
		return slices.Repeat([][]beam.Choice{list}, len(rows)), nil
	})
}

func TestListsAreTrueLogProbabilities(t *testing.T) {
	for name, scorer := range map[string]beam.Scorer{
		"short":          sameList(100, 0.05, 0.049),
		"with a zero":    sameList(100, 0.05, 0.049, 0),
		"all the tokens": sameList(2, 0.05, 0.049),
		"wrapped":        harmless["adjust"](sameList(100, 0.05, 0.049)),
	} {
		for _, raw := range []bool{false, true} {
			got, err := beam.Search(t.Context(), scorer, nil, beam.Options{MaxLen: 1, Raw: raw})
			if err != nil || math.Abs(math.Exp(got.Hypotheses[0].LogProb)-0.05) > 1e-6 {
				t.Errorf("%s, Raw %v: got %v and %v, want the probability 0.05", name, raw, got, err)
			}
		}
	}
	_, err := beam.Search(t.Context(), sameList(100, 0.9, 0.6), nil, beam.Options{})
	expectError(t, err, "sum to 1.5")
}

func TestSamplingWithoutASeedDrawsAnew(t *testing.T) {
	flat := table(make([]float32, 100)...)
	opts := beam.Options{MaxLen: 20, Sampling: &beam.Sampling{}}
	results, err := beam.SearchBatch(t.Context(), flat, [][]int{nil, nil}, opts)
	later, laterErr := beam.Search(t.Context(), flat, nil, opts)
	if err != nil || laterErr != nil {
		t.Fatal(err, laterErr)
	}
	results = append(results, later)
	for i, result := range results {
		if reflect.DeepEqual(result.Hypotheses, results[(i+1)%len(results)].Hypotheses) {
			t.Errorf("drew %v twice", result.Hypotheses)
		}
		if result.Seed == 0 || result.Seed != uint64(float64(result.Seed)) {
			t.Errorf("the seed %d does not survive JSON", result.Seed)
		}
		opts.Sampling = &beam.Sampling{Seed: result.Seed}
		again, err := beam.Search(t.Context(), flat, nil, opts)
		if err != nil || !reflect.DeepEqual(again, result) {
			t.Errorf("the seed of %v gave %v and %v", result, again, err)
		}
	}
}
