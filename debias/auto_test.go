package debias_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/smoothing"
)

func TestAutoDeltaLeavesAlone(t *testing.T) {
	for _, e := range []smoothing.Estimate{{}, {Alpha: 0.024, Vocab: 100}, {Alpha: math.NaN(), Vocab: 100}, {Alpha: 0.1}, {Alpha: 0.1, Vocab: 1}} {
		if delta := debias.AutoDelta(e); delta != 0 {
			t.Errorf("%+v gives delta %v; want 0", e, delta)
		}
	}
}

func ExampleAutoDelta() {
	const vocab = 32000
	for _, alpha := range []float64{0.003, 0.03, 0.1, 0.2} { // as smoothing.EstimateAlpha might find
		delta := debias.AutoDelta(smoothing.Estimate{Alpha: alpha, Vocab: vocab})
		fmt.Printf("alpha %g: delta %.1f/V\n", alpha, delta*vocab)
	}
	// Output:
	// alpha 0.003: delta 0.0/V
	// alpha 0.03: delta 0.6/V
	// alpha 0.1: delta 1.0/V
	// alpha 0.2: delta 1.0/V
}
