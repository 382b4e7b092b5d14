// Package nn holds the tape, the layers and the optimiser that every model of
// this module is trained with.
//
// A layer is only a place in one flat slice of weights, given out by a
// [Layout]. It never changes, so goroutines share it; each brings its own
// [Tape], which holds the activations. An operation on a tape notes its own way
// back, so a network is written once, forward. Shapes that do not fit are a
// programming mistake and panic.
package nn

import (
	"math"
	"math/rand/v2"

	"github.com/plumb/plumb/internal/compute/vec"
)

// A Layout gives each layer its place among the weights. The zero value is empty.
type Layout struct {
	tensors []Tensor
	draws   []func(*rand.Rand) float64 // of each tensor's first values
	size    int
}

// A Tensor is a matrix within a flat slice.
type Tensor struct{ offset, Rows, Cols int }

// In returns the tensor's part of the weights, or of their gradient.
func (t Tensor) In(flat []float32) vec.Matrix { return vec.Dense(t.Rows, t.Cols, flat[t.offset:]) }

// Add places a matrix whose first values come from draw.
func (l *Layout) Add(rows, cols int, draw func(*rand.Rand) float64) Tensor {
	t := Tensor{l.size, rows, cols}
	l.tensors, l.draws = append(l.tensors, t), append(l.draws, draw)
	l.size += rows * cols
	return t
}

// uniform places a matrix whose first values lie within ±gain/√rows.
func (l *Layout) uniform(rows, cols int, gain float64) Tensor {
	bound := gain / math.Sqrt(float64(rows))
	return l.Add(rows, cols, func(rng *rand.Rand) float64 { return bound * (2*rng.Float64() - 1) })
}

// Size returns the number of weights.
func (l *Layout) Size() int { return l.size }

// The gains of a layer's first weights.
//
// Under PyTorch's defaults each recurrent layer passes on a quarter of the
// variation in its input, while its biases mark the first steps of a sequence.
// After three such layers a network sees where a sentence is and hardly what it
// says, and policy gradient settles on the lead before that changes. So inputs
// start with weights that make up for the gates, and biases start at zero.
const (
	linearGain = 1.7 // about √3, which keeps the variance
	inputGain  = 3.5 // of a recurrent layer's input
	stateGain  = 1
	biasGain   = 0
)

// Random returns weights to start training from.
func (l *Layout) Random(rng *rand.Rand) []float32 {
	weights := make([]float32, l.size)
	for k, t := range l.tensors {
		values := t.In(weights).Data
		for i := range values {
			values[i] = float32(l.draws[k](rng))
		}
	}
	return weights
}

// Widen returns weights for l from those of a layout with the same tensors, of which some may
// have fewer rows. The rows that are added are zero, so a layer ignores its new inputs.
func (l *Layout) Widen(narrow *Layout, weights []float32) []float32 {
	wide := make([]float32, l.size)
	for k, t := range narrow.tensors {
		copy(wide[l.tensors[k].offset:], weights[t.offset:][:t.Rows*t.Cols])
	}
	return wide
}

// Transpose fills dst with the weights, each tensor transposed in its place.
func (l *Layout) Transpose(dst, weights []float32) {
	for _, t := range l.tensors {
		vec.Transpose(Tensor{t.offset, t.Cols, t.Rows}.In(dst), t.In(weights))
	}
}

// AddTo adds x to dst.
func AddTo(dst, x []float32) { vec.Add(dst, dst, x) }
