package rnes

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/compute/vec"
)

// Parameters implements [extractive.Learner].
func (m *Model) Parameters() []*extractive.Parameters { return m.net.Parameters() }

// forcedWeight is that of a choice which the summary's length left no say in. It
// teaches the model to stop by itself, and is small beside a difference of
// rewards, since more draws the picks toward the lead.
const forcedWeight = 0.001

// Learn implements [extractive.Learner]. A supervised episode raises the
// probability of the walk that takes the labels. Any other samples walks that
// take the episode's number of Sentences, or any number if that is 0, and weights
// each by how far its reward exceeds their mean; a single walk is weighted by its
// reward, as in the paper. The loss is divided by the number of sentences. The
// trainer's Auxiliary and Exploration do not apply.
func (m *Model) Learn(e *extractive.Episode) error {
	w := m.encode(e.Document, true)
	defer m.net.Finish(w.Pass)
	if e.Supervised {
		labels := e.Labels(w.sentences())
		m.walk(w, 1, func(_, sentence int, _ float32) bool { return slices.Contains(labels, sentence) })
		w.rewards = []float64{1}
	} else {
		m.sample(w, e)
	}

	weights := w.Matrix(w.decisions.chance.Rows, 1).Data
	for row := range weights {
		weights[row] = float32(w.rewards[row%len(w.walks)])
	}
	for _, row := range w.forced {
		weights[row] = forcedWeight
	}
	vec.Affine(weights, weights, 1/float32(len(weights)), 0)
	m.backward(w, weights)
	return nil
}

// sample draws the episode's walks, and sets their rewards and forced choices.
func (m *Model) sample(w *workspace, e *extractive.Episode) {
	length := min(e.Sentences, w.sentences())
	m.walk(w, e.Samples, func(walk, sentence int, chance float32) bool {
		if wanted := length - len(w.walks[walk]); length > 0 && (wanted == 0 || wanted == w.sentences()-sentence) {
			w.forced = append(w.forced, sentence*e.Samples+walk)
			return wanted > 0
		}
		return e.Rand.Float32() < chance
	})
	for _, taken := range w.walks {
		w.rewards = append(w.rewards, e.Reward(taken))
	}
	if e.Samples > 1 {
		floats.AddConst(-floats.Sum(w.rewards)/float64(e.Samples), w.rewards)
	}
}
