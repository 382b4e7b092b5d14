package rnes

import (
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/textnet"
	"github.com/plumb/plumb/internal/train/nn"
)

type layers struct {
	convolutions [3]nn.MeanConv
	gru          *nn.Recurrent
	document     nn.Linear // from the mean state
	mark         nn.Linear // from a state to what taking its sentence adds to the history
	recall       nn.Linear // from the history to what a decision reads of it

	// The first decision layer reads a state, the document and the recalled
	// history. It is kept in three parts, as only the last depends on the walk.
	fromState, fromDocument, fromHistory nn.Linear
	second, logit                        nn.Linear // one logit stands for the paper's softmax over two
}

func layOut(layout *nn.Layout, s textnet.Sizes) (l layers) {
	vectorSize := 0
	for i, filters := range []int{(s.Hidden + 1) / 2, s.Hidden, s.Hidden} {
		l.convolutions[i] = layout.MeanConv(s.EmbeddingSize, filters, 3+2*i, s.MaxWords)
		vectorSize += filters
	}
	l.gru = layout.GRU(vectorSize, s.Hidden)
	for _, square := range []*nn.Linear{&l.document, &l.mark, &l.recall, &l.fromState, &l.fromDocument,
		&l.fromHistory} {
		*square = layout.Linear(2*s.Hidden, 2*s.Hidden)
	}
	l.second = layout.Linear(2*s.Hidden, s.Hidden)
	l.logit = layout.Linear(s.Hidden, 1)
	return l
}

// A workspace is an encoded document, and the walks through it.
type workspace struct {
	*textnet.Pass
	marks   nn.Node // a row a sentence
	context nn.Node // likewise: the first decision layer, but for the history's part

	decisions decisions // a row for each sentence and walk, sentence after sentence
	walks     [][]int   // the sentences that each walk took
	rewards   []float64
	forced    []int // the rows of decisions that the length settled
}

// sentences returns how many sentences the model read.
func (w *workspace) sentences() int { return w.marks.Rows }

// encode computes all that does not depend on the walk. The document must not be
// empty. The caller finishes the pass.
func (m *Model) encode(doc extractive.Document, learn bool) *workspace {
	l, p := &m.net.Layers, m.net.Start(doc, learn)
	var vectors []nn.Node
	for _, conv := range l.convolutions {
		vectors = append(vectors, p.Convolve(conv, &p.Words.Batch, p.Embedded))
	}
	states := p.Recur(l.gru, &p.Order, p.Join(vectors...))
	marks, context := p.Tanh(p.Linear(l.mark, states)), p.Linear(l.fromState, states)
	document := p.Tanh(p.Linear(l.document, p.Mean(&p.Order, states)))
	context = p.Spread(context, p.Linear(l.fromDocument, document), make([]int32, states.Rows))
	return &workspace{Pass: p, marks: marks, context: context}
}
