package seq2seq

import (
	"context"
	"fmt"
	"math"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/transformer"
)

// Scorer returns a Scorer that continues targets for the encoded sources; a
// row's Input picks one. Every row must start with [Model.Prompt]. A source that
// is empty, longer than [Model.MaxSourceLen] or outside the vocabulary is an error.
//
// The call is cheap, as the encoder runs within the first Score. The Scorer
// caches prefixes, so rows may come in any order and with any lengths, and it
// may serve one search after another without encoding again.
func (m *Model) Scorer(sources ...[]int) (beam.Scorer, error) {
	decoder, err := m.network.NewDecoder(sources)
	if err != nil {
		return nil, fmt.Errorf("seq2seq: %w", err)
	}
	return &scorer{decoder: decoder, impossible: m.generation.impossible}, nil
}

type scorer struct {
	decoder    *transformer.Decoder
	impossible []int
	rows       []transformer.Row
}

func (s *scorer) Score(ctx context.Context, rows []beam.Row) ([]float32, error) {
	s.rows = s.rows[:0]
	for _, row := range rows {
		s.rows = append(s.rows, transformer.Row{Input: row.Input, Parent: row.Parent, Tokens: row.Tokens})
	}
	logits, err := s.decoder.Step(ctx, s.rows)
	if err != nil {
		return nil, fmt.Errorf("seq2seq: %w", err)
	}
	for i := range logits.Rows {
		for _, token := range s.impossible {
			logits.Row(i)[token] = float32(math.Inf(-1))
		}
	}
	return logits.Data, nil
}
