package smoothing

import (
	"context"
	"fmt"
	"math"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/compute/logits"
	"github.com/plumb/plumb/internal/compute/vec"
)

// Smooth turns the true distribution p, in place, into the one that a model
// trained to the optimum of the smoothed loss predicts (Eq. 2).
func (s Scheme) Smooth(p []float32) error {
	if err := s.check(len(p)); err != nil {
		return err
	}
	vec.Affine(p, p, float32(s.kept(len(p))), float32(s.Floor(len(p))))
	return nil
}

// Invert undoes Smooth in place (Eq. 3). A probability within rounding of the
// floor becomes 0. One below it has no inverse: that is an error, and p is unchanged.
func (s Scheme) Invert(p []float32) error {
	if err := s.check(len(p)); err != nil {
		return err
	}
	// A probability that was kept as a float32 logarithm is no more exact than this.
	const rounding = 1e-5
	floor, kept := s.Floor(len(p)), s.kept(len(p))
	for token, v := range p {
		if !(float64(v) >= floor*(1-rounding) && v <= 1+rounding) {
			return fmt.Errorf("smoothing: token %d has the probability %v, want the floor of %.6g to 1",
				token, v, floor)
		}
	}
	for i, v := range p {
		p[i] = 0
		if left := float64(v) - floor; left > floor*rounding {
			p[i] = float32(left / kept)
		}
	}
	return nil
}

// Wrap returns the ideally smoothed form of a Scorer: its rows after Smooth, as
// log-probabilities. A row of nothing but -Inf stays a dead end, and a partial
// row stays partial. A bad Alpha is reported on first use.
func (s Scheme) Wrap(scorer beam.Scorer) beam.Scorer {
	var rewriter logits.Rewriter
	return beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
		reply, err := scorer.Score(rewriter.Open(ctx), rows)
		if err != nil {
			return nil, err
		}
		return rewriter.Rewrite(ctx, reply, len(rows), func(_ int, dst []float32, row *logits.Row) error {
			if s.Alpha == 0 {
				row.LogProbs(dst)
				return nil
			}
			row.Probs(dst)
			row.Spread(dst)
			if err := s.Smooth(dst); err != nil {
				return err
			}
			row.Gather(dst)
			vec.LogProbs(dst, dst, 0)
			return nil
		})
	})
}

// Bounds returns the least and the greatest probability that an ideally smoothed
// model gives a token. Both are NaN if the scheme or the vocabulary is invalid.
func (s Scheme) Bounds(vocab int) (low, high float64) {
	if s.check(vocab) != nil {
		return math.NaN(), math.NaN()
	}
	return s.Floor(vocab), s.Floor(vocab) + s.kept(vocab)
}

// Penalty returns what smoothing adds to the log-probability of each token that
// is well above the floor: ln(1-Alpha), or nearly that with WrongOnly. It is NaN
// if the scheme or the vocabulary is invalid.
func (s Scheme) Penalty(vocab int) float64 {
	low, high := s.Bounds(vocab)
	return math.Log(high - low)
}

// MaxLength returns the paper's T_max, ln(alpha/V) / ln(1 - alpha + alpha/V).
// Under an ideally smoothed model, an output of more tokens than this is less
// likely than the empty one, whatever the input.
//
// It is +Inf for alpha 0, and NaN unless alpha is in [0, 1) and vocab at least 2.
func MaxLength(alpha float64, vocab int) float64 {
	low, _ := Scheme{Alpha: alpha}.Bounds(vocab)
	if low == 0 {
		return math.Inf(1)
	}
	return math.Log(low) / math.Log1p(low-alpha)
}
