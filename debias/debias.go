// Package debias undoes label smoothing at decoding time.
//
// A model trained with label smoothing gives every token a floor of probability,
// and takes it from the likely ones. Each token of an output then pays a
// penalty, so beam search prefers short outputs, the more so the wider the beam.
// In sampling, one token in ten comes from the floor. [Fit] finds a [Setting] that
// takes it away again, with no tuning:
//
//	setting, _, err := debias.Fit(ctx, scorer, prompts, opts)
//	result, err := beam.Search(ctx, setting.Wrap(scorer, opts), prompt, opts)
//
// [New] is the paper's rectifier for a given delta, and [Wrap] takes any [Rectifier].
// Equation numbers refer to Liang, Wang and Cao, "The Implicit Length Bias of
// Label Smoothing on Beam Search Decoding".
package debias

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/compute/logits"
	"github.com/plumb/plumb/internal/compute/vec"
)

// A Rectifier corrects a distribution over the vocabulary.
type Rectifier interface {
	// Rectify works in place. The probabilities sum to 1, before and after.
	Rectify(p []float32) error
}

// ErrNoMass reports that a Rectifier would leave nothing. The probabilities are unchanged.
var ErrNoMass = errors.New("debias: no probability would be left")

// Wrap returns a Scorer that gives the rows of s, rectified by r, as
// log-probabilities. It forwards every call and never writes to the reply of s.
// For a [ReLU] it is [ReLU.Wrap], and as fast. Any other Rectifier is given a
// partial row with the unlisted probability spread evenly, which is a guess, so
// beam.Result.Unscored counts the row.
//
// Rectifying never empties a row. Where r returns [ErrNoMass], or leaves no
// token that [beam.Row.Allows] permits, the row keeps its unrectified
// log-probabilities, and beam.Result.Unrectified counts it.
func Wrap(s beam.Scorer, r Rectifier) beam.Scorer {
	if relu, ok := r.(ReLU); ok {
		return relu.Wrap(s)
	}
	if r == nil {
		return failing(errors.New("debias: the Rectifier is nil"))
	}
	if s == nil {
		return failing(errors.New("debias: the Scorer is nil"))
	}
	return wrap(s, logits.Cut{}, custom{r}.rectify)
}

// custom applies a Rectifier that a search cannot apply itself.
type custom struct{ rectifier Rectifier }

func (c custom) rectify(search logits.Search[beam.Row], from beam.Row, dst []float32, row *logits.Row) error {
	row.Probs(dst)
	row.Spread(dst)
	if err := c.rectifier.Rectify(dst); err != nil {
		return err
	}
	if err := checkDistribution(dst); err != nil {
		return fmt.Errorf("after the Rectifier, %w", err)
	}
	if row.Tail().Mass > 0 {
		search.Unscored(from)
	}
	unrectified := *row
	row.Gather(dst)
	vec.LogProbs(dst, dst, 0)
	if !anyAllowed(from, dst) {
		*row = unrectified
		return ErrNoMass
	}
	return nil
}

// checkDistribution passes zeros throughout, which Wrap treats like ErrNoMass.
func checkDistribution(p []float32) error {
	sum, err := total(p)
	if err == nil && sum != 0 && math.Abs(sum-1) > 1e-2 {
		return fmt.Errorf("the probabilities sum to %.4g, want 1", sum)
	}
	return err
}

// total returns the sum of p, and reports a value that is no probability.
func total(p []float32) (float64, error) {
	sum := 0.0
	for token, v := range p {
		if !(v >= 0 && v <= math.MaxFloat32) {
			return 0, fmt.Errorf("token %d has the probability %v", token, v)
		}
		sum += float64(v)
	}
	return sum, nil
}

func anyAllowed(row beam.Row, logProbs []float32) bool {
	for token, logProb := range logProbs {
		if logProb != logits.Impossible && row.Allows(token) {
			return true
		}
	}
	return false
}

func failing(err error) beam.Scorer {
	return beam.ScorerFunc(func(context.Context, []beam.Row) ([]float32, error) { return nil, err })
}
