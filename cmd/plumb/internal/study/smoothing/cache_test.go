package smoothing

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plumb/plumb/beam"
)

// spelling is a Scorer of three tokens whose row spells out its prefix. It counts the rows that it scores.
type spelling struct {
	source int
	rows   int
}

func (s *spelling) Score(_ context.Context, rows []beam.Row) (reply []float32, _ error) {
	for _, row := range rows {
		number := 0
		for _, token := range row.Tokens {
			number = 1000*number + token
		}
		reply = append(reply, float32(s.source), float32(len(row.Tokens)), float32(number))
	}
	s.rows += len(rows)
	return reply, nil
}

func TestCacheRepliesAsItsScorer(t *testing.T) {
	const prefixes = 3 + 3*3
	for _, limit := range []int{0, 5, prefixes} {
		rng, cache := rand.New(rand.NewPCG(1, 2)), newRowCache(3)
		cache.limit = limit
		for source := range 2 {
			inner := &spelling{source: source}
			cache.reset(inner)
			for range 100 {
				rows := make([]beam.Row, 1+rng.IntN(4))
				for i := range rows {
					for range 1 + rng.IntN(2) {
						rows[i].Tokens = append(rows[i].Tokens, []int{0, 1, 128}[rng.IntN(3)])
					}
				}
				got, _ := cache.Score(t.Context(), rows)
				if want, _ := (&spelling{source: source}).Score(t.Context(), rows); !slices.Equal(got, want) {
					t.Fatalf("limit %d: %v gave %v, want %v", limit, rows, got, want)
				}
			}
			if len(cache.buffers) > limit || limit == prefixes && inner.rows > 2*prefixes {
				t.Errorf("limit %d: %d rows kept and %d computed", limit, len(cache.buffers), inner.rows)
			}
		}
	}
}
