package banditsum

import (
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/train/nn/nntest"
)

func TestGradient(t *testing.T) {
	t.Run("paper", func(t *testing.T) { checkGradient(t, false) })
	t.Run("word counts", func(t *testing.T) { checkGradient(t, true) })
}

func checkGradient(t *testing.T, wordCounts bool) {
	doc := extractive.FromSentences([]string{"the cat sat on the mat", "dogs bark", "", "the dogs sat"})
	m, err := New([]extractive.Sample{{Document: doc}}, Config{Hidden: 3, EmbeddingSize: 4, Vocabulary: 5, MaxWords: 5, WordCounts: wordCounts})
	if err != nil {
		t.Fatal(err)
	}
	parameters := m.Parameters()
	for _, p := range parameters {
		for i := range p.Values {
			p.Values[i] *= 1.5 // so that the activations are far from linear
		}
	}
	weights := []float32{1, -2, 0.5, 1.5}
	pass := m.net.Start(doc, true)
	copy(m.net.Layers.affinities(pass).Grad.Data, weights)
	pass.Backward()
	loss := func() float64 { return nntest.Project(m.net.Layers.affinities(m.net.Start(doc, false)).Data, weights) }
	for i, name := range []string{"embeddings", "layers"} {
		p := parameters[i]
		nntest.CheckGradient(t, name, p.Values, p.Gradient, 0.02, 2e-3, loss)
	}
}
