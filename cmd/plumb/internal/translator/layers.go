package translator

import (
	"math"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn"
)

// A residualNorm ends a sublayer: LayerNorm(x + dropout(branch)).
type residualNorm struct{ gain, bias nn.Tensor }

const normEpsilon = 1e-5

// apply overwrites branch, which must have no other use.
func (n *residualNorm) apply(t *tape, x, branch nn.Node) nn.Node {
	t.drop(branch)
	gain, bias := n.gain.In(t.Weights).Data, n.bias.In(t.Weights).Data
	rows, width := x.Rows, float32(x.Cols)
	y := t.Node(t.Matrix(rows, x.Cols))
	scales := t.Matrix(1, rows).Data // 1 / standard deviation
	for i := range rows {
		z := branch.Row(i)
		vec.Add(z, z, x.Row(i))
		vec.Affine(z, z, 1, -vec.Sum(z)/width)
		scales[i] = float32(1 / math.Sqrt(float64(vec.Dot(z, z)/width)+normEpsilon))
		vec.Affine(z, z, scales[i], 0)
		copy(y.Row(i), bias)
		vec.MulAdd(y.Row(i), z, gain)
	}
	t.Record(func() {
		dGain, dBias := n.gain.In(t.Gradient).Data, n.bias.In(t.Gradient).Data
		for i, scale := range scales {
			z, dz, dy := branch.Row(i), branch.Grad.Row(i), y.Grad.Row(i)
			vec.Add(dBias, dBias, dy)
			vec.MulAdd(dGain, dy, z)
			vec.Mul(dz, dy, gain)
			along := vec.Dot(dz, z) / width
			vec.Affine(dz, dz, scale, -scale*vec.Sum(dz)/width)
			vec.Axpy(dz, -scale*along, z)
			vec.Add(x.Grad.Row(i), x.Grad.Row(i), dz)
		}
	})
	return y
}

// A feedForward is the last sublayer of a layer.
type feedForward struct {
	expand, contract nn.Linear
	norm             *residualNorm
}

func (f *feedForward) apply(t *tape, x nn.Node) nn.Node {
	return f.norm.apply(t, x, t.Linear(f.contract, t.ReLU(t.Linear(f.expand, x))))
}
