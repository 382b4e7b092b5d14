package debias

import "github.com/plumb/plumb/smoothing"

// Inverse returns the Rectifier of the paper's Eq. 3, which undoes a smoothing
// scheme exactly. It suits a model that keeps to the scheme's floor, and returns
// an error for a probability below that, where Eq. 3 would be negative. Trained
// models do go below it: for them, use New(s.Floor(vocab)).
func Inverse(s smoothing.Scheme) Rectifier { return inverse{s} }

type inverse struct{ scheme smoothing.Scheme }

func (r inverse) Rectify(p []float32) error { return r.scheme.Invert(p) }
