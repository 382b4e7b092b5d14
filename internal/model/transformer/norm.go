package transformer

import (
	"math"

	"github.com/plumb/plumb/internal/compute/parallel"
	"github.com/plumb/plumb/internal/compute/vec"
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

// normalizing is one run of a norm over many rows, shared between cores.
type normalizing struct {
	*norm
	dst, x vec.Matrix
}

func (r *normalizing) set(dst vec.Matrix, n *norm, x vec.Matrix) {
	*r = normalizing{n, dst, x}
	parallel.Do(ceilDiv(x.Rows, rowShare), r)
}

func (r *normalizing) Run(share int) {
	for i := share * rowShare; i < min((share+1)*rowShare, r.x.Rows); i++ {
		r.apply(r.dst.Row(i), r.x.Row(i))
	}
}
