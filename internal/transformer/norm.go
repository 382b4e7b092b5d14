package transformer

import (
	"math"

	"github.com/plumb/plumb/internal/vec"
)

// norm is layer normalisation. With no bias it is T5's, which leaves the mean in.
type norm struct {
	gain, bias []float32
	epsilon    float32
}

func (n *norm) apply(dst, x []float32) {
	width := float32(len(x))
	if n.bias != nil {
		vec.Affine(dst, x, 1, -vec.Sum(x)/width)
		x = dst
	}
	vec.Affine(dst, x, float32(1/math.Sqrt(float64(vec.Dot(x, x)/width+n.epsilon))), 0)
	vec.Mul(dst, dst, n.gain)
	if n.bias != nil {
		vec.Add(dst, dst, n.bias)
	}
}

func (n *norm) applyRows(dst, x vec.Matrix) {
	for i := range x.Rows {
		n.apply(dst.Row(i), x.Row(i))
	}
}
