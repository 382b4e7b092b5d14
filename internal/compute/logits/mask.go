package logits

import (
	"math/bits"

	"github.com/plumb/plumb/internal/compute/vec"
)

// A mask is a set of indices: i is bit i%64 of word i/64. So a word covers one block.
const _ = uint(vec.Block-64) + uint(64-vec.Block)

// InMask reports whether mask holds i.
func InMask(mask []uint64, i int) bool {
	return i >= 0 && i/64 < len(mask) && mask[i/64]>>(i%64)&1 != 0
}

// CountMask returns the size of mask.
func CountMask(mask []uint64) (count int) {
	for _, word := range mask {
		count += bits.OnesCount64(word)
	}
	return count
}

// AppendMask appends the indices in mask.
func AppendMask(dst []int, mask []uint64) []int {
	for block, word := range mask {
		for ; word != 0; word &= word - 1 {
			dst = append(dst, 64*block+bits.TrailingZeros64(word))
		}
	}
	return dst
}

// split returns the bits of a block of n values that are in mask, and those that are not.
func split(mask []uint64, block, n int) (in, out uint64) {
	all := ^uint64(0) >> (64 - min(64, n-64*block))
	if block >= len(mask) {
		return 0, all
	}
	return mask[block] & all, ^mask[block] & all
}

// ApplyMask makes the values outside mask -Inf.
func ApplyMask(values []float32, mask []uint64) {
	for block := range vec.Blocks(len(values)) {
		for _, out := split(mask, block, len(values)); out != 0; out &= out - 1 {
			values[64*block+bits.TrailingZeros64(out)] = Impossible
		}
	}
}

// Restrict leaves the values outside mask out of a ranking that has just been
// reset. It reads the values in the mask only where a block's largest is not one of them.
func (r *Ranking) Restrict(mask []uint64) {
	r.mask, r.masked = mask, true
	for block, peak := range r.peaks {
		in, out := split(mask, block, len(r.values))
		if out != 0 && (in == 0 || in>>vec.Find(r.rest(64*block), peak)&1 == 0) {
			_, r.peaks[block] = r.best(block, in)
		}
	}
}

// best returns the first of the largest values that word selects in a block.
func (r *Ranking) best(block int, word uint64) (index int, value float32) {
	index, value = -1, Impossible
	for ; word != 0; word &= word - 1 {
		if i := 64*block + bits.TrailingZeros64(word); r.values[i] > value {
			index, value = i, r.values[i]
		}
	}
	return index, value
}

// left returns the bits of a block's values that Next has yet to yield.
func (r *Ranking) left(block int) uint64 {
	in, _ := split(r.mask, block, len(r.values))
	for word := in; r.last >= 0 && word != 0; word &= word - 1 {
		i := 64*block + bits.TrailingZeros64(word)
		if r.values[i] > r.lastValue || r.values[i] == r.lastValue && i <= r.last {
			in &^= word & -word
		}
	}
	return in
}

func (r *Ranking) nextMasked() int {
	value := vec.Max(r.peaks)
	if value == Impossible {
		return -1
	}
	block := vec.Find(r.peaks, value)
	left := r.left(block)
	r.last, r.lastValue = r.best(block, left)
	_, r.peaks[block] = r.best(block, left&^(1<<(r.last%64)))
	return r.last
}
