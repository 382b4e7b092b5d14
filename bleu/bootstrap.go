package bleu

import (
	"fmt"

	"github.com/plumb/plumb/internal/compute/bootstrap"
)

// Bootstrap holds the settings of a resampling. The zero value works, and equal
// settings give equal results.
type Bootstrap struct {
	Resamples  int     // from 2 to 1,000,000; 0 means 1000
	Confidence float64 // 0 means 0.95
	Seed       uint64
}

// An Interval is the percentile bootstrap interval of a corpus's score, Mid.
type Interval struct {
	Low  float64 `json:"low"`
	Mid  float64 `json:"mid"`
	High float64 `json:"high"`
}

// A Comparison is the result of a paired bootstrap test.
type Comparison struct {
	Difference float64 `json:"difference"` // the system's score less the baseline's
	Low        float64 `json:"low"`        // the lower bound of that difference
	High       float64 `json:"high"`       // and the upper
	P          float64 `json:"p"`          // its two-sided p-value, at least 1/(Resamples+1)
}

// Interval bounds the BLEU of the corpus that has the given segments.
func (s *Scorer) Interval(items []Stats, b Bootstrap) (Interval, error) {
	return s.metric().interval(items, b)
}

// Compare tests whether two systems differ in BLEU, given their Stats on the same
// segments in the same order. Both are resampled with the same draws, and P is the
// share of resamples whose difference strays from the observed one as far as 0 does.
func (s *Scorer) Compare(baseline, system []Stats, b Bootstrap) (Comparison, error) {
	return s.metric().compare(baseline, system, b)
}

// Interval bounds the chrF of the corpus that has the given segments.
func (c *ChrF) Interval(items []ChrFStats, b Bootstrap) (Interval, error) {
	return c.metric().interval(items, b)
}

// Compare is [Scorer.Compare] for chrF.
func (c *ChrF) Compare(baseline, system []ChrFStats, b Bootstrap) (Comparison, error) {
	return c.metric().compare(baseline, system, b)
}

// A metric is a score of summed counts, seen as a row of numbers.
type metric[S Stats | ChrFStats] struct {
	stats  *S
	counts []*int64 // the fields of stats that matter
	corpus func(S) float64
}

func (s *Scorer) metric() metric[Stats] {
	stats := new(Stats)
	counts := []*int64{&stats.ReferenceLength}
	for n := range s.opts.Order {
		counts = append(counts, &stats.Matches[n], &stats.Totals[n])
	}
	return metric[Stats]{stats, counts, func(total Stats) float64 { return s.Corpus(total).BLEU }}
}

func (c *ChrF) metric() metric[ChrFStats] {
	stats := new(ChrFStats)
	var counts []*int64
	for n := range c.orders() {
		counts = append(counts, &stats.Candidate[n], &stats.Reference[n], &stats.Matches[n])
	}
	return metric[ChrFStats]{stats, counts, c.Corpus}
}

func (m metric[S]) interval(items []S, b Bootstrap) (Interval, error) {
	o, err := bootstrap.Options(b).Resolve(len(items))
	if err != nil {
		return Interval{}, fmt.Errorf("bleu: %w", err)
	}
	score, resampled := m.resample(items, o, bootstrap.PCG)
	e := bootstrap.Summarize(score, resampled, o.Confidence)
	return Interval{Low: e.Low, Mid: e.Value, High: e.High}, nil
}

func (m metric[S]) compare(baseline, system []S, b Bootstrap) (Comparison, error) {
	o, err := bootstrap.Options(b).Resolve(len(baseline), len(system))
	if err != nil {
		return Comparison{}, fmt.Errorf("bleu: %w", err)
	}
	before, subtrahends := m.resample(baseline, o, bootstrap.PCG)
	after, differences := m.resample(system, o, bootstrap.PCG)
	for i, score := range subtrahends {
		differences[i] -= score
	}
	e := bootstrap.Summarize(after-before, differences, o.Confidence)
	return Comparison{Difference: e.Value, Low: e.Low, High: e.High, P: e.P}, nil
}

// resample returns the score of the items, and that of each resample of them.
func (m metric[S]) resample(items []S, o bootstrap.Options, sample bootstrap.Sampler) (score float64, resampled []float64) {
	width := len(m.counts)
	table, total := make([]float64, 0, len(items)*width), make([]float64, width)
	for _, *m.stats = range items {
		for i, count := range m.counts {
			table = append(table, float64(*count))
			total[i] += float64(*count)
		}
	}
	bootstrap.Sums(table, width, o, sample, func(sums []float64) {
		resampled = append(resampled, m.score(sums))
	})
	return m.score(total), resampled
}

func (m metric[S]) score(sums []float64) float64 {
	for i, count := range m.counts {
		*count = int64(sums[i])
	}
	return m.corpus(*m.stats)
}
