package translator

import (
	"math"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn"
)

// A span is the rows [from, to) that hold one sentence.
type span struct{ from, to int }

// sentences are laid end to end, with no padding, so that each linear layer is one product.
type sentences struct {
	nn.Node
	spans []span
}

// An attention sublayer lets each sentence read itself or its source.
type attention struct {
	query, key, value, out nn.Linear
	norm                   *residualNorm
	heads                  int
	causal                 bool
}

// apply attends from each sentence of x to the sentence of memory with the same index.
func (a *attention) apply(t *tape, x, memory sentences) nn.Node {
	q, k, v := t.Linear(a.query, x.Node), t.Linear(a.key, memory.Node), t.Linear(a.value, memory.Node)
	mixed := t.Node(t.Matrix(q.Rows, q.Cols))
	keysT, valuesT := t.Transpose(k.Matrix), t.Transpose(v.Matrix)
	size := q.Cols / a.heads
	for i, rows := range x.spans {
		for h := range a.heads {
			cols, read := span{h * size, (h + 1) * size}, memory.spans[i]
			head{
				q: view(q, rows, cols), k: view(k, read, cols), v: view(v, read, cols), out: view(mixed, rows, cols),
				keysT: block(keysT, cols, read), valuesT: block(valuesT, cols, read),
			}.apply(t, a.causal)
		}
	}
	return a.norm.apply(t, x.Node, t.Linear(a.out, mixed))
}

func block(m vec.Matrix, rows, cols span) vec.Matrix {
	return m.RowRange(rows.from, rows.to).ColRange(cols.from, cols.to)
}

func view(x nn.Node, rows, cols span) nn.Node {
	return nn.Node{Matrix: block(x.Matrix, rows, cols), Grad: block(x.Grad, rows, cols)}
}

// A head is one head's share of one sentence: out = softmax(q·kᵀ/√size)·v.
type head struct {
	q, k, v, out   nn.Node
	keysT, valuesT vec.Matrix
}

func (h head) apply(t *tape, causal bool) {
	scale := float32(1 / math.Sqrt(float64(h.q.Cols)))
	p := t.Matrix(h.q.Rows, h.k.Rows)
	vec.MatMul(p, h.q.Matrix, h.keysT)
	vec.Affine(p.Data, p.Data, scale, 0)
	for i := range p.Rows {
		row := p.Row(i)
		if causal {
			clear(row[i+1:])
			row = row[:i+1]
		}
		vec.Softmax(row, row)
	}
	vec.MatMul(h.out.Matrix, p, h.v.Matrix)

	t.Record(func() {
		vec.MatTMulAdd(h.v.Grad, p, h.out.Grad)
		d := t.Matrix(p.Rows, p.Cols) // the gradient of p, then of the scores
		vec.MatMul(d, h.out.Grad, h.valuesT)
		for i := range d.Rows {
			vec.Affine(d.Row(i), d.Row(i), scale, -scale*vec.Dot(d.Row(i), p.Row(i)))
		}
		vec.Mul(d.Data, d.Data, p.Data)
		vec.MatMulAdd(h.q.Grad, d, h.k.Matrix)
		vec.MatTMulAdd(h.k.Grad, d, h.q.Matrix)
	})
}
