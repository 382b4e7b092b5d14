package beam

import (
	"context"

	"github.com/plumb/plumb/internal/compute/logits"
)

// Adjust returns a Scorer that lets change rewrite each row of s: the hook for
// what Options do not offer. Change receives a copy of the row as
// log-probabilities, valid during the call, and is not called for a dead end.
// A search normalises the row again unless Options.Raw is set. In a partial row
// the unlisted tokens are -Inf, and keep their share of the probability.
func Adjust(s Scorer, change func(r Row, logProbs []float32) error) Scorer {
	var rewriter logits.Rewriter
	return ScorerFunc(func(ctx context.Context, rows []Row) ([]float32, error) {
		reply, err := s.Score(rewriter.Open(ctx), rows)
		if err != nil {
			return nil, err
		}
		return rewriter.Rewrite(ctx, reply, len(rows), func(i int, dst []float32, row *logits.Row) error {
			row.LogProbs(dst)
			return change(rows[i], dst)
		})
	})
}
