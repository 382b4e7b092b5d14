// Package logits normalises, rectifies and ranks a row of logits without
// rewriting it. Softmax and the rectifier keep a row's order, so a search ranks
// the logits themselves and asks for the log-probabilities of the few it keeps.
package logits

import (
	"fmt"
	"math"

	"github.com/plumb/plumb/internal/compute/vec"
)

// Impossible is the logit of a token of probability zero.
var Impossible = float32(math.Inf(-1))

// A Row maps logits to log-probabilities and ranks them. The zero value is
// ready for Normalize or Accept, and reuses its storage from row to row.
type Row struct {
	Ranking

	// The log-probability of x is x - peak - logSum before rectifying.
	peak, logSum float64
	tail         Tail

	rectified       bool
	delta           float64
	logMass         float64 // the log of what survives it
	unlisted, bound float64 // the Tail's part of that, and how far logMass may be off
}

// Normalize takes logits, and reports a NaN or +Inf among them. It leaves in
// weights, which must be as long, values in proportion to the probabilities.
func (r *Row) Normalize(values, weights []float32) error {
	return r.normalize(values, weights, vec.ExpTotal)
}

// Measure is a faster Normalize that leaves nothing of use in work.
func (r *Row) Measure(values, work []float32) error { return r.normalize(values, work, vec.SumExp) }

func (r *Row) normalize(values, weights []float32, sumExp func(dst, x []float32, shift float32) float64) error {
	r.start(values, Tail{})
	if !(math.Abs(float64(r.top)) <= math.MaxFloat32) {
		return firstAbove(values, math.MaxFloat32)
	}
	sum := sumExp(weights, values, -r.top)
	if math.IsNaN(sum) {
		return firstAbove(values, math.MaxFloat32)
	}
	r.peak, r.logSum = float64(r.top), math.Log(sum)
	return nil
}

// start makes r a row of values that are log-probabilities as they stand.
func (r *Row) start(values []float32, tail Tail) {
	r.Reset(values)
	r.peak, r.logSum = 0, 0
	r.tail = tail
	r.rectified = false
}

// Accept takes log-probabilities as they are, and reports one that is NaN or positive.
func (r *Row) Accept(values []float32, tail Tail) error {
	r.start(values, tail)
	if r.top > 0 || math.IsNaN(float64(vec.Sum(values))) {
		return firstAbove(values, 0)
	}
	return nil
}

// A ValueError reports a value that a row must not hold.
type ValueError struct {
	Token int
	Value float32
}

func (e *ValueError) Error() string {
	if e.Value <= math.MaxFloat32 {
		return fmt.Sprintf("token %d has the value %v, but with Raw a row holds log-probabilities, which are at most 0",
			e.Token, e.Value)
	}
	return fmt.Sprintf("token %d has the value %v, want a finite number or -Inf", e.Token, e.Value)
}

func firstAbove(values []float32, limit float32) error {
	for token, v := range values {
		if !(v <= limit) {
			return &ValueError{token, v}
		}
	}
	return nil
}

// LogProb returns the log-probability of a token whose logit is x.
func (r *Row) LogProb(x float32) float64 {
	return r.LogProbAbove(x, r.delta)
}

func (r *Row) plain(x float32) float64 { return float64(x) - r.peak - r.logSum }

// LogProbs sets dst to the log-probability of each ranked value, as LogProb gives it.
func (r *Row) LogProbs(dst []float32) {
	if !r.rectified {
		vec.Affine(dst, r.values, 1, float32(-r.peak))
		vec.Affine(dst, dst, 1, float32(-r.logSum))
		return
	}
	if mass := math.Exp(r.logMass); mass >= littleMass {
		vec.ExpTotal(dst, r.values, float32(-r.peak))
		vec.Affine(dst, dst, float32(math.Exp(-r.logSum)/mass), float32(-r.delta/mass))
		vec.LogProbs(dst, dst, float32(r.delta*Margin/mass))
		return
	}
	cut := r.lowest(r.delta)
	for i, x := range r.values {
		dst[i] = Impossible
		if x >= cut {
			dst[i] = float32(r.LogProb(x))
		}
	}
}

// Probs turns the weights that Normalize left into probabilities.
func (r *Row) Probs(weights []float32) {
	vec.Affine(weights, weights, float32(math.Exp(-r.logSum)), 0)
}

// LogSum returns the logarithm of the sum of some probabilities, given their
// logarithms, which it overwrites. For a sum of 0 it returns 0.
func LogSum(logProbs []float32) float64 {
	peak := vec.Max(logProbs)
	if peak == Impossible {
		return 0
	}
	return float64(peak) + math.Log(vec.SumExp(logProbs, logProbs, -peak))
}
