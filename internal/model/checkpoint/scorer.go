package checkpoint

import (
	"context"
	"fmt"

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

type scorer struct {
	decoder *transformer.Decoder
	rows    []kvcache.Row
}

func (s *scorer) Score(ctx context.Context, rows []beam.Row) ([]float32, error) {
	s.rows = s.rows[:0]
	for _, row := range rows {
		s.rows = append(s.rows, kvcache.Row{Input: row.Input, Parent: row.Parent, Tokens: row.Tokens})
	}
	logits, err := s.decoder.Step(ctx, s.rows)
	if err != nil {
		return nil, err
	}
	return logits.Data, nil
}

// Need bounds the bytes that a Scorer holds for one input of so many tokens,
// with so many live rows that each reach so many tokens of output.
func (c *Checkpoint) Need(input, rows, output int) int64 { return c.network.Need(input, rows, output) }

// Named returns s with the name of a package before its errors.
func Named(name string, s beam.Scorer) beam.Scorer { return &named{name, s} }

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
