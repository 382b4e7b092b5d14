package logits

import (
	"context"
	"fmt"

	"github.com/plumb/plumb/internal/compute/scratch"
)

// Vocab returns the length of a row in a Scorer's reply to some rows. If the
// size of the vocabulary is known, the reply must fit it; otherwise known is 0.
func Vocab(reply []float32, rows, known int) (int, error) {
	switch {
	case known > 0 && len(reply) != rows*known:
		return 0, fmt.Errorf("the Scorer returned %d values for %d rows, want %d for each row", len(reply), rows, known)
	case len(reply) == 0 || len(reply)%rows != 0:
		return 0, fmt.Errorf("the Scorer returned %d values for %d rows, want one value for each token in each row",
			len(reply), rows)
	}
	return len(reply) / rows, nil
}

// A Rewriter holds the storage of a Scorer that wraps another, and calls it in the context from Open.
type Rewriter struct {
	Call
	out   []float32
	tails []Tail
	row   Row
}

// A RewriteFunc sets dst to the log-probabilities that replace row i.
type RewriteFunc func(i int, dst []float32, row *Row) error

// Rewrite returns a new reply, valid until the next call. It normalises each
// row of the given one and has rewrite fill in dst, which holds the weights
// from [Row.Normalize]. A row of nothing but -Inf is copied instead. If the rows
// are partial, it tells the caller in ctx.
func (w *Rewriter) Rewrite(ctx context.Context, reply []float32, rows int, rewrite RewriteFunc) ([]float32, error) {
	if rows == 0 {
		return nil, nil
	}
	vocab, err := Vocab(reply, rows, 0)
	if err != nil {
		return nil, err
	}
	w.out = scratch.Sized(w.out, len(reply))
	w.tails = scratch.Sized(w.tails, rows)
	for i := range rows {
		values, dst := reply[i*vocab:][:vocab], w.out[i*vocab:][:vocab:vocab]
		if err := w.row.Normalize(values, dst); err != nil {
			return nil, fmt.Errorf("row %d: %w", i, err)
		}
		w.row.Include(w.Tail(i, rows, values))
		if w.row.Dead() {
			copy(dst, values)
		} else if err := rewrite(i, dst, &w.row); err != nil {
			return nil, fmt.Errorf("row %d: %w", i, err)
		}
		w.tails[i] = w.row.Tail()
	}
	if w.Partial() {
		Caller(ctx).Declare(w.tails)
	}
	return w.out, nil
}
