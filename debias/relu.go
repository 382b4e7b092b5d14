package debias

import (
	"fmt"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/compute/logits"
)

// ReLU is the paper's Eq. 4: it subtracts delta from every probability, drops
// what is not positive, and renormalises. A probability that exceeds delta only
// by rounding, two parts in a million, is dropped too.
//
// It never changes, so goroutines may share it. The zero value does nothing.
type ReLU struct{ delta float64 }

// New returns the ReLU for a delta in [0, 1). A bad delta is reported on first use.
//
// For a vocabulary of V tokens, alpha/V undoes ideal smoothing by alpha. A trained
// model's floor is uneven, and highest for the end token, so it takes more: 10/V for
// the translator in examples/debias, where 1/V still leaves outputs empty. [Fit]
// finds what a model needs.
func New(delta float64) ReLU { return ReLU{delta} }

func (r ReLU) check() error {
	if !(r.delta >= 0 && r.delta < 1) {
		return fmt.Errorf("debias: delta is %v, want at least 0 and below 1", r.delta)
	}
	return nil
}

// Rectify applies Eq. 4 in place. It returns [ErrNoMass] if no probability exceeds delta.
func (r ReLU) Rectify(p []float32) error {
	if err := r.check(); err != nil {
		return err
	}
	if _, err := total(p); err != nil {
		return fmt.Errorf("debias: %w", err)
	}
	mass := 0.0
	for _, v := range p {
		mass += r.surplus(v)
	}
	if mass == 0 {
		return ErrNoMass
	}
	for i := 0; r.delta > 0 && i < len(p); i++ {
		p[i] = float32(r.surplus(p[i]) / mass)
	}
	return nil
}

func (r ReLU) surplus(p float32) float64 {
	if left := float64(p) - r.delta; left > r.delta*logits.Margin {
		return left
	}
	return 0
}

// Wrap is the function [Wrap] for r. Package beam recognises the result, and
// rectifies within its own pass over each row. Delta 0 passes rows through untouched.
//
// A partial row is rectified exactly if it lists a token of at most delta.
// Otherwise beam.Result.ErrorBound says how far off the result may be.
func (r ReLU) Wrap(s beam.Scorer) beam.Scorer {
	if err := r.check(); err != nil {
		return failing(err)
	}
	return fuse(s, logits.Cut{Delta: r.delta, End: r.delta})
}
