package checkpoint

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/kvcache"
	"github.com/plumb/plumb/internal/model/transformer"
)

// Scorer returns a Scorer that continues rows for the encoded sources, of which a decoder-only model takes none.
func (c *Checkpoint) Scorer(sources ...[]int) (beam.Scorer, error) {
	decoder, err := c.network.NewDecoder(sources)
	if err != nil {
		return nil, err
	}
	return &scorer{decoder: decoder}, nil
}

// A scorer is a [beam.Lookahead] over a Decoder.
type scorer struct {
	decoder *transformer.Decoder
	rows    []kvcache.Row

	hypotheses int64 // in its last call
	passed     int64 // hypothesesScored before that call
}

// cheapRows is how many rows of a memory-bound pass cost little more than one.
const cheapRows = 8

// hypothesesScored counts the rows of all scorers, but for the guessed ones. How much it
// grows during one scorer's step shows how many others share its passes or its cores.
var hypothesesScored atomic.Int64

func (s *scorer) Score(ctx context.Context, rows []beam.Row) ([]float32, error) {
	s.rows = s.rows[:0]
	s.hypotheses = int64(len(rows))
	for i, row := range rows {
		own := kvcache.Row{Input: row.Input, Parent: row.Parent, Tokens: row.Tokens}
		// To the cache a Parent of -1 means a search that backtracks, for which it keeps old
		// prefixes. These rows need none kept. Any other Parent will do, as the cache checks it.
		switch {
		case i > 0 && isGuess(row, rows[i-1]):
			own.Parent = s.rows[i-1].Parent
			s.hypotheses--
		case len(row.Output()) == 0: // a search starts, or a wide beam starts again
			own.Parent = 0
		}
		s.rows = append(s.rows, own)
	}
	s.passed = hypothesesScored.Add(s.hypotheses) - s.hypotheses
	logits, err := s.decoder.Step(ctx, s.rows)
	if err != nil {
		return nil, err
	}
	return logits.Data, nil
}

// isGuess reports whether a row extends the one before it.
func isGuess(row, before beam.Row) bool {
	return row.Parent < 0 && row.Input == before.Input && len(row.Tokens) == len(before.Tokens)+1 &&
		slices.Equal(row.Tokens[:len(before.Tokens)], before.Tokens)
}

// CheapRows returns this scorer's share of a pass's cheap rows.
func (s *scorer) CheapRows() int {
	if !s.decoder.MemoryBound() || s.hypotheses == 0 {
		return 0
	}
	return int(cheapRows * s.hypotheses / (hypothesesScored.Load() - s.passed))
}

func (s *scorer) Source(input int) []int { return s.decoder.Source(input) }

// Need bounds the bytes that a Scorer holds for one input of so many tokens,
// with so many live rows that each reach so many tokens of output.
func (c *Checkpoint) Need(input, rows, output int) int64 { return c.network.Need(input, rows, output) }

// Named returns s with the name of a package before its errors.
// It is a [beam.Lookahead] if s is.
func Named(name string, s beam.Scorer) beam.Scorer {
	n := &named{name, s}
	if l, ok := s.(beam.Lookahead); ok {
		return namedLookahead{l, n}
	}
	return n
}

type namedLookahead struct {
	beam.Lookahead
	named *named
}

func (l namedLookahead) Score(ctx context.Context, rows []beam.Row) ([]float32, error) {
	return l.named.Score(ctx, rows)
}

type named struct {
	name   string
	scorer beam.Scorer
}

func (n *named) Score(ctx context.Context, rows []beam.Row) ([]float32, error) {
	logits, err := n.scorer.Score(ctx, rows)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", n.name, err)
	}
	return logits, nil
}
