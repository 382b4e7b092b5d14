package rnes

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plumb/plumb/extractive"
)

// Parameters implements [extractive.Learner].
func (m *Model) Parameters() []*extractive.Parameters { return m.net.Parameters() }

// Learn implements [extractive.Learner]. A supervised episode raises the
// probability of the walk that takes the labels. Any other samples walks of
// free length, and weights each by how far its reward exceeds their mean; a
// single walk is weighted by its reward, as in the paper. The loss is divided by
// the number of sentences. The trainer's Auxiliary and Exploration do not apply.
func (m *Model) Learn(e *extractive.Episode) error {
	w := m.workspace()
	defer m.workspaces.Put(w)
	m.encode(w, e.Document)
	if e.Supervised {
		labels := e.Labels(w.sentences())
		m.walk(w, 1, func(sentence int, _ float32) bool { return slices.Contains(labels, sentence) })
		w.rewards = append(w.rewards[:0], 1)
	} else {
		m.walk(w, e.Samples, func(_ int, chance float32) bool { return e.Rand.Float32() < chance })
		w.rewards = w.rewards[:0]
		for _, taken := range w.walks {
			w.rewards = append(w.rewards, e.Reward(taken))
		}
		if e.Samples > 1 {
			floats.AddConst(-floats.Sum(w.rewards)/float64(e.Samples), w.rewards)
		}
	}
	floats.Scale(1/float64(len(w.walks)*w.sentences()), w.rewards)
	m.backward(w, w.rewards)
	return nil
}
