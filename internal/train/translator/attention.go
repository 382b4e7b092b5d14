package translator

import (
	"math"

	"github.com/plumb/plumb/internal/compute/vec"
)

// A span is the rows [from, to) that hold one sentence.
type span struct{ from, to int }

// sentences are laid end to end, with no padding, so that each linear layer is one product.
type sentences struct {
	tensor
	spans []span
}

// An attention sublayer lets each sentence read itself or its source.
type attention struct {
	query, key, value, out *linear
	norm                   *residualNorm
	heads                  int
	causal                 bool
}

// apply attends from each sentence of x to the sentence of memory with the same index.
func (a *attention) apply(t *tape, x, memory sentences) tensor {
	q, k, v := a.query.apply(t, x.tensor), a.key.apply(t, memory.tensor), a.value.apply(t, memory.tensor)
	mixed := t.tensor(q.val.Rows, q.val.Cols)
	keysT, valuesT := t.transposed(k.val), t.transposed(v.val)
	size := q.val.Cols / a.heads
	for i, rows := range x.spans {
		for h := range a.heads {
			cols, read := span{h * size, (h + 1) * size}, memory.spans[i]
			head{
				q: q.block(rows, cols), k: k.block(read, cols), v: v.block(read, cols), out: mixed.block(rows, cols),
				keysT: block(keysT, cols, read), valuesT: block(valuesT, cols, read),
			}.apply(t, a.causal)
		}
	}
	return a.norm.apply(t, x.tensor, a.out.apply(t, mixed))
}

func block(m vec.Matrix, rows, cols span) vec.Matrix {
	return m.RowRange(rows.from, rows.to).ColRange(cols.from, cols.to)
}

func (x tensor) block(rows, cols span) tensor {
	return tensor{block(x.val, rows, cols), block(x.grad, rows, cols)}
}

// A head is one head's share of one sentence: out = softmax(q·kᵀ/√size)·v.
type head struct {
	q, k, v, out   tensor
	keysT, valuesT vec.Matrix
}

func (h head) apply(t *tape, causal bool) {
	scale := float32(1 / math.Sqrt(float64(h.q.val.Cols)))
	p := t.matrix(h.q.val.Rows, h.k.val.Rows)
	vec.MatMul(p, h.q.val, h.keysT)
	vec.Affine(p.Data, p.Data, scale, 0)
	for i := range p.Rows {
		row := p.Row(i)
		if causal {
			clear(row[i+1:])
			row = row[:i+1]
		}
		vec.Softmax(row, row)
	}
	vec.MatMul(h.out.val, p, h.v.val)

	t.onBackward(func() {
		vec.MatTMulAdd(h.v.grad, p, h.out.grad)
		d := t.matrix(p.Rows, p.Cols) // the gradient of p, then of the scores
		vec.MatMul(d, h.out.grad, h.valuesT)
		for i := range d.Rows {
			vec.Affine(d.Row(i), d.Row(i), scale, -scale*vec.Dot(d.Row(i), p.Row(i)))
		}
		vec.Mul(d.Data, d.Data, p.Data)
		vec.MatMulAdd(h.q.grad, d, h.k.val)
		vec.MatTMulAdd(h.k.grad, d, h.q.val)
	})
}
