package debias

import (
	"context"
	"errors"
	"fmt"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/compute/logits"
)

// A rowRectifier writes the rectified log-probabilities of one row to dst. It is given
// what a logits.Rewriter gives, and returns ErrNoMass to leave the row as it was.
type rowRectifier func(search logits.Search[beam.Row], from beam.Row, dst []float32, row *logits.Row) error

// A wrapper is a Scorer that writes out the rectified rows of another.
type wrapper struct {
	inner    beam.Scorer
	reach    logits.Cut // tells partial rows how many tokens to list
	rectify  rowRectifier
	rewriter logits.Rewriter
}

func wrap(s beam.Scorer, reach logits.Cut, rectify rowRectifier) *wrapper {
	return &wrapper{inner: s, reach: reach, rectify: rectify}
}

func (w *wrapper) Score(ctx context.Context, rows []beam.Row) ([]float32, error) {
	innerCtx := w.rewriter.Open(ctx)
	w.rewriter.Cut = w.reach
	reply, err := w.inner.Score(innerCtx, rows)
	if err != nil {
		return nil, err
	}
	search := logits.SearchOf[beam.Row](ctx)
	reply, err = w.rewriter.Rewrite(ctx, reply, len(rows), func(i int, dst []float32, row *logits.Row) error {
		err := w.rectify(search, rows[i], dst, row)
		if errors.Is(err, ErrNoMass) {
			row.Unrectify()
			row.LogProbs(dst)
			search.Unrectified(rows[i])
			return nil
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("debias: %w", err)
	}
	return reply, nil
}

// CheapRows is that of the inner Scorer if it is a [beam.Lookahead], and otherwise 0.
func (w *wrapper) CheapRows() int {
	if l, ok := w.inner.(beam.Lookahead); ok {
		return l.CheapRows()
	}
	return 0
}

// Source is that of the inner Scorer if it is a [beam.Lookahead], and otherwise nil.
func (w *wrapper) Source(input int) []int {
	if l, ok := w.inner.(beam.Lookahead); ok {
		return l.Source(input)
	}
	return nil
}
