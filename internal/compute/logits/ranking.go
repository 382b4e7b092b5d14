package logits

import (
	"github.com/plumb/plumb/internal/compute/scratch"
	"github.com/plumb/plumb/internal/compute/vec"
)

// A Ranking yields the values of a row from the largest down, and equal values
// from the lowest index up. It keeps the largest value left in each block, so
// one pass prepares it, and each value then costs a look at these and at one block.
type Ranking struct {
	values []float32
	peaks  []float32
	top    float32
	mask   []uint64 // of Restrict
	masked bool

	last      int // the index that Next returned last, or -1
	lastValue float32
}

// Reset starts to rank values, which must not change meanwhile.
func (r *Ranking) Reset(values []float32) {
	r.values = values
	r.last = -1
	r.masked = false
	r.peaks = scratch.Sized(r.peaks, vec.Blocks(len(values)))
	vec.BlockMax(r.peaks, values)
	r.top = vec.Max(r.peaks)
}

// Values returns what is being ranked.
func (r *Ranking) Values() []float32 { return r.values }

// Dead reports whether every value is -Inf.
func (r *Ranking) Dead() bool { return r.top == Impossible }

// Next returns the index of the next value, or -1 once only -Inf is left.
func (r *Ranking) Next() int {
	if r.masked {
		return r.nextMasked()
	}
	value := r.top
	if r.last >= 0 {
		if tie := r.nextTie(); tie >= 0 {
			r.last = tie
			return tie
		}
		block := r.last / vec.Block
		r.peaks[block] = vec.MaxBelow(r.rest(block*vec.Block), r.lastValue)
		value = vec.Max(r.peaks)
	}
	if value == Impossible {
		return -1
	}
	start := vec.Find(r.peaks, value) * vec.Block
	r.last, r.lastValue = start+vec.Find(r.rest(start), value), value
	return r.last
}

// nextTie looks for the last value again in the rest of its block.
func (r *Ranking) nextTie() int {
	if offset := vec.Find(r.rest(r.last)[1:], r.lastValue); offset >= 0 {
		return r.last + 1 + offset
	}
	return -1
}

// rest returns the values from index i to the end of its block.
func (r *Ranking) rest(i int) []float32 {
	return r.values[i:min(len(r.values), (i/vec.Block+1)*vec.Block)]
}
