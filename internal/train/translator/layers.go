package translator

import (
	"math"

	"github.com/plumb/plumb/internal/compute/vec"
)

// A linear layer computes x·weightᵀ + bias.
type linear struct {
	weight     tensor     // outputs × inputs, as PyTorch stores it
	bias       tensor     // 1 × outputs
	transposed vec.Matrix // weightᵀ, renewed after each update
}

func (l *linear) apply(t *tape, x tensor) tensor {
	y := t.tensor(x.val.Rows, l.weight.val.Rows)
	l.forward(y.val, x.val)
	t.onBackward(func() { l.backward(x, y.grad) })
	return y
}

func (l *linear) forward(y, x vec.Matrix) {
	for i := range y.Rows {
		copy(y.Row(i), l.bias.val.Data)
	}
	vec.MatMulAdd(y, x, l.transposed)
}

func (l *linear) backward(x tensor, dy vec.Matrix) {
	vec.MatMulAdd(x.grad, dy, l.weight.val)
	vec.MatTMulAdd(l.weight.grad, dy, x.val)
	for i := range dy.Rows {
		vec.Add(l.bias.grad.Data, l.bias.grad.Data, dy.Row(i))
	}
}

// relu rectifies x in place.
func relu(t *tape, x tensor) tensor {
	vec.ReLU(x.val.Data, x.val.Data)
	t.onBackward(func() { vec.ReLUGrad(x.grad.Data, x.grad.Data, x.val.Data) })
	return x
}

// A residualNorm ends a sublayer: LayerNorm(x + dropout(branch)).
type residualNorm struct{ gain, bias tensor }

const normEpsilon = 1e-5

// apply overwrites branch, which must have no other use.
func (n *residualNorm) apply(t *tape, x, branch tensor) tensor {
	t.drop(branch)
	rows, width := x.val.Rows, float32(x.val.Cols)
	y := t.tensor(rows, x.val.Cols)
	scales := t.matrix(1, rows).Data // 1 / standard deviation
	for i := range rows {
		z := branch.val.Row(i)
		vec.Add(z, z, x.val.Row(i))
		vec.Affine(z, z, 1, -vec.Sum(z)/width)
		scales[i] = float32(1 / math.Sqrt(float64(vec.Dot(z, z)/width)+normEpsilon))
		vec.Affine(z, z, scales[i], 0)
		copy(y.val.Row(i), n.bias.val.Data)
		vec.MulAdd(y.val.Row(i), z, n.gain.val.Data)
	}
	t.onBackward(func() {
		for i, scale := range scales {
			z, dz, dy := branch.val.Row(i), branch.grad.Row(i), y.grad.Row(i)
			vec.Add(n.bias.grad.Data, n.bias.grad.Data, dy)
			vec.MulAdd(n.gain.grad.Data, dy, z)
			vec.Mul(dz, dy, n.gain.val.Data)
			along := vec.Dot(dz, z) / width
			vec.Affine(dz, dz, scale, -scale*vec.Sum(dz)/width)
			vec.Axpy(dz, -scale*along, z)
			vec.Add(x.grad.Row(i), x.grad.Row(i), dz)
		}
	})
	return y
}

// A feedForward is the last sublayer of a layer.
type feedForward struct {
	expand, contract *linear
	norm             *residualNorm
}

func (f *feedForward) apply(t *tape, x tensor) tensor {
	return f.norm.apply(t, x, f.contract.apply(t, relu(t, f.expand.apply(t, x))))
}
