package rouge

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb/internal/compute/bootstrap"
)

// Bootstrap holds the settings of a resampling. The zero value works, and equal
// settings give equal results.
type Bootstrap struct {
	Resamples  int     // from 2 to 1,000,000; 0 means 1000
	Confidence float64 // 0 means 0.95
	Seed       uint64  // under Perl, 0 gives ROUGE-1.5.5's own draws
}

// An Interval bounds the mean scores of a corpus.
//
// Mid is the figure that the profile's tool reports: under Perl the mean of the
// resampled means, under Google their median, and under Unicode the plain mean.
type Interval struct {
	Low  Scores `json:"low"`
	Mid  Scores `json:"mid"`
	High Scores `json:"high"`
}

// Interval returns the percentile bootstrap interval of the mean of items.
//
// Under Perl it is what ROUGE-1.5.5 prints when the items are numbered from 1.
// Otherwise it agrees with rouge-score's within the noise of resampling.
func (s *Scorer) Interval(items []Scores, b Bootstrap) (Interval, error) {
	o, err := bootstrap.Options(b).Resolve(len(items))
	if err != nil {
		return Interval{}, fmt.Errorf("rouge: %w", err)
	}
	var result Interval
	low := s.columns(&result.Low)
	mid := s.columns(&result.Mid)
	high := s.columns(&result.High)
	width := len(mid)
	if s.opts.Profile == Perl {
		table := s.table(inPerlOrder(items))
		for i, means := range bootstrap.Means(table, width, o, bootstrap.Drand48) {
			*low[i], *mid[i], *high[i] = perlInterval(means, o.Confidence)
		}
		return result, nil
	}
	table := s.table(items)
	for i, means := range bootstrap.Means(table, width, o, bootstrap.PCG) {
		e := bootstrap.Summarize(columnMean(table, width, i), means, o.Confidence)
		*low[i] = e.Low
		*mid[i] = e.Value
		*high[i] = e.High
		if s.opts.Profile == Google {
			*mid[i] = bootstrap.Quantile(means, 0.5)
		}
	}
	return result, nil
}

// A Comparison is the result of a paired bootstrap test, for each figure of Scores.
type Comparison struct {
	Difference Scores `json:"difference"` // the system's mean less the baseline's
	Low        Scores `json:"low"`        // the lower bound of that difference
	High       Scores `json:"high"`       // and the upper
	P          Scores `json:"p"`          // its two-sided p-value, at least 1/(Resamples+1)
}

// Compare tests whether two systems differ, given their Scores on the same items
// in the same order. Both are resampled with the same draws, and P is the share of
// resamples whose difference strays from the observed one as far as 0 does.
func (s *Scorer) Compare(baseline, system []Scores, b Bootstrap) (Comparison, error) {
	o, err := bootstrap.Options(b).Resolve(len(baseline), len(system))
	if err != nil {
		return Comparison{}, fmt.Errorf("rouge: %w", err)
	}
	table := s.table(system)
	for i, value := range s.table(baseline) {
		table[i] -= value
	}
	var c Comparison
	difference := s.columns(&c.Difference)
	low := s.columns(&c.Low)
	high := s.columns(&c.High)
	p := s.columns(&c.P)
	width := len(p)
	for i, means := range bootstrap.Means(table, width, o, bootstrap.PCG) {
		e := bootstrap.Summarize(columnMean(table, width, i), means, o.Confidence)
		*difference[i] = e.Value
		*low[i] = e.Low
		*high[i] = e.High
		*p[i] = e.P
	}
	return c, nil
}

// columns returns pointers to the figures of scores that s computes, in the order of a table's columns.
func (s *Scorer) columns(scores *Scores) []*float64 {
	var columns []*float64
	for m := range s.opts.Metrics.each() {
		score := scores.field(m)
		columns = append(columns, &score.Precision, &score.Recall, &score.F)
	}
	return columns
}

// table returns those figures for each item, row after row.
func (s *Scorer) table(items []Scores) []float64 {
	table := make([]float64, 0, len(items)*3*s.opts.Metrics.count())
	for i := range items {
		for m := range s.opts.Metrics.each() {
			score := items[i].field(m)
			table = append(table, score.Precision, score.Recall, score.F)
		}
	}
	return table
}

func columnMean(table []float64, width, column int) float64 {
	sum := 0.0
	for i := column; i < len(table); i += width {
		sum += table[i]
	}
	return sum / float64(len(table)/width)
}

// inPerlOrder sorts items by their number as a string: 1, 10, 100, 11, ...
func inPerlOrder(items []Scores) []Scores {
	numbers := make([]int, len(items))
	for i := range numbers {
		numbers[i] = i + 1
	}
	slices.SortFunc(numbers, func(a, b int) int { return strings.Compare(strconv.Itoa(a), strconv.Itoa(b)) })
	sorted := make([]Scores, len(items))
	for i, number := range numbers {
		sorted[i] = items[number-1]
	}
	return sorted
}

// perlInterval summarizes resampled means by ROUGE-1.5.5's rule, which uses the
// upper bound's fraction of a step for the lower bound too.
func perlInterval(means []float64, confidence float64) (low, mid, high float64) {
	slices.Sort(means)
	n := float64(len(means))
	tail := n * ((100 - round5(100*confidence)) / 2) / 100
	upper, fraction := math.Modf(n - tail - 1)
	low = bootstrap.Interpolate(means, int(tail), fraction)
	mid = columnMean(means, 1, 0)
	high = bootstrap.Interpolate(means, int(upper), fraction)
	return round5(low), round5(mid), round5(high)
}
