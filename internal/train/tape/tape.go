// Package tape runs the layers of package nn as a graph. Each operation notes
// its own way back, so a network is written once, forward.
package tape

import (
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn"
)

// A Tape is a pass through a network. It records only if the pass has a Gradient.
type Tape struct {
	nn.Pass
	back []func()
}

// A Node is a dense matrix of values, valid until Reset. On a tape that records,
// Grad is the gradient of the loss by them: callers add to that of the outputs.
type Node struct {
	vec.Matrix
	Grad vec.Matrix
}

// Reset forgets every node.
func (t *Tape) Reset() {
	t.Pass.Reset()
	clear(t.back)
	t.back = t.back[:0]
}

// Reserve is Reset, and makes room for half as much again as n values in one
// allocation. A pass that grows step by step takes several times what it needs.
func (t *Tape) Reserve(n int) {
	t.Reset()
	t.Matrix(1, n)
	t.Reset()
}

// Backward carries the gradients of the nodes back to the weights.
func (t *Tape) Backward() {
	for _, step := range slices.Backward(t.back) {
		step()
	}
}

func (t *Tape) records() bool { return t.Gradient != nil }

// Input makes a node of m.
func (t *Tape) Input(m vec.Matrix) Node {
	if t.records() {
		return Node{m, t.ZerosLike(m)}
	}
	return Node{Matrix: m}
}

// Embed returns the given rows of a table, whose gradient goes to block. Each is
// followed by spare columns for the caller to fill.
func (t *Tape) Embed(table vec.Matrix, block *nn.Block, rows []int32, spare int) Node {
	y := t.Input(t.Matrix(len(rows), table.Cols+spare))
	for i, row := range rows {
		copy(y.Row(i), table.Row(int(row)))
	}
	if t.records() {
		t.back = append(t.back, func() {
			gradient := vec.Dense(table.Rows, table.Cols, block.Gradient)
			for i, row := range rows {
				nn.AddTo(gradient.Row(int(row)), y.Grad.Row(i)[:table.Cols])
				block.Touched = append(block.Touched, int(row))
			}
		})
	}
	return y
}

// Linear returns l applied to each row of x.
func (t *Tape) Linear(l nn.Linear, x Node) Node {
	y := t.Input(l.Forward(&t.Pass, x.Matrix))
	if t.records() {
		t.back = append(t.back, func() { l.Backward(&t.Pass, x.Grad, y.Grad, x.Matrix) })
	}
	return y
}

// Recur returns r applied to the batch, whose elements are rows of x.
func (t *Tape) Recur(r *nn.Recurrent, batch *nn.Batch, x Node) Node {
	trace := new(nn.Trace)
	y := t.Input(r.Forward(&t.Pass, trace, x.Matrix, batch))
	if t.records() {
		t.back = append(t.back, func() { nn.AddTo(x.Grad.Data, r.Backward(&t.Pass, trace, y.Grad).Data) })
	}
	return y
}

// ReLU rectifies x in place and returns it. Nothing may have read x before.
func (t *Tape) ReLU(x Node) Node {
	vec.ReLU(x.Data, x.Data)
	if t.records() {
		t.back = append(t.back, func() { vec.ReLUGrad(x.Grad.Data, x.Grad.Data, x.Data) })
	}
	return x
}

// Join returns the nodes side by side.
func (t *Tape) Join(parts ...Node) Node {
	cols := 0
	for _, part := range parts {
		cols += part.Cols
	}
	y := t.Input(t.Matrix(parts[0].Rows, cols))
	next := 0
	for _, part := range parts {
		at := next
		next += part.Cols
		for i := range y.Rows {
			copy(y.Row(i)[at:], part.Row(i))
		}
		if t.records() {
			t.back = append(t.back, func() {
				for i := range y.Rows {
					nn.AddTo(part.Grad.Row(i), y.Grad.Row(i)[at:][:part.Cols])
				}
			})
		}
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
	y := t.Input(vec.Matrix{Rows: x.Rows, Cols: 3 * x.Cols, Stride: x.Cols, Data: padded.Data})
	if t.records() {
		t.back = append(t.back, func() {
			for i := range y.Rows {
				from, to := max(i-1, 0)*x.Cols, min(i+2, x.Rows)*x.Cols
				nn.AddTo(x.Grad.Data[from:to], y.Grad.Row(i)[from-(i-1)*x.Cols:][:to-from])
			}
		})
	}
	return y
}

// Spread adds row group[i] of x to row i of y, in place, and returns y. Nothing
// may have read y before. A negative group adds nothing.
func (t *Tape) Spread(y, x Node, group []int32) Node {
	dst, src, n := y.Data, x.Data, x.Cols
	for i, g := range group {
		if g >= 0 {
			nn.AddTo(dst[i*n:][:n], src[int(g)*n:][:n])
		}
	}
	if t.records() {
		t.back = append(t.back, func() {
			for i, g := range group {
				if g >= 0 {
					nn.AddTo(x.Grad.Row(int(g)), y.Grad.Row(i))
				}
			}
		})
	}
	return y
}

// Pool returns a row for each group g: scale[g] times the sum of the rows i of x
// that have group[i] == g. A row of a negative group is left out.
func (t *Tape) Pool(x Node, group []int32, scale []float32) Node {
	y := t.Input(t.Zeros(len(scale), x.Cols))
	dst, src, n := y.Data, x.Data, x.Cols
	for i, g := range group {
		if g >= 0 {
			vec.Axpy(dst[int(g)*n:][:n], scale[g], src[i*n:][:n])
		}
	}
	if t.records() {
		t.back = append(t.back, func() {
			for i, g := range group {
				if g >= 0 {
					vec.Axpy(x.Grad.Row(i), scale[g], y.Grad.Row(int(g)))
				}
			}
		})
	}
	return y
}
