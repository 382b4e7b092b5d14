package logits

import (
	"math"
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
)

// Margin is how far, as a share of delta, a probability must exceed delta to
// survive. It is about the resolution of a float32 logit, and keeps a token
// that lies on the threshold from surviving by rounding alone.
const Margin = 2e-6

// Where the rectifier leaves less than littleMass, float32's rounding would be
// a large part of it, and float64 takes over.
const littleMass = 1.0 / 16

// A Cut describes a ReLU rectifier. A Scorer that is another one, rectified by it,
// says so with the method
//
//	Unwrap() (beam.Scorer, logits.Cut)
//
// and a search then calls the inner Scorer and rectifies the rows itself. The zero value does nothing.
type Cut struct {
	Delta float64 // what every token loses
	End   float64 // what the tokens in EOS lose instead; at least Delta
	EOS   []int   // ascending
	// Sparing takes nothing from the tokens that a search depends on.
	Sparing bool
}

// Active reports whether c changes anything.
func (c *Cut) Active() bool { return c.Delta > 0 || c.End > 0 }

// Of returns what a token loses unless it is spared.
func (c *Cut) Of(token int) float64 {
	if slices.Contains(c.EOS, token) {
		return c.End
	}
	return c.Delta
}

// Rectify subtracts from every probability, drops what is not positive and
// renormalises. It follows Normalize, and takes the weights that it left. The spared
// tokens, none listed twice, lose nothing. Logit gives the value of a token. If no
// listed token would survive unspared, Rectify changes nothing and returns false.
//
// Of a Tail that reaches above delta an unknown part survives. Rectify takes the
// middle of what is possible, and Bound says how far off that may be.
func (r *Row) Rectify(c *Cut, weights []float32, spared []int, logit func(token int) float32) bool {
	if r.Dead() || r.surplus(r.top, c.Delta) == 0 {
		return false
	}
	lost := 0.0 // by the end tokens, beyond Delta
	unlistedEnds := 0.0
	for _, token := range c.EOS {
		x := logit(token)
		lost += r.surplus(x, c.Delta) - r.surplus(x, c.End)
		if x == Impossible {
			unlistedEnds++
		}
	}
	sum := math.Exp(r.logSum)
	mass := vec.Excess(weights, float32(c.Delta*sum))/sum - lost
	if !(mass >= littleMass) {
		mass = r.exactMass(c.Delta) - lost
		if mass <= lost*1e-12 {
			return false
		}
	}
	low, high := r.tail.excess(c.Delta, unlistedEnds*(min(c.End, r.tail.Top)-c.Delta))
	for _, token := range spared {
		x, delta := logit(token), c.Of(token)
		mass += math.Exp(r.plain(x)) - r.surplus(x, delta)
		if x == Impossible {
			high += min(delta, r.tail.Top)
		}
	}
	r.rectified = true
	r.delta = c.Delta
	r.logMass = math.Log(mass)
	r.unlisted, r.bound = 0, 0
	if high > 0 {
		r.bound = math.Log((mass+high)/(mass+low)) / 2
		r.logMass = math.Log(mass+low) + r.bound
		r.unlisted = max(0, math.Exp(r.logMass)-mass)
	}
	return true
}

func (r *Row) exactMass(delta float64) float64 {
	lowest, mass := r.lowest(delta), 0.0
	for _, x := range r.values {
		if x >= lowest {
			mass += r.surplus(x, delta)
		}
	}
	return mass
}

// lowest returns a logit below which nothing survives delta.
func (r *Row) lowest(delta float64) float32 {
	return math.Nextafter32(float32(r.peak+r.logSum+math.Log(delta)), Impossible)
}

// surplus returns what delta leaves of the probability of the logit x.
func (r *Row) surplus(x float32, delta float64) float64 {
	if left := math.Exp(r.plain(x)) - delta; left > delta*Margin {
		return left
	}
	return 0
}

// Unrectify undoes Rectify.
func (r *Row) Unrectify() { r.rectified = false }

// Bound returns how far each log-probability may be from that of the whole row.
func (r *Row) Bound() float64 {
	if !r.rectified {
		return 0
	}
	return r.bound
}

// LogProbAbove is LogProb for a token that loses a delta of its own.
func (r *Row) LogProbAbove(x float32, delta float64) float64 {
	switch {
	case !r.rectified:
		return r.plain(x)
	case delta == 0:
		return min(0, r.plain(x)-r.logMass)
	}
	return min(0, math.Log(r.surplus(x, delta))-r.logMass)
}
