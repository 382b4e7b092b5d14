package rnes

import (
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn"
)

// decisions are the layers from a history to the choice of a sentence, a row a choice.
type decisions struct {
	history                 vec.Matrix // the sum of the marks of the sentences taken so far
	recalled, first, second vec.Matrix
	logit, chance           vec.Matrix // of taking the sentence
}

func (m *Model) newDecisions(p *nn.Tape, rows int) decisions {
	hidden := m.net.Hidden
	return decisions{
		history: p.Zeros(rows, 2*hidden), recalled: p.Matrix(rows, 2*hidden),
		first: p.Matrix(rows, 2*hidden), second: p.Matrix(rows, hidden),
		logit: p.Matrix(rows, 1), chance: p.Matrix(rows, 1),
	}
}

func (d *decisions) rows(from, count int) decisions {
	cut := func(m vec.Matrix) vec.Matrix {
		return vec.Dense(count, m.Cols, m.Data[from*m.Cols:(from+count)*m.Cols])
	}
	return decisions{cut(d.history), cut(d.recalled), cut(d.first), cut(d.second), cut(d.logit), cut(d.chance)}
}

// decide fills in d, from its histories, for one sentence.
func (m *Model) decide(w *workspace, d *decisions, sentence int) {
	l, p := &m.net.Layers, &w.Tape
	l.recall.Forward(p, d.recalled, d.history)
	vec.Tanh(d.recalled.Data, d.recalled.Data)
	l.fromHistory.Forward(p, d.first, d.recalled)
	for i := range d.first.Rows {
		nn.AddTo(d.first.Row(i), w.context.Row(sentence))
	}
	vec.ReLU(d.first.Data, d.first.Data)
	l.second.Forward(p, d.second, d.first)
	vec.ReLU(d.second.Data, d.second.Data)
	l.logit.Forward(p, d.logit, d.second)
	vec.Sigmoid(d.chance.Data, d.logit.Data)
}

// walk goes through an encoded document count times at once, asking take at each choice.
func (m *Model) walk(w *workspace, count int, take func(walk, sentence int, chance float32) bool) {
	w.decisions = m.newDecisions(&w.Tape, w.sentences()*count)
	w.walks = make([][]int, count)
	history := w.Zeros(count, w.marks.Cols)
	for sentence := range w.sentences() {
		d := w.decisions.rows(sentence*count, count)
		copy(d.history.Data, history.Data)
		m.decide(w, &d, sentence)
		for i, chance := range d.chance.Data {
			if take(i, sentence, chance) {
				w.walks[i] = append(w.walks[i], sentence)
				nn.AddTo(history.Row(i), w.marks.Row(sentence))
			}
		}
	}
}

// backward adds the gradient of -Σ weights[row]·ln P(that row's choice) to that of the layers.
// The choices are not on the tape: they are made a sentence at a time, and go back all at once.
func (m *Model) backward(w *workspace, weights []float32) {
	l, p, d := &m.net.Layers, &w.Tape, &w.decisions
	count := len(w.walks)
	dLogit := p.ZerosLike(d.logit)
	for row, chance := range d.chance.Data {
		if slices.Contains(w.walks[row%count], row/count) {
			chance--
		}
		dLogit.Data[row] = weights[row] * chance
	}
	dSecond, dFirst, dRecalled, dHistory := p.ZerosLike(d.second), p.ZerosLike(d.first), p.ZerosLike(d.recalled), p.ZerosLike(d.history)
	l.logit.Backward(p, dSecond, dLogit, d.second)
	vec.ReLUGrad(dSecond.Data, dSecond.Data, d.second.Data)
	l.second.Backward(p, dFirst, dSecond, d.first)
	vec.ReLUGrad(dFirst.Data, dFirst.Data, d.first.Data)
	l.fromHistory.Backward(p, dRecalled, dFirst, d.recalled)
	vec.TanhGrad(dRecalled.Data, dRecalled.Data, d.recalled.Data)
	l.recall.Backward(p, dHistory, dRecalled, d.history)

	later := p.Zeros(count, dHistory.Cols) // dHistory, summed over each walk's later choices
	for sentence := w.sentences() - 1; sentence >= 0; sentence-- {
		for i, taken := range w.walks {
			if slices.Contains(taken, sentence) {
				nn.AddTo(w.marks.Grad.Row(sentence), later.Row(i))
			}
			nn.AddTo(later.Row(i), dHistory.Row(sentence*count+i))
			nn.AddTo(w.context.Grad.Row(sentence), dFirst.Row(sentence*count+i))
		}
	}
	p.Backward()
}
