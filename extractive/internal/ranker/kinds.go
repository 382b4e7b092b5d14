package ranker

import (
	"github.com/plumb/plumb/internal/compute/scratch"
	"github.com/plumb/plumb/internal/compute/vec"
)

// The network is small, and with one set of weights, what it learns of meetings and papers costs
// it on news. So a model may have a set for each kind of document. A document is read with a blend
// of them, by its length and by how much of it is spoken. They share the words' vectors.
const (
	usualKind = iota // about as long as a news article
	shortKind        // as an abstract or a mail is
	longKind         // as a paper or a story is
	spokenKind

	// Kinds is how many there are.
	Kinds
)

// A blend is a document's share in each kind. The shares sum to 1.
type blend [Kinds]float32

// blend is part of the file format.
func (a *article) blend() blend {
	spoken := 0
	for _, sentence := range a.source {
		if sentence.In().Speaker != "" {
			spoken++
		}
	}
	// ramp goes from 0 at one number of words to 1 at another.
	ramp := func(from, to int) float32 { return min(max(float32(len(a.word)-from)/float32(to-from), 0), 1) }
	var b blend
	// Speech is learned from long meetings, so a short talk is half read as a short text.
	b[spokenKind] = float32(spoken) / float32(max(len(a.source), 1)) * (1 + ramp(0, 1500)) / 2
	rest := 1 - b[spokenKind]
	b[shortKind] = rest * ramp(280, 170)
	b[longKind] = rest * ramp(2400, 4200)
	b[usualKind] = rest - b[shortKind] - b[longKind]
	return b
}

// HasKinds reports whether the model has a set of weights for each kind.
func (m *Model) HasKinds() bool { return len(m.Weights) > m.Network.layout.Size() }

// ofKind returns the part of the model's weights, or of their gradient, that serves a kind.
func (m *Model) ofKind(all []float32, kind int) []float32 {
	if !m.HasKinds() {
		return all
	}
	size := m.Network.layout.Size()
	return all[kind*size:][:size]
}

// blendWeights gives the tape the weights for the article that has been read.
func (r *Reading) blendWeights() {
	m := r.model
	r.kinds = blend{usualKind: 1}
	if m.HasKinds() {
		r.kinds = r.blend()
	}
	for kind, share := range r.kinds {
		if share == 1 {
			r.tape.Weights = m.ofKind(m.Weights, kind)
			return
		}
	}
	r.blended = scratch.Zeroed(r.blended, m.Network.layout.Size())
	for kind, share := range r.kinds {
		vec.Axpy(r.blended, share, m.ofKind(m.Weights, kind))
	}
	r.tape.Weights = r.blended
}

// shareGradient moves the tape's gradient to that of the weights that were blended.
func (r *Reading) shareGradient(gradient []float32) {
	for kind, share := range r.kinds {
		if share > 0 {
			vec.Axpy(r.model.ofKind(gradient, kind), share, r.tape.Gradient)
		}
	}
	clear(r.tape.Gradient)
}
