package extractive

import (
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
)

// averageEvery is how many documents pass between updates of the moving average.
// An update visits every embedding, and weights so few steps apart are alike.
const averageEvery = 32

// weights returns a copy of the learner's weights.
func (t *trainer) weights() [][]float32 {
	all := make([][]float32, len(t.blocks))
	for i, b := range t.blocks {
		all[i] = slices.Clone(b.Values)
	}
	return all
}

// setWeights gives the learner the weights. Nil leaves it as it is.
func (t *trainer) setWeights(all [][]float32) {
	for i, values := range all {
		copy(t.blocks[i].Values, values)
	}
}

// updateAverage moves the average toward the weights, if that is due. Early in a
// run it reaches back only a tenth of the way, so as to forget the random start.
func (t *trainer) updateAverage() {
	young := t.Steps < 10*averageEvery // the average is then the weights themselves
	if t.average == nil || t.Steps%averageEvery != 0 && !young {
		return
	}
	share := float32(averageEvery) / float32(max(averageEvery, min(t.opts.Average, t.Steps/10)))
	for i, average := range t.average {
		vec.Affine(average, average, 1-share, 0)
		vec.Axpy(average, share, t.blocks[i].Values)
	}
}
