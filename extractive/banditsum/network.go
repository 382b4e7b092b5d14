package banditsum

import (
	"github.com/plumb/plumb/extractive/internal/textnet"
	"github.com/plumb/plumb/internal/train/nn"
)

type layers struct {
	words          *nn.Recurrent
	sentences      [2]*nn.Recurrent
	decoder, score nn.Linear
}

func layOut(layout *nn.Layout, s textnet.Sizes) (l layers) {
	l.words = layout.LSTM(s.EmbeddingSize, s.Hidden)
	for i := range l.sentences {
		l.sentences[i] = layout.LSTM(2*s.Hidden, s.Hidden)
	}
	decoderSize := (s.Hidden + 1) / 2
	l.decoder = layout.Linear(2*s.Hidden, decoderSize)
	l.score = layout.Linear(decoderSize, 1)
	return l
}

// affinities returns those of the sentences that p has embedded.
func (l *layers) affinities(p *textnet.Pass) nn.Node {
	states := p.Mean(&p.Words.Batch, p.Recur(l.words, &p.Words.Batch, p.Embedded))
	for _, lstm := range l.sentences {
		states = p.Recur(lstm, &p.Order, states)
	}
	return p.Sigmoid(p.Linear(l.score, p.Tanh(p.Linear(l.decoder, states))))
}
