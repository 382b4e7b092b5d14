package translator

import (
	"math/rand/v2"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn"
)

// A tape carries the dropout of a trip through the network.
type tape struct {
	nn.Tape
	dropout *dropout // nil outside training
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
func (t *tape) drop(x nn.Node) nn.Node {
	if t.dropout == nil {
		return x
	}
	masks := make([][]float32, x.Rows)
	for i := range masks {
		masks[i] = t.dropout.mask[t.dropout.rng.IntN(len(t.dropout.mask)-x.Cols):][:x.Cols]
		vec.Mul(x.Row(i), x.Row(i), masks[i])
	}
	t.Record(func() {
		for i, mask := range masks {
			vec.Mul(x.Grad.Row(i), x.Grad.Row(i), mask)
		}
	})
	return x
}
