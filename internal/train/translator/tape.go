package translator

import (
	"math/rand/v2"
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
)

// A tensor is a matrix with a row for each token, and the gradient of the loss with respect to it.
type tensor struct{ val, grad vec.Matrix }

// A tape records a forward pass. Each layer computes its output and leaves a
// function that adds the output's gradient to those of its inputs.
type tape struct {
	backwards []func()
	memory    []float32 // activations are cut from it, and reused by the next pass
	used      int
	dropout   *dropout // nil outside training
}

func (t *tape) reset() { t.backwards, t.used = t.backwards[:0], 0 }

func (t *tape) onBackward(f func()) { t.backwards = append(t.backwards, f) }

func (t *tape) backward() {
	for _, f := range slices.Backward(t.backwards) {
		f()
	}
}

// matrix returns a matrix of arbitrary contents, valid until reset.
func (t *tape) matrix(rows, cols int) vec.Matrix {
	const cacheLine = 16
	size := (rows*cols + cacheLine - 1) / cacheLine * cacheLine
	if t.used+size > len(t.memory) {
		t.memory, t.used = make([]float32, 2*len(t.memory)+size), 0
	}
	t.used += size
	return vec.Dense(rows, cols, t.memory[t.used-size:][:rows*cols])
}

// tensor returns a tensor of arbitrary value and zero gradient.
func (t *tape) tensor(rows, cols int) tensor {
	x := tensor{t.matrix(rows, cols), t.matrix(rows, cols)}
	clear(x.grad.Data)
	return x
}

func (t *tape) transposed(m vec.Matrix) vec.Matrix {
	dst := t.matrix(m.Cols, m.Rows)
	vec.Transpose(dst, m)
	return dst
}

// dropout masks each row with a random window of one long random mask, which
// costs one random number a row instead of one a value.
type dropout struct {
	mask []float32 // 0 or 1/(1-rate)
	rng  *rand.Rand
}

func newDropout(rate float64, rng *rand.Rand) *dropout {
	d := &dropout{make([]float32, 16*maxWidth), rng}
	for i := range d.mask {
		if rng.Float64() >= rate {
			d.mask[i] = float32(1 / (1 - rate))
		}
	}
	return d
}

// drop applies dropout to x in place.
func (t *tape) drop(x tensor) tensor {
	if t.dropout == nil {
		return x
	}
	masks := make([][]float32, x.val.Rows)
	for i := range masks {
		masks[i] = t.dropout.mask[t.dropout.rng.IntN(len(t.dropout.mask)-x.val.Cols):][:x.val.Cols]
		vec.Mul(x.val.Row(i), x.val.Row(i), masks[i])
	}
	t.onBackward(func() {
		for i, mask := range masks {
			vec.Mul(x.grad.Row(i), x.grad.Row(i), mask)
		}
	})
	return x
}
