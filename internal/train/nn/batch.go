package nn

import (
	"cmp"
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
)

// A Batch is a list of sequences whose elements are rows of an input matrix.
// Elements may share a row, as the uses of one word do, and a layer then
// projects that row once. The zero value is an empty batch.
type Batch struct {
	rows []int32 // the input row of each element, sequence after sequence
	ends []int   // where each sequence ends in rows

	// The packed order is step after step, and within a step the longest
	// sequence first. The sequences still running are then a prefix of those of
	// the step before, so nothing is padded.
	steps   []int      // where each step starts in the packed order, then the total
	element [2][]int32 // the element at each packed place, reading forward and backward
	longest []int      // sequences by falling length
}

// Reset empties the batch.
func (b *Batch) Reset() { b.rows, b.ends, b.steps = b.rows[:0], b.ends[:0], b.steps[:0] }

// Add appends an element to the open sequence.
func (b *Batch) Add(row int) { b.rows = append(b.rows, int32(row)) }

// End closes the open sequence, which must not be empty.
func (b *Batch) End() { b.ends = append(b.ends, len(b.rows)) }

// Chain makes the batch a single sequence of the rows 0 to n-1.
func (b *Batch) Chain(n int) {
	b.Reset()
	for row := range n {
		b.Add(row)
	}
	b.End()
}

// Len returns the number of sequences.
func (b *Batch) Len() int { return len(b.ends) }

// span returns the elements of sequence s.
func (b *Batch) span(s int) (from, to int) {
	if s > 0 {
		from = b.ends[s-1]
	}
	return from, b.ends[s]
}

func (b *Batch) length(s int) int {
	from, to := b.span(s)
	return to - from
}

// pack works out the packed order, once for each filling of the batch.
func (b *Batch) pack() {
	if len(b.steps) > 0 {
		return
	}
	b.longest = b.longest[:0]
	for s := range b.ends {
		b.longest = append(b.longest, s)
	}
	slices.SortStableFunc(b.longest, func(s, t int) int { return cmp.Compare(b.length(t), b.length(s)) })
	forward, backward := b.element[0][:0], b.element[1][:0]
	for step := 0; len(forward) < len(b.rows); step++ {
		b.steps = append(b.steps, len(forward))
		for _, s := range b.longest {
			from, to := b.span(s)
			if step >= to-from {
				break
			}
			forward = append(forward, int32(from+step))
			backward = append(backward, int32(to-1-step))
		}
	}
	b.steps = append(b.steps, len(forward))
	b.element = [2][]int32{forward, backward}
}

// A step is the packed places that are computed together.
type step struct {
	from, count int
	previous    int // where the step before starts, or -1
}

func (b *Batch) stepCount() int { return len(b.steps) - 1 }

func (b *Batch) step(t int) step {
	s := step{from: b.steps[t], count: b.steps[t+1] - b.steps[t], previous: -1}
	if t > 0 {
		s.previous = b.steps[t-1]
	}
	return s
}

func (s step) first() bool { return s.previous < 0 }

// now returns the step's rows of the dense matrix m.
func (s step) now(m vec.Matrix) vec.Matrix { return denseRows(m, s.from, s.count) }

// before returns the rows of the same sequences one step earlier.
func (s step) before(m vec.Matrix) vec.Matrix { return denseRows(m, s.previous, s.count) }

// running returns the rows of those sequences, where m has a row a sequence.
func (s step) running(m vec.Matrix) vec.Matrix { return denseRows(m, 0, s.count) }

func denseRows(m vec.Matrix, from, count int) vec.Matrix {
	return vec.Matrix{Rows: count, Cols: m.Cols, Stride: m.Cols, Data: m.Data[from*m.Cols : (from+count)*m.Cols]}
}

// Mean returns the mean of each sequence's rows of x, which has a row an element.
func (t *Tape) Mean(b *Batch, x Node) Node {
	sequence, scale := make([]int32, 0, len(b.rows)), make([]float32, b.Len())
	for s, end := range b.ends {
		for scale[s] = 1 / float32(b.length(s)); len(sequence) < end; {
			sequence = append(sequence, int32(s))
		}
	}
	return t.Pool(x, sequence, scale)
}
