package news

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/plumb/plumb/extractive/internal/ranker"
)

// enoughShare is the share of the best triple's reward at which the lead is enough.
const enoughShare = 0.8

// A leadModel is a logistic regression on the evidence. It is fitted to documents
// that the network has not seen, which makes its probabilities calibrated.
type leadModel ranker.LeadEvidence

func (l *leadModel) probability(r *ranker.Reading) float64 {
	evidence, ok := r.LeadEvidence()
	if !ok && r.Unordered() {
		return 0
	} else if !ok {
		return 1
	}
	return l.apply(&evidence)
}

func (l *leadModel) apply(e *ranker.LeadEvidence) float64 {
	return 1 / (1 + math.Exp(-floats.Dot(l[:], e[:])))
}

// fitLead maximises the likelihood by Newton's method, under a weak prior that
// keeps the answer finite when the examples are few or all alike.
func fitLead(evidence []ranker.LeadEvidence, enough []bool) (leadModel, error) {
	const prior, steps = 1.0, 20
	var l leadModel
	size := len(l)
	weights := mat.NewVecDense(size, l[:])
	for range steps {
		gradient, curvature := mat.NewVecDense(size, nil), mat.NewSymDense(size, nil)
		gradient.ScaleVec(prior, weights)
		for k := range size {
			curvature.SetSym(k, k, prior)
		}
		for i := range evidence {
			p, x := l.apply(&evidence[i]), mat.NewVecDense(size, evidence[i][:])
			miss := p
			if enough[i] {
				miss--
			}
			gradient.AddScaledVec(gradient, miss, x)
			curvature.SymRankOne(curvature, p*(1-p), x)
		}
		var step mat.VecDense
		if err := step.SolveVec(curvature, gradient); err != nil {
			return leadModel{}, fmt.Errorf("calibrating: %w", err)
		}
		weights.SubVec(weights, &step)
	}
	return l, nil
}
