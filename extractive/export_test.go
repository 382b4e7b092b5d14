package extractive

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/plumb/plumb/internal/text/words"
)

// A ForecastFit is the forecast's regression for words or for pairs, with examples to fit it to.
type ForecastFit struct {
	Weights  evidence
	examples []evidence
	outcomes []float64
}

// NewForecastFits returns the fits for words and for pairs, with the weights in use.
func NewForecastFits() [2]*ForecastFit {
	return [2]*ForecastFit{{Weights: wordWeights}, {Weights: pairWeights}}
}

// AddForecastExamples adds the terms of docs, each with whether the reference has it.
func AddForecastExamples(ctx context.Context, fits [2]*ForecastFit, p Policy, docs []Document, reference string) error {
	const mostUses = 12
	joined, starts, sources := join(docs)
	f, err := coverage{policy: p, starts: starts, sources: sources}.read(ctx, joined)
	if err != nil {
		return err
	}
	counts, previous := make([]int32, len(f.terms)), int32(-1)
	for _, word := range words.Split(reference) {
		id, known := f.wordIDs[f.language().Stem(word)]
		if !known {
			previous = -1
			continue
		}
		counts[id]++
		if pair, known := f.pairIDs[[2]int32{previous, id}]; known {
			counts[pair]++
		}
		previous = id
	}
	for id := range f.terms {
		t, fit := &f.terms[id], fits[0]
		if t.isPair {
			fit = fits[1]
		}
		for use := int32(1); use <= min(t.count, mostUses); use++ {
			fit.examples = append(fit.examples, f.evidence(t, use))
			fit.outcomes = append(fit.outcomes, float64(min(1, counts[id]/use)))
		}
	}
	return nil
}

func (f *ForecastFit) chance(i int) float64 {
	return 1 / (1 + math.Exp(-floats.Dot(f.Weights[:], f.examples[i][:])))
}

// Loss returns the mean cross-entropy of the examples.
func (f *ForecastFit) Loss() (loss float64) {
	for i, outcome := range f.outcomes {
		loss -= math.Log(math.Abs(1 - outcome - f.chance(i)))
	}
	return loss / float64(len(f.outcomes))
}

// Refit finds the likeliest weights by Newton's method.
func (f *ForecastFit) Refit() error {
	const size, steps = len(evidence{}), 8
	f.Weights = evidence{}
	weights := mat.NewVecDense(size, f.Weights[:])
	for range steps {
		gradient, curvature := make([]float64, size), mat.NewDense(size, size, nil)
		for i, outcome := range f.outcomes {
			p, x := f.chance(i), f.examples[i][:]
			floats.AddScaled(gradient, p-outcome, x)
			for row := range size {
				floats.AddScaled(curvature.RawRowView(row), p*(1-p)*x[row], x)
			}
		}
		var step mat.VecDense
		if err := step.SolveVec(curvature, mat.NewVecDense(size, gradient)); err != nil {
			return err
		}
		weights.SubVec(weights, &step)
	}
	return nil
}
