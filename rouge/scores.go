package rouge

import (
	"iter"
	"math/bits"
)

// A Score is the result of one metric, as fractions. A ratio with nothing to
// count is 0.
type Score struct {
	Precision float64 `json:"precision"` // the share of the candidate found in the reference
	Recall    float64 `json:"recall"`    // the share of the reference found in the candidate
	F         float64 `json:"f"`         // their harmonic mean
}

// Scores holds a Score for each [Metric]. Those that were not asked for are zero.
type Scores struct {
	Rouge1    Score `json:"rouge1"`
	Rouge2    Score `json:"rouge2"`
	Rouge3    Score `json:"rouge3"`
	Rouge4    Score `json:"rouge4"`
	RougeN    Score `json:"rougeN"`
	RougeL    Score `json:"rougeL"`
	RougeLsum Score `json:"rougeLsum"`
	RougeW    Score `json:"rougeW"`
	RougeS    Score `json:"rougeS"`
	RougeSU   Score `json:"rougeSU"`
}

// Get returns the field for m. It panics unless m is exactly one metric.
func (s Scores) Get(m Metric) Score { return *s.field(m) }

func (s *Scores) field(m Metric) *Score {
	switch m {
	case Rouge1:
		return &s.Rouge1
	case Rouge2:
		return &s.Rouge2
	case Rouge3:
		return &s.Rouge3
	case Rouge4:
		return &s.Rouge4
	case RougeN:
		return &s.RougeN
	case RougeL:
		return &s.RougeL
	case RougeLsum:
		return &s.RougeLsum
	case RougeW:
		return &s.RougeW
	case RougeS:
		return &s.RougeS
	case RougeSU:
		return &s.RougeSU
	}
	panic("rouge: not a single metric")
}

const metricCount = 10

// each yields the members of the set in the order of their declaration.
func (m Metric) each() iter.Seq[Metric] {
	return func(yield func(Metric) bool) {
		for rest := m; rest != 0; rest &= rest - 1 {
			lowest := rest & -rest
			if !yield(lowest) {
				return
			}
		}
	}
}

func (m Metric) index() int { return bits.TrailingZeros(uint(m)) }
func (m Metric) count() int { return bits.OnesCount(uint(m)) }

// A Total sums the Scores of a corpus in constant memory. The zero value is
// empty. Totals of the parts of a corpus merge into that of the whole, up to the
// rounding of the sums, and can travel as JSON.
type Total struct {
	Count int    `json:"count"`
	Sum   Scores `json:"sum"`
}

// Add counts one more item.
func (t *Total) Add(s Scores) { t.Merge(Total{Count: 1, Sum: s}) }

// Merge counts the items of another Total.
func (t *Total) Merge(other Total) {
	t.Count += other.Count
	for m := range allMetrics.each() {
		sum, part := t.Sum.field(m), other.Sum.field(m)
		*sum = Score{sum.Precision + part.Precision, sum.Recall + part.Recall, sum.F + part.F}
	}
}

// Mean returns the plain mean of the items, or zeros if there are none.
func (t Total) Mean() Scores {
	mean := t.Sum
	n := float64(max(t.Count, 1))
	for m := range allMetrics.each() {
		s := mean.field(m)
		*s = Score{s.Precision / n, s.Recall / n, s.F / n}
	}
	return mean
}
