package nn

import "github.com/plumb/plumb/internal/compute/vec"

// ReLU rectifies x in place and returns it. Nothing may have read x before.
func (t *Tape) ReLU(x Node) Node { return t.activate(x, vec.ReLU, vec.ReLUGrad) }

// Tanh works in place, as ReLU does.
func (t *Tape) Tanh(x Node) Node { return t.activate(x, vec.Tanh, vec.TanhGrad) }

// Sigmoid works in place, as ReLU does.
func (t *Tape) Sigmoid(x Node) Node { return t.activate(x, vec.Sigmoid, vec.SigmoidGrad) }

func (t *Tape) activate(x Node, forward func(y, x []float32), backward func(dx, dy, y []float32)) Node {
	forward(x.Data, x.Data)
	t.Record(func() { backward(x.Grad.Data, x.Grad.Data, x.Data) })
	return x
}

// Join returns the nodes side by side.
func (t *Tape) Join(parts ...Node) Node {
	cols := 0
	for _, part := range parts {
		cols += part.Cols
	}
	y := t.Node(t.Matrix(parts[0].Rows, cols))
	next := 0
	for _, part := range parts {
		at := next
		next += part.Cols
		for i := range y.Rows {
			copy(y.Row(i)[at:], part.Row(i))
		}
		t.Record(func() {
			for i := range part.Grad.Rows {
				AddTo(part.Grad.Row(i), y.Grad.Row(i)[at:][:part.Cols])
			}
		})
	}
	return y
}

// Window returns each row of x between the rows before and after it, with zeros
// beyond the ends. The rows of the result overlap in memory, so it serves only
// as the input of Linear, which makes it a convolution of width 3.
func (t *Tape) Window(x Node) Node {
	padded := t.Matrix(x.Rows+2, x.Cols)
	clear(padded.Row(0))
	copy(padded.Data[x.Cols:], x.Data)
	clear(padded.Row(x.Rows + 1))
	y := t.Node(vec.Matrix{Rows: x.Rows, Cols: 3 * x.Cols, Stride: x.Cols, Data: padded.Data})
	t.Record(func() {
		for i := range y.Rows {
			from, to := max(i-1, 0)*x.Cols, min(i+2, x.Rows)*x.Cols
			AddTo(x.Grad.Data[from:to], y.Grad.Row(i)[from-(i-1)*x.Cols:][:to-from])
		}
	})
	return y
}

// Spread adds row group[i] of x to row i of y, in place, and returns y. Nothing
// may have read y before. A negative group adds nothing.
func (t *Tape) Spread(y, x Node, group []int32) Node {
	dst, src, n := y.Data, x.Data, x.Cols
	for i, g := range group {
		if g >= 0 {
			AddTo(dst[i*n:][:n], src[int(g)*n:][:n])
		}
	}
	t.Record(func() {
		for i, g := range group {
			if g >= 0 {
				AddTo(x.Grad.Row(int(g)), y.Grad.Row(i))
			}
		}
	})
	return y
}

// Pool returns a row for each group g: scale[g] times the sum of the rows i of x
// that have group[i] == g. A row of a negative group is left out.
func (t *Tape) Pool(x Node, group []int32, scale []float32) Node {
	y := t.Node(t.Zeros(len(scale), x.Cols))
	dst, src, n := y.Data, x.Data, x.Cols
	for i, g := range group {
		if g >= 0 {
			vec.Axpy(dst[int(g)*n:][:n], scale[g], src[i*n:][:n])
		}
	}
	t.Record(func() {
		for i, g := range group {
			if g >= 0 {
				vec.Axpy(x.Grad.Row(i), scale[g], y.Grad.Row(int(g)))
			}
		}
	})
	return y
}
