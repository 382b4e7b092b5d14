package nn

import "github.com/plumb/plumb/internal/compute/vec"

// Linear is the layer y = x·W + b, with one example a row.
type Linear struct {
	Weight, Bias Tensor // in×out, 1×out
	ByOutput     bool   // Weight is out×in, as PyTorch keeps it
}

// Linear adds a layer from in values to out.
func (l *Layout) Linear(in, out int) Linear { return l.linear(in, out, linearGain) }

func (l *Layout) linear(in, out int, gain float64) Linear {
	return Linear{Weight: l.uniform(in, out, gain), Bias: l.uniform(1, out, biasGain)}
}

// Linear returns l applied to each row of x.
func (t *Tape) Linear(l Linear, x Node) Node {
	y := t.Node(t.Matrix(x.Rows, l.Bias.Cols))
	l.Forward(t, y.Matrix, x.Matrix)
	t.Record(func() { l.Backward(t, x.Grad, y.Grad, x.Matrix) })
	return y
}

// Forward sets y (n×out) for x (n×in). It and Backward record nothing: they are
// for operations that note their own way back.
func (l Linear) Forward(t *Tape, y, x vec.Matrix) {
	const blockRows = 24
	weight, bias := t.weights(l.Weight, l.ByOutput), l.Bias.In(t.Weights).Data
	if y.Rows <= 2*blockRows || y.Stride != y.Cols || l.ByOutput {
		repeatRow(y, bias)
		vec.MatMulAdd(y, x, weight)
		return
	}
	// A long y is not in the cache. The product writes to it first, as it has work to do while it waits.
	biases := t.Matrix(blockRows, y.Cols)
	repeatRow(biases, bias)
	for from := 0; from < y.Rows; from += blockRows {
		to := min(from+blockRows, y.Rows)
		block := y.RowRange(from, to)
		vec.MatMul(block, x.RowRange(from, to), weight)
		size := block.Rows * block.Cols
		AddTo(block.Data[:size], biases.Data[:size])
	}
}

func repeatRow(dst vec.Matrix, row []float32) {
	for i := range dst.Rows {
		copy(dst.Row(i), row)
	}
}

// Backward adds to dx (n×in) unless it is empty, given dy (n×out) and the x of Forward.
func (l Linear) Backward(t *Tape, dx, dy, x vec.Matrix) {
	dBias := l.Bias.In(t.Gradient).Data
	for i := range dy.Rows {
		AddTo(dBias, dy.Row(i))
	}
	if l.ByOutput {
		vec.MatTMulAdd(l.Weight.In(t.Gradient), dy, x)
	} else {
		vec.MatTMulAdd(l.Weight.In(t.Gradient), x, dy)
	}
	if dx.Rows > 0 {
		vec.MatMulAdd(dx, dy, t.weights(l.Weight, !l.ByOutput))
	}
}
