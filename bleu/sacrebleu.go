package bleu

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/plumb/plumb/internal/compute/bootstrap"
)

// A PairedBS is what SacreBLEU's --paired-bs prints for a system.
type PairedBS struct {
	Mean float64 `json:"mean"`        // of the system's resampled scores
	CI   float64 `json:"ci"`          // half the width of their middle 95%
	P    float64 `json:"p,omitempty"` // against the baseline; at least 1/(Resamples+1)
}

// PairedBS runs SacreBLEU's paired bootstrap test with its own draws, so that a
// published figure can be checked. A Seed of 0 means its default, 12345, and the
// Confidence can only be 0.95.
//
// P is the share of resamples whose absolute difference, less the mean of those,
// exceeds the observed one. That understates it where the systems are close: a
// system against itself gets the least P. For new results, use [Scorer.Compare].
func (s *Scorer) PairedBS(baseline, system []Stats, b Bootstrap) (PairedBS, error) {
	return s.metric().pairedBS(baseline, system, b)
}

// PairedBS is [Scorer.PairedBS] for chrF.
func (c *ChrF) PairedBS(baseline, system []ChrFStats, b Bootstrap) (PairedBS, error) {
	return c.metric().pairedBS(baseline, system, b)
}

func (m metric[S]) pairedBS(baseline, system []S, b Bootstrap) (PairedBS, error) {
	b.Seed = cmp.Or(b.Seed, bootstrap.SacreBLEUSeed)
	o, err := bootstrap.Options(b).Resolve(len(baseline), len(system))
	if err != nil {
		return PairedBS{}, fmt.Errorf("bleu: %w", err)
	}
	if o.Confidence != 0.95 {
		return PairedBS{}, fmt.Errorf("bleu: confidence %v: SacreBLEU's test has only 0.95", o.Confidence)
	}
	before, baselineScores := m.resample(baseline, o, bootstrap.NumPy())
	after, scores := m.resample(system, o, bootstrap.NumPy())
	gaps := make([]float64, len(scores))
	for i, score := range scores {
		gaps[i] = math.Abs(score - baselineScores[i])
	}
	meanGap := mean(gaps)
	beyond := 1 // the observed difference counts as one
	for _, gap := range gaps {
		if gap-meanGap > math.Abs(after-before) {
			beyond++
		}
	}
	slices.Sort(scores)
	tail := len(scores) / 40 // 2.5% on each side
	return PairedBS{
		Mean: mean(scores),
		CI:   (scores[len(scores)-1-tail] - scores[tail]) / 2,
		P:    float64(beyond) / float64(len(gaps)+1),
	}, nil
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
