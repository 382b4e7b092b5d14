package rnes

import (
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/textnet"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn"
)

type layers struct {
	convolutions [3]nn.MeanConv
	filters      [4]int // where each convolution's outputs start in a sentence's vector, then its size
	gru          *nn.Recurrent
	document     nn.Linear // from the mean state
	mark         nn.Linear // from a state to what taking its sentence adds to the history
	recall       nn.Linear // from the history to what a decision reads of it

	// The first decision layer reads a state, the document and the recalled
	// history. It is kept in three parts, as only the last depends on the walk.
	fromState, fromDocument, fromHistory nn.Linear
	second, logit                        nn.Linear // one logit stands for the paper's softmax over two
}

// layOut places the layers among the weights. Its order is part of the file format.
func (l *layers) layOut(s textnet.Sizes) *nn.Layout {
	layout := new(nn.Layout)
	for i, filters := range []int{(s.Hidden + 1) / 2, s.Hidden, s.Hidden} {
		l.convolutions[i] = layout.MeanConv(s.EmbeddingSize, filters, 3+2*i, s.MaxWords)
		l.filters[i+1] = l.filters[i] + filters
	}
	l.gru = layout.GRU(l.filters[3], s.Hidden)
	for _, square := range []*nn.Linear{&l.document, &l.mark, &l.recall, &l.fromState, &l.fromDocument, &l.fromHistory} {
		*square = layout.Linear(2*s.Hidden, 2*s.Hidden)
	}
	l.second = layout.Linear(2*s.Hidden, s.Hidden)
	l.logit = layout.Linear(s.Hidden, 1)
	return layout
}

// A workspace holds what the way forward leaves for the way back.
type workspace struct {
	textnet.Workspace
	embedded       vec.Matrix
	windows        [3]vec.Matrix
	gru            nn.Trace
	mean, document vec.Matrix // one row
	states         vec.Matrix // a row a sentence, as are the next two
	marks          vec.Matrix
	context        vec.Matrix // the first decision layer, but for the history's part

	decisions decisions // a row for each sentence and walk, sentence after sentence
	walks     [][]int   // the sentences that each walk took
	rewards   []float64
	forced    []int // the rows of decisions that the length settled
}

// sentences returns how many sentences the model read.
func (w *workspace) sentences() int { return w.states.Rows }

// encode computes all that does not depend on the walk. The document must not be empty.
func (m *Model) encode(w *workspace, doc extractive.Document) {
	l, p := &m.layers, &w.Pass
	w.embedded = m.net.Embed(&w.Workspace, doc)
	vectors := p.Matrix(w.Words.Batch.Len(), l.filters[3])
	for i, conv := range l.convolutions {
		w.windows[i] = conv.Forward(p, vectors.ColRange(l.filters[i], l.filters[i+1]), w.embedded, &w.Words.Batch)
	}
	w.states = l.gru.Forward(p, &w.gru, vectors, &w.Order)
	w.mean = w.Order.Mean(p, w.states)
	w.document = l.document.Forward(p, w.mean)
	vec.Tanh(w.document.Data, w.document.Data)
	w.marks = l.mark.Forward(p, w.states)
	vec.Tanh(w.marks.Data, w.marks.Data)
	w.context = l.fromState.Forward(p, w.states)
	shared := l.fromDocument.Forward(p, w.document)
	for i := range w.sentences() {
		nn.AddTo(w.context.Row(i), shared.Data)
	}
}

// encodeBackward adds to the gradient of the weights, given those of w.context and w.marks.
func (m *Model) encodeBackward(w *workspace, dContext, dMarks vec.Matrix) {
	l, p := &m.layers, &w.Pass
	dShared, dDocument, dMean := p.ZerosLike(w.document), p.ZerosLike(w.document), p.ZerosLike(w.mean)
	for i := range w.sentences() {
		nn.AddTo(dShared.Data, dContext.Row(i))
	}
	l.fromDocument.Backward(p, dDocument, dShared, w.document)
	vec.TanhGrad(dDocument.Data, dDocument.Data, w.document.Data)
	l.document.Backward(p, dMean, dDocument, w.mean)
	dStates := w.Order.MeanBackward(p, dMean)
	l.fromState.Backward(p, dStates, dContext, w.states)
	vec.TanhGrad(dMarks.Data, dMarks.Data, w.marks.Data)
	l.mark.Backward(p, dStates, dMarks, w.states)
	dVectors, dEmbedded := l.gru.Backward(p, &w.gru, dStates), p.ZerosLike(w.embedded)
	for i, conv := range l.convolutions {
		conv.Backward(p, dEmbedded, dVectors.ColRange(l.filters[i], l.filters[i+1]), w.windows[i], &w.Words.Batch)
	}
	m.net.EmbedBackward(&w.Workspace, dEmbedded)
}
