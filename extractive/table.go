package extractive

import (
	"slices"

	"github.com/plumb/plumb/rouge"
)

// A Table holds the reward of every triple of a document's first 100 sentences,
// computed ahead as in the paper: at most 161,700 values, or 647 kB. It pays
// only where most triples are read; [rouge.Document.MeanF] scores one on demand.
//
// A Table serves one goroutine at a time.
type Table struct {
	scored  *rouge.Document
	covered int       // sentences
	rewards []float32 // the triple i < j < k is at C(k,3) + C(j,2) + i
}

// NewTable scores the triples of s under the Perl profile with stemming.
func NewTable(s Sample) *Table {
	scored := prepareWith(paperScorer(), s)
	n := min(scored.Len(), tripleLimit)
	t := &Table{scored: scored, covered: n, rewards: make([]float32, 0, n*(n-1)*(n-2)/6)}
	for k := range n {
		for j := range k {
			for i := range j {
				t.rewards = append(t.rewards, float32(scored.MeanF(i, j, k)))
			}
		}
	}
	return t
}

// MeanF returns the reward, in single precision, of the given sentences put in
// document order. A set that the table lacks is scored on demand. MeanF panics
// if an index is out of range.
func (t *Table) MeanF(indices ...int) float64 {
	var buffer [3]int
	set := append(buffer[:0], indices...)
	slices.Sort(set)
	if len(set) == 3 {
		if i, j, k := set[0], set[1], set[2]; 0 <= i && i < j && j < k && k < t.covered {
			return float64(t.rewards[k*(k-1)*(k-2)/6+j*(j-1)/2+i])
		}
	}
	return float64(float32(t.scored.MeanF(set...)))
}
