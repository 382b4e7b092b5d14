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

// Margin is how far, as a share of delta, a probability must exceed delta to
// survive. It is about the resolution of a float32 logit, and keeps a token
// that lies on the threshold from surviving by rounding alone.
const Margin = 2e-6

// Where the rectifier leaves less than littleMass, float32's rounding would be
// a large part of it, and float64 takes over.
const littleMass = 1.0 / 16

// A Row maps logits to log-probabilities and ranks them. The zero value is
// ready for Normalize or Accept, and reuses its storage from row to row.
type Row struct {
	Ranking

	// The log-probability of x is x - peak - logSum before rectifying.
	peak, logSum float64
	// A positive delta rectifies: logMass is the log of what survives it.
	delta, logMass float64
}

// Normalize takes logits, and reports a NaN or +Inf among them. It leaves in
// weights, which must be as long, values in proportion to the probabilities.
func (r *Row) Normalize(values, weights []float32) error {
	return r.normalize(values, weights, vec.ExpTotal)
}

// Measure is a faster Normalize that leaves nothing of use in work.
func (r *Row) Measure(values, work []float32) error { return r.normalize(values, work, vec.SumExp) }

func (r *Row) normalize(values, weights []float32, sumExp func(dst, x []float32, shift float32) float64) error {
	r.Reset(values)
	r.peak, r.logSum, r.delta = 0, 0, 0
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

// Accept takes log-probabilities as they are, and reports one that is NaN or positive.
func (r *Row) Accept(values []float32) error {
	r.Reset(values)
	r.peak, r.logSum, r.delta = 0, 0, 0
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
		return fmt.Sprintf("token %d has the value %v, but with Raw a row holds log-probabilities, which are at most 0", e.Token, e.Value)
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

// Rectify subtracts delta from every probability, drops what is not positive
// and renormalises. It follows Normalize, and takes the weights that it left.
// If nothing would survive it changes nothing and returns false.
func (r *Row) Rectify(delta float64, weights []float32) bool {
	if r.Dead() || r.surplus(r.top, delta) == 0 {
		return false
	}
	sum := math.Exp(r.logSum)
	mass := vec.Excess(weights, float32(delta*sum)) / sum
	if mass < littleMass {
		mass = r.exactMass(delta)
	}
	r.delta, r.logMass = delta, math.Log(mass)
	return true
}

func (r *Row) exactMass(delta float64) float64 {
	cut, mass := r.cut(delta), 0.0
	for _, x := range r.values {
		if x >= cut {
			mass += r.surplus(x, delta)
		}
	}
	return mass
}

// cut returns a logit below which nothing survives delta.
func (r *Row) cut(delta float64) float32 {
	return math.Nextafter32(float32(r.peak+r.logSum+math.Log(delta)), Impossible)
}

// surplus returns what delta leaves of the probability of the logit x.
func (r *Row) surplus(x float32, delta float64) float64 {
	if left := math.Exp(float64(x)-r.peak-r.logSum) - delta; left > delta*Margin {
		return left
	}
	return 0
}

// Unrectify undoes Rectify.
func (r *Row) Unrectify() { r.delta = 0 }

// LogProb returns the log-probability of a token whose logit is x.
func (r *Row) LogProb(x float32) float64 {
	if r.delta == 0 {
		return float64(x) - r.peak - r.logSum
	}
	return min(0, math.Log(r.surplus(x, r.delta))-r.logMass)
}

// LogProbs sets dst to the log-probability of each ranked value.
func (r *Row) LogProbs(dst []float32) {
	if r.delta == 0 {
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
	cut := r.cut(r.delta)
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
