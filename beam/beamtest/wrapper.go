package beamtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/compute/logits"
)

const (
	listed    = 6 // tokens in a partial row
	leastSize = 16
	mostSize  = 1 << 20
)

// TestWrapper checks a Scorer that wraps another, around a made-up model with a
// vocabulary of the given size that lists only its likeliest tokens. The wrapper must
//
//   - pass on its context, which says that rows are partial and how much is needed;
//   - pass on the search's rows or copies of them, which hold the constraints, in their order;
//   - leave the reply that it is given alone; and
//   - neither normalise nor shift a row, whose values are true log-probabilities.
//
// The listed tokens then have the log-probabilities that they have in whole rows,
// within Options.Tolerance. TestWrapper returns the first fault that it finds.
func TestWrapper(ctx context.Context, wrap func(beam.Scorer) beam.Scorer, vocab int, opts Options) error {
	switch {
	case vocab < leastSize || vocab > mostSize:
		return fmt.Errorf("beamtest: the vocabulary is %d, want %d to %d", vocab, leastSize, mostSize)
	case !(opts.Tolerance >= 0):
		return fmt.Errorf("beamtest: Tolerance is %v, want at least 0", opts.Tolerance)
	}
	if err := testWrapper(ctx, wrap, vocab, opts); err != nil {
		return fmt.Errorf("beamtest: %w", err)
	}
	return nil
}

func testWrapper(ctx context.Context, wrap func(beam.Scorer) beam.Scorer, vocab int, opts Options) error {
	inner := &watched{Scorer: madeUp(vocab, listed), banned: vocab - 1}
	outer, declared := wrap(inner), false
	observed := beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
		reply, err := scoreWithoutPanic(ctx, outer, rows)
		declared = declared || logits.Caller(ctx).Partial()
		return reply, cmp.Or(err, inner.checkReply())
	})
	search := beam.Options{Width: 3, NBest: 3, MaxLen: 3, EOS: opts.EOS, Banned: [][]int{{inner.banned}}}
	result, err := beam.Search(ctx, observed, []int{1}, search)
	if err != nil {
		return err
	}
	if !declared {
		return errors.New("the search did not learn that the rows are partial: the wrapper must pass on its context")
	}
	for _, h := range result.Hypotheses {
		whole, err := beam.Score(ctx, wrap(madeUp(vocab, vocab)), []int{1}, h.Tokens, search)
		if err != nil {
			return fmt.Errorf("around whole rows: %w", err)
		}
		for i, want := range whole.TokenLogProbs {
			if got := h.TokenLogProbs[i]; !(math.Abs(got-want) <= cmp.Or(opts.Tolerance, 1e-3)+result.ErrorBound) {
				return fmt.Errorf("after %v, token %d has the log-probability %.4f in a partial row, "+
					"but %.4f in a whole one: the wrapper must not normalise, shift or reorder rows",
					h.Tokens[:i], h.Tokens[i], got, want)
			}
		}
	}
	return nil
}

// madeUp returns a model that lists n tokens. How much the likeliest few leave to the rest depends on the last token.
func madeUp(vocab, n int) beam.Scorer {
	return beam.Partial(vocab, func(_ context.Context, rows []beam.Row, _ []beam.Need) ([][]beam.Choice, error) {
		lists := make([][]beam.Choice, len(rows))
		for i, row := range rows {
			last := 0
			if len(row.Tokens) > 0 {
				last = max(0, row.Tokens[len(row.Tokens)-1])
			}
			rest := 0.1 + 0.04*float64(last%7)
			for rank := range n {
				p := rest / float64(vocab-listed)
				if rank < listed {
					p = (1 - rest) * float64(2*listed-rank) / (listed * (3*listed + 1) / 2)
				}
				token := (last + 1 + rank) % vocab
				lists[i] = append(lists[i], beam.Choice{Token: token, LogProb: float32(math.Log(p))})
			}
		}
		return lists, nil
	})
}

// A watched Scorer checks what a wrapper gives it, and what becomes of its reply.
type watched struct {
	beam.Scorer
	banned      int
	reply, kept []float32
}

func (w *watched) Score(ctx context.Context, rows []beam.Row) (_ []float32, err error) {
	if slices.ContainsFunc(rows, func(r beam.Row) bool { return r.Allows(w.banned) }) {
		return nil, errors.New("a row has lost the search's constraints: " +
			"the wrapper must pass on the rows or copies, and not build them anew")
	}
	w.reply, err = w.Scorer.Score(ctx, rows)
	w.kept = append(w.kept[:0], w.reply...)
	return w.reply, err
}

func (w *watched) checkReply() error {
	if !slices.Equal(w.reply, w.kept) {
		return errors.New("the wrapper wrote to the reply of the Scorer inside it")
	}
	return nil
}
