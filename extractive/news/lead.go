package news

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/plumb/plumb/internal/compute/vec"
)

const (
	leadSize = 3
	// enoughShare is the share of the best triple's reward at which the lead is enough.
	enoughShare = 0.8
)

// leadEvidence is what bears on whether a document's lead is enough. The first value is 1.
type leadEvidence [8]float64

// A leadModel is a logistic regression on the evidence. It is fitted to documents
// that the network has not seen, which makes its probabilities calibrated.
type leadModel leadEvidence

func (l *leadModel) probability(r *reading) float64 {
	if len(r.word) == 0 || len(r.ends) <= leadSize {
		return 1
	}
	evidence := r.leadEvidence()
	return l.apply(&evidence)
}

func (l *leadModel) apply(e *leadEvidence) float64 {
	return 1 / (1 + math.Exp(-floats.Dot(l[:], e[:])))
}

// leadEvidence compares the lead with the model's own choice, and with its runners-up.
func (r *reading) leadEvidence() leadEvidence {
	lead := []int{0, 1, 2}
	triples := r.rankAll(leadSize)
	leadScore := r.rank([][]int{lead}).Data[0]
	expected := func(set []int) float64 {
		return math.Log(0.01 + float64(r.forecast.overlap(&r.article, set).reward(r.forecast.length)))
	}
	shares := r.tape.Matrix(1, len(r.ends)).Data
	vec.Softmax(shares, r.affinityLogits.Data)
	return leadEvidence{
		1,
		float64(leadScore - triples.scores[triples.best]),
		float64(leadScore - vec.Sum(triples.scores)/float32(len(triples.scores))),
		expected(lead) + 1,
		expected(triples.sets[triples.best]) + 1,
		math.Log(0.01+float64(vec.Sum(shares[:leadSize]))) + 1,
		float64(2*logCount(len(r.ends)) - 3),
		float64(r.logLength.Data[0]),
	}
}

// fitLead maximises the likelihood by Newton's method, under a weak prior that
// keeps the answer finite when the examples are few or all alike.
func fitLead(evidence []leadEvidence, enough []bool) (leadModel, error) {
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
			gradient.AddScaledVec(gradient, p-float64(flag(enough[i])), x)
			curvature.SymRankOne(curvature, p*(1-p), x)
		}
		var step mat.VecDense
		if err := step.SolveVec(curvature, gradient); err != nil {
			return leadModel{}, fmt.Errorf("news: calibrating: %w", err)
		}
		weights.SubVec(weights, &step)
	}
	return l, nil
}
