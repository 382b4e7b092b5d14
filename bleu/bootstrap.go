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

// A metric lets BLEU and chrF share the resampling, which works on rows of numbers.
type metric[S Stats | ChrFStats] struct {
	appendRow func(table []float64, stats S) []float64 // appends the counts of a segment
	score     func(sums []float64) float64             // scores a corpus from the sum of its rows
}

// metric has rows of the reference's length, and then the matches and the total of each order.
func (s *Scorer) metric() metric[Stats] {
	return metric[Stats]{
		appendRow: func(table []float64, stats Stats) []float64 {
			table = append(table, float64(stats.ReferenceLength))
			for n := range s.opts.Order {
				table = append(table, float64(stats.Matches[n]), float64(stats.Totals[n]))
			}
			return table
		},
		score: func(sums []float64) float64 {
			total := Stats{ReferenceLength: int64(sums[0])}
			for n := range s.opts.Order {
				total.Matches[n] = int64(sums[1+2*n])
				total.Totals[n] = int64(sums[2+2*n])
			}
			return s.Corpus(total).BLEU
		},
	}
}

// metric has rows of three counts for each order.
func (c *ChrF) metric() metric[ChrFStats] {
	return metric[ChrFStats]{
		appendRow: func(table []float64, stats ChrFStats) []float64 {
			for n := range c.orders() {
				table = append(table,
					float64(stats.Candidate[n]), float64(stats.Reference[n]), float64(stats.Matches[n]))
			}
			return table
		},
		score: func(sums []float64) float64 {
			var total ChrFStats
			for n := range c.orders() {
				total.Candidate[n] = int64(sums[3*n])
				total.Reference[n] = int64(sums[3*n+1])
				total.Matches[n] = int64(sums[3*n+2])
			}
			return c.Corpus(total)
		},
	}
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
	before, baselineScores := m.resample(baseline, o, bootstrap.PCG)
	after, systemScores := m.resample(system, o, bootstrap.PCG)
	differences := make([]float64, o.Resamples)
	for i := range differences {
		differences[i] = systemScores[i] - baselineScores[i]
	}
	e := bootstrap.Summarize(after-before, differences, o.Confidence)
	return Comparison{Difference: e.Value, Low: e.Low, High: e.High, P: e.P}, nil
}

// resample returns the score of the items, of which there is at least one, and that of each resample of them.
func (m metric[S]) resample(items []S, o bootstrap.Options, sample bootstrap.Sampler) (float64, []float64) {
	width := len(m.appendRow(nil, items[0]))
	table := make([]float64, 0, len(items)*width)
	for _, item := range items {
		table = m.appendRow(table, item)
	}
	total := make([]float64, width)
	for i, count := range table {
		total[i%width] += count
	}
	var resampled []float64
	bootstrap.Sums(table, width, o, sample, func(sums []float64) {
		resampled = append(resampled, m.score(sums))
	})
	return m.score(total), resampled
}
