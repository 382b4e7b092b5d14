package beam

import (
	"context"
	"errors"
	"fmt"
	"math"
)

// MinRisk picks the hypothesis of minimum Bayes risk: the one whose utility is
// highest on average when each of hyps in turn, itself included, is taken for the
// truth. It returns its index, the lowest among equals, and the expected utility of each.
//
// A hypothesis has a weight as the truth in proportion to exp(scale*LogProb).
// Use scale 1 for an n-best list, and 0 for independent samples, whose number
// already reflects their probability.
//
// Utility is given two indices into hyps, so that the caller can decode each
// hypothesis once. It is called up to len(hyps)² times. If ctx is done, MinRisk
// returns the best of those it has weighed, with an error that wraps ctx.Err().
func MinRisk(
	ctx context.Context, hyps []Hypothesis, scale float64, utility func(candidate, reference int) float64,
) (best int, expected []float64, err error) {
	weights, err := posterior(hyps, scale)
	if err != nil {
		return 0, nil, fmt.Errorf("beam: %w", err)
	}
	expected = make([]float64, 0, len(hyps))
	for candidate := range hyps {
		if err := ctx.Err(); err != nil {
			return best, expected, fmt.Errorf("beam: %w", err)
		}
		sum := 0.0
		for reference, weight := range weights {
			if weight == 0 {
				continue
			}
			u := utility(candidate, reference)
			if math.IsNaN(u) || math.IsInf(u, 0) {
				return 0, nil, fmt.Errorf("beam: the utility of hypothesis %d against %d is %v, want a finite number",
					candidate, reference, u)
			}
			sum += weight * u
		}
		expected = append(expected, sum)
		if sum > expected[best] {
			best = candidate
		}
	}
	return best, expected, nil
}

// posterior returns weights that sum to 1.
func posterior(hyps []Hypothesis, scale float64) ([]float64, error) {
	if len(hyps) == 0 {
		return nil, errors.New("there are no hypotheses to choose from")
	}
	if err := within("the scale", scale, 0, maxWeight); err != nil {
		return nil, err
	}
	peak := math.Inf(-1)
	for _, h := range hyps {
		peak = max(peak, h.LogProb)
	}
	if scale > 0 && (math.IsNaN(peak) || math.IsInf(peak, 0)) {
		return nil, fmt.Errorf("the highest LogProb is %v, want a finite number", peak)
	}
	weights, total := make([]float64, len(hyps)), 0.0
	for i, h := range hyps {
		weights[i] = 1
		if scale > 0 {
			weights[i] = math.Exp(scale * (h.LogProb - peak))
		}
		total += weights[i]
	}
	for i := range weights {
		weights[i] /= total
	}
	return weights, nil
}
