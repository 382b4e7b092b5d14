package rnes

import (
	"context"
	"fmt"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/train/nn"
)

// A walk is searched for as a sequence of these two tokens, one a sentence.
const (
	skip = iota
	take
)

const beamWidth = 10

// Affinities implements [extractive.Policy]. Each is the chance of taking the
// sentence, on the walk that always makes the likelier choice.
func (m *Model) Affinities(ctx context.Context, doc extractive.Document) ([]float32, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	affinities := make([]float32, len(doc.Sentences))
	if len(affinities) > 0 {
		w := m.encode(doc, false)
		defer m.net.Finish(w.Pass)
		m.walk(w, 1, func(_, _ int, chance float32) bool { return chance > 0.5 })
		copy(affinities, w.decisions.chance.Data)
	}
	return affinities, nil
}

// Select implements [extractive.Selector]. It returns the likeliest walk that a
// beam of width 10 finds among those that take n sentences, or all that the
// model reads if they are fewer. With n of 0 any walk may win, as in the paper,
// even one that takes nothing.
func (m *Model) Select(ctx context.Context, doc extractive.Document, n int) ([]int, error) {
	if n < 0 {
		return nil, fmt.Errorf("rnes: cannot select %d sentences", n)
	}
	if len(doc.Sentences) == 0 {
		return nil, nil
	}
	w := m.encode(doc, false)
	defer m.net.Finish(w.Pass)
	opts := beam.Options{Width: beamWidth, MaxLen: w.sentences()}
	if n > 0 {
		opts.Allow = takeExactly(min(n, w.sentences()), w.sentences())
	}
	result, err := beam.Search(ctx, m.scorer(w), nil, opts)
	if err != nil {
		return nil, fmt.Errorf("rnes: %w", err)
	}
	var taken []int
	for sentence, choice := range result.Hypotheses[0].Tokens {
		if choice == take {
			taken = append(taken, sentence)
		}
	}
	return taken, nil
}

// takeExactly allows the choices from which a walk can still end with n of the sentences.
func takeExactly(n, sentences int) func(beam.Row, []int) []int {
	return func(row beam.Row, allowed []int) []int {
		wanted := n
		for _, choice := range row.Tokens {
			if choice == take {
				wanted--
			}
		}
		if wanted < sentences-len(row.Tokens) {
			allowed = append(allowed, skip)
		}
		if wanted > 0 {
			allowed = append(allowed, take)
		}
		return allowed
	}
}

// scorer gives the logits of the next choice in an encoded document.
func (m *Model) scorer(w *workspace) beam.ScorerFunc {
	all := m.newDecisions(&w.Tape, beamWidth)
	logits := w.Zeros(beamWidth, 2)
	return func(_ context.Context, rows []beam.Row) ([]float32, error) {
		d := all.rows(0, len(rows))
		clear(d.history.Data)
		for i, row := range rows {
			for sentence, choice := range row.Tokens {
				if choice == take {
					nn.AddTo(d.history.Row(i), w.marks.Row(sentence))
				}
			}
		}
		m.decide(w, &d, len(rows[0].Tokens))
		for i, logit := range d.logit.Data {
			logits.Row(i)[take] = logit
		}
		return logits.Data[:2*len(rows)], nil
	}
}
