package nn

import "github.com/plumb/plumb/internal/compute/vec"

// Linear is the layer y = x·W + b, with one example a row.
type Linear struct {
	weight, bias tensor // in×out, 1×out
}

// Linear adds a layer from in values to out.
func (l *Layout) Linear(in, out int) Linear { return l.linear(in, out, linearGain) }

func (l *Layout) linear(in, out int, gain float64) Linear {
	return Linear{weight: l.add(in, out, gain), bias: l.add(1, out, biasGain)}
}

// Forward returns y (n×out) for x (n×in).
func (l Linear) Forward(p *Pass, x vec.Matrix) vec.Matrix {
	y := p.Matrix(x.Rows, l.weight.cols)
	l.ForwardInto(p, y, x)
	return y
}

// ForwardInto is Forward into a matrix of the caller's.
func (l Linear) ForwardInto(p *Pass, y, x vec.Matrix) {
	weight, bias := l.weight.in(p.Weights), l.bias.in(p.Weights).Data
	if y.Rows <= 2*blockRows || y.Stride != y.Cols {
		repeatRow(y, bias)
		vec.MatMulAdd(y, x, weight)
		return
	}
	// A long y is not in the cache. The product writes to it first, as it has work to do while it waits.
	biases := p.Matrix(blockRows, y.Cols)
	repeatRow(biases, bias)
	for from := 0; from < y.Rows; from += blockRows {
		to := min(from+blockRows, y.Rows)
		block := y.RowRange(from, to)
		vec.MatMul(block, x.RowRange(from, to), weight)
		size := block.Rows * block.Cols
		AddTo(block.Data[:size], biases.Data[:size])
	}
}

const blockRows = 24

func repeatRow(dst vec.Matrix, row []float32) {
	for i := range dst.Rows {
		copy(dst.Row(i), row)
	}
}

// Backward adds to dx (n×in), given dy (n×out) and the x of Forward.
func (l Linear) Backward(p *Pass, dx, dy, x vec.Matrix) {
	dBias := l.bias.in(p.Gradient).Data
	for i := range dy.Rows {
		AddTo(dBias, dy.Row(i))
	}
	vec.MatTMulAdd(l.weight.in(p.Gradient), x, dy)
	vec.MatMulAdd(dx, dy, p.transposed(l.weight))
}
