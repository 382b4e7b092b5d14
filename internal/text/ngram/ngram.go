// Package ngram counts the n-grams and skip-bigrams that texts share.
// A text is a sequence of token ids, each below the size of its vocabulary.
package ngram

import (
	"math/bits"
	"math/rand/v2"

	"github.com/plumb/plumb/internal/compute/scratch"
)

// A Counter holds the buffers that counting needs. The zero value is ready to
// use, by one goroutine at a time.
type Counter struct {
	// Done, once closed, makes SkipMatches end early with a wrong result.
	Done <-chan struct{}

	lists   [][]gram // the candidate's, then each reference's
	tallies []tally  // by n-gram id
	slots   []int32  // open addressing: the id of a pair, or 0 if free
	pairs   []uint64 // by n-gram id
	grid    []int32  // all zero between calls

	candidate, reference occurrences
	followers            []int64 // by token
}

// A gram is the n-gram that starts at a position of a text.
type gram struct{ position, id int32 }

// A tally says how often an n-gram occurs in the candidate, in the reference
// being read, and at most in the references read before it.
type tally struct{ candidate, current, most int32 }

// Count returns the number of n-grams in a text of the given length.
func Count(length, n int) int { return max(length-n+1, 0) }

// Matches sets dst[n-1] to the number of the candidate's n-grams that are found
// in a reference, each counted at most as often as any one reference has it.
//
// An n-gram is a pair of overlapping (n-1)-grams, and can match only if both
// did. So each order looks only at what survived the order before it.
func (c *Counter) Matches(dst []int, vocabulary int, candidate []int32, references ...[]int32) {
	clear(dst)
	if len(dst) == 2 && len(references) == 1 && vocabulary <= maxGridVocabulary {
		dst[0], dst[1] = c.gridMatches(vocabulary, candidate, references[0])
		return
	}
	c.lists = scratch.Sized(c.lists, 1+len(references))
	c.lists[0] = unigrams(c.lists[0], candidate)
	for i, reference := range references {
		c.lists[1+i] = unigrams(c.lists[1+i], reference)
	}
	ids := vocabulary
	for n := range dst {
		if n > 0 {
			c.keepShared()
			ids = c.extend()
		}
		dst[n] = c.clip(ids)
		if dst[n] == 0 {
			return
		}
	}
}

func unigrams(dst []gram, text []int32) []gram {
	dst = scratch.Sized(dst, len(text))
	for i, token := range text {
		dst[i] = gram{int32(i), token}
	}
	return dst
}

// clip tallies the lists, whose ids are below ids, and returns the matches.
func (c *Counter) clip(ids int) int {
	c.tallies = scratch.Zeroed(c.tallies, ids)
	tallies := c.tallies
	for _, g := range c.lists[0] {
		tallies[g.id].candidate++
	}
	var matches int32
	for _, list := range c.lists[1:] {
		for _, g := range list {
			t := &tallies[g.id]
			t.current++
			// A match if most < current && current <= candidate: no reference before had this occurrence,
			// and the candidate has it.
			matches += isNegative((t.most - t.current) & (t.current - 1 - t.candidate))
			t.most = max(t.most, t.current)
		}
		if len(c.lists) > 2 {
			for _, g := range list {
				tallies[g.id].current = 0
			}
		}
	}
	return int(matches)
}

// isNegative returns 1 or 0, where a branch would be unpredictable.
func isNegative(x int32) int32 { return int32(uint32(x) >> 31) }

// keepShared drops the n-grams that did not match.
func (c *Counter) keepShared() {
	tallies := c.tallies
	for i, list := range c.lists {
		kept := 0
		for _, g := range list {
			list[kept] = g
			t := &tallies[g.id]
			kept += int(isNegative(-t.candidate & -t.most)) // 1 if both are positive
		}
		c.lists[i] = list[:kept]
	}
}

// multiplier is odd, and random so that nobody can craft pairs that collide.
var multiplier = rand.Uint64() | 1

// extend turns the lists of n-grams into lists of (n+1)-grams, and returns the
// bound on the new ids. Id 0 stands for all that the candidate lacks.
func (c *Counter) extend() int {
	width := bits.Len(uint(len(c.lists[0]))) + 2
	c.slots = scratch.Zeroed(c.slots, 1<<width)
	slots := c.slots
	pairs := append(c.pairs[:0], 0)
	shift := uint(64-width) & 63
	mask := uint64(len(slots) - 1)
	for i, list := range c.lists {
		kept := 0
		for j := 1; j < len(list); j++ {
			first, second := list[j-1], list[j]
			if first.position+1 != second.position {
				continue
			}
			pair := uint64(first.id)<<32 | uint64(second.id)
			h := pair * multiplier
			slot := (h ^ h>>32) * multiplier >> shift
			for slots[slot] != 0 && pairs[slots[slot]] != pair {
				slot = (slot + 1) & mask
			}
			if i == 0 && slots[slot] == 0 { // only the candidate's pairs get an id
				slots[slot] = int32(len(pairs))
				pairs = append(pairs, pair)
			}
			list[kept] = gram{first.position, slots[slot]}
			kept++
		}
		c.lists[i] = list[:kept]
	}
	c.pairs = pairs
	return len(pairs)
}
