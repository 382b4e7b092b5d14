package beam_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plumb/plumb/beam"
)

// chances adds the probability of drawing each output that continues h.
func (p problem) chances(dst map[string]float64, h beam.Hypothesis, chance float64) {
	if p.ended(h) {
		dst[fmt.Sprint(h.Tokens)] = chance
		return
	}
	s, children := p.opts.Sampling, p.children(h)
	slices.SortStableFunc(children, func(a, b beam.Hypothesis) int { return cmp.Compare(b.LogProb, a.LogProb) })
	var weights []float64
	for _, child := range children[:min(len(children), cmp.Or(s.TopK, len(children)))] {
		weights = append(weights, math.Exp(child.LogProb/cmp.Or(s.Temperature, 1)))
	}
	kept := 0
	for sum, shares := 0.0, normalized(weights); kept < len(shares) && sum < cmp.Or(s.TopP, 2); kept++ {
		sum += shares[kept]
	}
	for weights[kept-1] < s.MinP*weights[0] {
		kept--
	}
	for i, share := range normalized(weights[:kept]) {
		p.chances(dst, children[i], chance*share)
	}
}

func deviation(count, expected float64) float64 {
	return (count - expected) * (count - expected) / expected
}

// checkFrequencies is Pearson's test at the level 0.001, with rare outcomes pooled.
func checkFrequencies(t *testing.T, counts, chances map[string]float64, draws float64) {
	t.Helper()
	for outcome := range counts {
		if chances[outcome] == 0 {
			t.Fatalf("drew %s, which is impossible", outcome)
		}
	}
	var statistic, cells, rareCount, rareExpected float64
	for outcome, chance := range chances {
		if expected := chance * draws; expected >= 5 {
			statistic, cells = statistic+deviation(counts[outcome], expected), cells+1
		} else {
			rareCount, rareExpected = rareCount+counts[outcome], rareExpected+expected
		}
	}
	if rareExpected > 0 {
		statistic, cells = statistic+deviation(rareCount, rareExpected), cells+1
	}
	if limit := (distuv.ChiSquared{K: cells - 1}).Quantile(0.999); cells < 4 || statistic > limit {
		t.Errorf("chi-squared is %.1f over %.0f cells, want at most %.1f", statistic, cells, limit)
	}
}

func samplingProblems() map[string]problem {
	model := randomModel{seed: 5, vocab: 4, spread: 1}
	rectified := model
	rectified.delta = 0.08
	with := func(model randomModel, s beam.Sampling, o beam.Options) problem {
		s.Seed = 1
		o.EOS, o.MaxLen, o.Sampling = []int{0}, cmp.Or(o.MaxLen, 3), &s
		return problem{model: model, opts: o}
	}
	return map[string]problem{
		"plain":       with(model, beam.Sampling{}, beam.Options{}),
		"rectified":   with(rectified, beam.Sampling{Temperature: 1.5}, beam.Options{}),
		"top-k":       with(model, beam.Sampling{TopK: 3, Temperature: 0.7}, beam.Options{MinLen: 2}),
		"top-p":       with(model, beam.Sampling{TopK: 3, TopP: 0.85}, beam.Options{}),
		"min-p":       with(model, beam.Sampling{MinP: 0.3, TopP: 0.95, Temperature: 2}, beam.Options{Renormalize: true, MinLen: 2}),
		"automaton":   with(randomModel{seed: 1, vocab: 150, spread: 2}, beam.Sampling{}, beam.Options{MaxLen: 1, Constraint: automaton{1, 150, 0.3, 0}}),
		"done":        with(model, beam.Sampling{}, beam.Options{Done: func(r beam.Row) bool { return slices.Contains(r.Output(), 2) }}),
		"constrained": with(model, beam.Sampling{}, beam.Options{NoRepeat: 2, Banned: [][]int{{2, 1}}, Prefix: []int{1}, MaxLen: 4}),
		"adjusted":    with(model, beam.Sampling{}, beam.Options{Bias: map[int]float64{2: 1}, RepetitionPenalty: 2, ForceEOS: true}),
		"many blocks": with(randomModel{seed: 1, vocab: 150, spread: 2}, beam.Sampling{}, beam.Options{MaxLen: 1}),
	}
}

func TestSampledFrequencies(t *testing.T) {
	for name, p := range samplingProblems() {
		t.Run(name, func(t *testing.T) {
			p.opts.NBest = int(seeds(8000))
			result, err := beam.Search(t.Context(), p.model.fused(t), nil, p.opts)
			if err != nil || len(result.Hypotheses) != p.opts.NBest {
				t.Fatalf("got %d samples and %v", len(result.Hypotheses), err)
			}
			counts, chances := map[string]float64{}, map[string]float64{}
			for _, h := range result.Hypotheses {
				counts[fmt.Sprint(h.Tokens)]++
			}
			p.chances(chances, beam.Hypothesis{}, 1)
			checkFrequencies(t, counts, chances, float64(p.opts.NBest))
		})
	}
}

// Without replacement, a then b has the probability p(a) p(b) / (1 - p(a)).
func TestDistinctFrequencies(t *testing.T) {
	const draws uint64 = 2500 // with fewer, the flattest case has no pair that is expected five times
	for name, p := range samplingProblems() {
		t.Run(name, func(t *testing.T) {
			single, pairs, counts := map[string]float64{}, map[string]float64{}, map[string]float64{}
			p.chances(single, beam.Hypothesis{}, 1)
			for a, first := range single {
				for b, second := range single {
					if a != b {
						pairs[a+b] = first * second / (1 - first)
					}
				}
			}
			p.opts.NBest, p.opts.Sampling.Distinct = 2, true
			for seed := range draws {
				p.opts.Sampling.Seed = 1 + seed
				result, err := beam.Search(t.Context(), p.model.fused(t), nil, p.opts)
				if err != nil {
					t.Fatal(err)
				}
				counts[fmt.Sprint(result.Hypotheses[0].Tokens)+fmt.Sprint(result.Hypotheses[1].Tokens)]++
			}
			checkFrequencies(t, counts, pairs, float64(draws))

			p.opts.NBest = len(single) + 5
			if all, err := beam.Search(t.Context(), p.model.fused(t), nil, p.opts); err != nil || len(all.Hypotheses) != len(single) {
				t.Errorf("drew %d of %d outputs, with %v", len(all.Hypotheses), len(single), err)
			}
		})
	}
}
