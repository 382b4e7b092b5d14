package nn

import (
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
)

// A Tape is one trip forward through a network and, if Gradient is set, one
// back. It hands out matrices from an arena that it keeps, which stops growing
// once it has met its largest input.
type Tape struct {
	Weights, Gradient []float32
	// Transposed, if set, is [Layout.Transpose] of the Weights. It pays where
	// several trips are made between updates.
	Transposed []float32

	arena []float32
	used  int
	back  []func()
}

// A Node is a matrix of values, valid until Reset. On a tape that records, Grad
// is the gradient of the loss by them: callers add to that of the outputs.
// Linear and Join also take a constant, which is a Node without a Grad.
type Node struct {
	vec.Matrix
	Grad vec.Matrix
}

// Reset takes back every matrix and node that the tape has handed out.
func (t *Tape) Reset() {
	clear(t.back)
	t.used, t.back = 0, t.back[:0]
}

// Reserve is Reset, and makes room for n values in one allocation. An arena that
// grows step by step takes several times what it needs.
func (t *Tape) Reserve(n int) {
	if t.Reset(); n > len(t.arena) {
		t.arena = make([]float32, n)
	}
}

// Record notes the way back of the operation that was just computed. It must
// add to the gradients of the operation's inputs and weights.
func (t *Tape) Record(back func()) {
	if t.Gradient != nil {
		t.back = append(t.back, back)
	}
}

// Backward carries the gradients of the nodes back to the weights.
func (t *Tape) Backward() {
	for _, back := range slices.Backward(t.back) {
		scratch := t.used
		back()
		t.used = scratch // so that the next reuses memory that is in cache
	}
}

// Matrix returns a dense matrix of arbitrary values, valid until Reset.
func (t *Tape) Matrix(rows, cols int) vec.Matrix {
	const cacheLine = 16 // in values
	size := rows * cols
	if t.used+size > len(t.arena) {
		// Matrices in use keep the old arena alive until the trip ends.
		t.arena = make([]float32, (t.used+size)*3/2)
	}
	data := t.arena[t.used : t.used+size : t.used+size]
	t.used += (size + cacheLine - 1) &^ (cacheLine - 1)
	return vec.Dense(rows, cols, data)
}

// Zeros is Matrix, cleared.
func (t *Tape) Zeros(rows, cols int) vec.Matrix {
	m := t.Matrix(rows, cols)
	clear(m.Data)
	return m
}

// ZerosLike is Zeros in the shape of m.
func (t *Tape) ZerosLike(m vec.Matrix) vec.Matrix { return t.Zeros(m.Rows, m.Cols) }

// Node makes a node of m, with a gradient of zero.
func (t *Tape) Node(m vec.Matrix) Node {
	if t.Gradient == nil {
		return Node{Matrix: m}
	}
	return Node{m, t.ZerosLike(m)}
}

// Transpose returns a transposed copy of m.
func (t *Tape) Transpose(m vec.Matrix) vec.Matrix {
	dst := t.Matrix(m.Cols, m.Rows)
	vec.Transpose(dst, m)
	return dst
}

// weights returns a tensor's values, which the caller only reads.
func (t *Tape) weights(w Tensor, transposed bool) vec.Matrix {
	switch {
	case !transposed:
		return w.In(t.Weights)
	case t.Transposed != nil:
		return Tensor{w.offset, w.Cols, w.Rows}.In(t.Transposed)
	}
	return t.Transpose(w.In(t.Weights))
}
