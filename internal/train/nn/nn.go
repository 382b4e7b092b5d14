// Package nn holds the layers and the optimiser that the summarizers are
// trained with.
//
// A layer is only a place in one flat slice of weights, given out by a
// [Layout]. It never changes, so goroutines share it; each brings its own
// [Pass], which holds the activations. Every Backward stands under its Forward
// and adds to the gradient of the weights. Shapes that do not fit are a
// programming mistake and panic.
package nn

import (
	"math"
	"math/rand/v2"

	"github.com/plumb/plumb/internal/compute/vec"
)

// A Layout gives each layer its place among the weights. The zero value is empty.
type Layout struct {
	tensors []tensor
	size    int
}

// A tensor is a matrix within a flat slice.
type tensor struct {
	offset, rows, cols int
	bound              float64 // of its first values
}

// add places a matrix whose first values lie within ±gain/√rows.
func (l *Layout) add(rows, cols int, gain float64) tensor {
	t := tensor{offset: l.size, rows: rows, cols: cols, bound: gain / math.Sqrt(float64(rows))}
	l.tensors = append(l.tensors, t)
	l.size += rows * cols
	return t
}

func (t tensor) in(flat []float32) vec.Matrix {
	return vec.Dense(t.rows, t.cols, flat[t.offset:t.offset+t.rows*t.cols])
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
	for _, t := range l.tensors {
		values := t.in(weights).Data
		for i := range values {
			values[i] = float32(t.bound * (2*rng.Float64() - 1))
		}
	}
	return weights
}

// A Pass is one trip forward through a network and, if Gradient is set, one
// back. It hands out matrices from memory that it keeps, so it stops allocating
// once it has met its largest input.
type Pass struct {
	Weights, Gradient []float32

	arena []float32
	used  int
}

// Reset takes back every matrix that the pass has handed out.
func (p *Pass) Reset() { p.used = 0 }

// Matrix returns a dense matrix of arbitrary values, valid until Reset.
func (p *Pass) Matrix(rows, cols int) vec.Matrix {
	const cacheLine = 16 // in values
	size := rows * cols
	if p.used+size > len(p.arena) {
		// Matrices in use keep the old arena alive until the pass ends.
		p.arena = make([]float32, (p.used+size)*3/2)
	}
	data := p.arena[p.used : p.used+size : p.used+size]
	p.used += (size + cacheLine - 1) &^ (cacheLine - 1)
	return vec.Dense(rows, cols, data)
}

// Zeros is Matrix, cleared.
func (p *Pass) Zeros(rows, cols int) vec.Matrix {
	m := p.Matrix(rows, cols)
	clear(m.Data)
	return m
}

// ZerosLike is Zeros in the shape of m.
func (p *Pass) ZerosLike(m vec.Matrix) vec.Matrix { return p.Zeros(m.Rows, m.Cols) }

// transposed returns a transposed copy of some of the weights.
func (p *Pass) transposed(t tensor) vec.Matrix {
	m := p.Matrix(t.cols, t.rows)
	vec.Transpose(m, t.in(p.Weights))
	return m
}

// AddTo adds x to dst.
func AddTo(dst, x []float32) { vec.Add(dst, dst, x) }
