package banditsum

import (
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/textnet"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn"
)

type layers struct {
	words          *nn.Recurrent
	sentences      [2]*nn.Recurrent
	decoder, score nn.Linear
}

// layOut places the layers among the weights. Its order is part of the file format.
func (l *layers) layOut(s textnet.Sizes) *nn.Layout {
	layout := new(nn.Layout)
	l.words = layout.LSTM(s.EmbeddingSize, s.Hidden)
	for i := range l.sentences {
		l.sentences[i] = layout.LSTM(2*s.Hidden, s.Hidden)
	}
	decoderSize := (s.Hidden + 1) / 2
	l.decoder = layout.Linear(2*s.Hidden, decoderSize)
	l.score = layout.Linear(decoderSize, 1)
	return layout
}

// A workspace holds what forward leaves for backward.
type workspace struct {
	textnet.Workspace
	words                       nn.Trace
	sentences                   [2]nn.Trace
	states, decoded, affinities vec.Matrix // a row a sentence
}

// forward returns the affinities of the sentences that the model reads of a
// document, which must not be empty.
func (m *Model) forward(w *workspace, doc extractive.Document) []float32 {
	l, p := &m.layers, &w.Pass
	embedded := m.net.Embed(&w.Workspace, doc)
	w.states = w.Words.Batch.Mean(p, l.words.Forward(p, &w.words, embedded, &w.Words.Batch))
	for i, lstm := range l.sentences {
		w.states = lstm.Forward(p, &w.sentences[i], w.states, &w.Order)
	}
	w.decoded = l.decoder.Forward(p, w.states)
	vec.Tanh(w.decoded.Data, w.decoded.Data)
	w.affinities = l.score.Forward(p, w.decoded)
	vec.Sigmoid(w.affinities.Data, w.affinities.Data)
	return w.affinities.Data
}

// backward adds to the gradient of the weights, given that of the affinities.
func (m *Model) backward(w *workspace, dAffinities []float32) {
	l, p := &m.layers, &w.Pass
	dScores, dDecoded, dStates := p.ZerosLike(w.affinities), p.ZerosLike(w.decoded), p.ZerosLike(w.states)
	vec.SigmoidGrad(dScores.Data, dAffinities, w.affinities.Data)
	l.score.Backward(p, dDecoded, dScores, w.decoded)
	vec.TanhGrad(dDecoded.Data, dDecoded.Data, w.decoded.Data)
	l.decoder.Backward(p, dStates, dDecoded, w.states)
	for i := len(l.sentences) - 1; i >= 0; i-- {
		dStates = l.sentences[i].Backward(p, &w.sentences[i], dStates)
	}
	dEmbedded := l.words.Backward(p, &w.words, w.Words.Batch.MeanBackward(p, dStates))
	m.net.EmbedBackward(&w.Workspace, dEmbedded)
}
