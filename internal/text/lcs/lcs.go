// Package lcs finds longest common subsequences of token ids.
//
// The table of the textbook algorithm, with a row for each reference token and a
// column for each candidate token, is never stored. It is swept in strips of 64
// rows, a machine word to a column, by the recurrence of Crochemore, Iliopoulos,
// Pinzon and Reid, "A fast and practical bit-vector algorithm for the longest
// common subsequence problem" (2001). To walk back through it, strips are
// recomputed by halving, which takes O(n log m) memory for m rows and n columns.
package lcs

import (
	"math/bits"

	"github.com/plumb/plumb/internal/compute/scratch"
)

const stripRows = 64

// Words returns the length of a bit set with a bit for each of n tokens.
func Words(n int) int { return (n + stripRows - 1) / stripRows }

// A Finder holds the buffers that the search needs. It serves one goroutine at a
// time, after a call of Reset.
type Finder struct {
	// Done, once closed, makes a long search end early with a wrong result.
	Done <-chan struct{}

	rows    []uint64  // by token: the rows of the current strip that hold it
	stops   []uint64  // by column: the rows from which the walk back does not go up
	carries [][]uint8 // by depth of halving, then column: the edge above a strip
	cells   [][]cell  // the same for the weighted table
}

// Reset prepares f for texts whose ids are below vocabulary.
func (f *Finder) Reset(vocabulary int) { f.rows = scratch.Zeroed(f.rows, vocabulary) }

// Stopped reports whether Done is closed.
func (f *Finder) Stopped() bool {
	select {
	case <-f.Done:
		return true
	default:
		return false
	}
}

// Length returns the length of a longest common subsequence.
func (f *Finder) Length(reference, candidate []int32) int {
	carries := edge(&f.carries, 0, len(candidate))
	clear(carries)
	f.advance(carries, reference, candidate)
	length := 0
	for _, carry := range carries {
		length += int(carry)
	}
	return length
}

// Mark sets the bits of marks at the reference positions of one longest common
// subsequence with each candidate. It is the one that ROUGE takes: walking back
// from the end, equal tokens pair up, and a tie steps back in the reference.
func (f *Finder) Mark(marks []uint64, reference []int32, candidates ...[]int32) {
	if len(reference) == 0 {
		return
	}
	if len(reference) > stripRows {
		for _, candidate := range candidates {
			clear(edge(&f.carries, 0, len(candidate)))
			trace(f, &f.carries, 0, f.advance, marks, reference, candidate)
		}
		return
	}
	// Nearly every sentence fits in one strip, and has no carries to keep.
	f.load(reference)
	for _, candidate := range candidates {
		f.stops = scratch.Sized(f.stops, len(candidate))
		rows, stops := f.rows, f.stops
		level := ^uint64(0)
		for j, token := range candidate {
			match := rows[token]
			level = (level + level&match) | level&^match
			stops[j] = match | ^level
		}
		f.walkBack(&marks[0], candidate)
	}
	f.unload(reference)
}

// advance moves an edge down past the reference's rows, and leaves the stops of
// the last strip. A bit of level is set where a row adds nothing to the length;
// a carry is 1 where a column adds to it.
func (f *Finder) advance(carries []uint8, reference, candidate []int32) {
	f.stops = scratch.Sized(f.stops, len(candidate))
	rows, stops := f.rows, f.stops
	carries = carries[:len(candidate)] // which spares the loop its bounds checks
	for len(reference) > 0 && !f.Stopped() {
		strip := reference[:min(stripRows, len(reference))]
		reference = reference[len(strip):]
		f.load(strip)
		level := ^uint64(0)
		for j, token := range candidate {
			match := rows[token]
			sum, carry := bits.Add64(level, level&match, uint64(carries[j]))
			level = sum | level&^match
			carries[j] = uint8(carry)
			stops[j] = match | ^level
		}
		f.unload(strip)
	}
}

// trace walks back through the reference's rows, given the edge above them in
// (*edges)[depth], and returns the columns that are left to walk.
func trace[E any](f *Finder, edges *[][]E, depth int, advance func(edge []E, reference, candidate []int32),
	marks []uint64, reference, candidate []int32,
) []int32 {
	for len(reference) > stripRows && !f.Stopped() {
		half := Words(len(reference)) / 2
		upper, lower := reference[:half*stripRows], reference[half*stripRows:]
		middle := edge(edges, depth+1, len(candidate))
		copy(middle, (*edges)[depth])
		advance(middle, upper, candidate)
		candidate = trace(f, edges, depth+1, advance, marks[half:], lower, candidate)
		reference = upper
	}
	if f.Stopped() {
		return nil
	}
	advance((*edges)[depth], reference, candidate)
	f.load(reference)
	candidate = f.walkBack(&marks[0], candidate)
	f.unload(reference)
	return candidate
}

// walkBack walks from the last cell of the loaded strip until it leaves the
// strip, a column a step, and returns the columns that are left to walk.
func (f *Finder) walkBack(marks *uint64, candidate []int32) []int32 {
	rows, stops := f.rows, f.stops[:len(candidate)]
	ahead := ^uint64(0) // the rows that the walk has not passed
	marked := *marks
	j := len(candidate) - 1
	for ; j >= 0; j-- {
		open := stops[j] & ahead
		if open == 0 {
			break
		}
		row := uint64(1) << ((bits.Len64(open) - 1) & 63) // the walk goes up to this row, and leaves the column
		paired := row & rows[candidate[j]]                // that row, if its token is the column's
		marked |= paired
		ahead = (row<<1 - 1) ^ paired
	}
	*marks = marked
	return candidate[:j+1]
}

// load sets f.rows for a strip of the reference, and unload clears them again.
func (f *Finder) load(strip []int32) {
	for i, token := range strip {
		f.rows[token] |= 1 << (i & 63)
	}
}

func (f *Finder) unload(strip []int32) {
	for _, token := range strip {
		f.rows[token] = 0
	}
}

// edge returns the buffer for the given depth, sized for n columns.
func edge[E any](edges *[][]E, depth, n int) []E {
	if depth == len(*edges) {
		*edges = append(*edges, nil)
	}
	(*edges)[depth] = scratch.Sized((*edges)[depth], n)
	return (*edges)[depth]
}
