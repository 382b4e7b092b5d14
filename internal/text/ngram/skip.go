package ngram

import (
	"slices"

	"github.com/plumb/plumb/internal/compute/scratch"
)

// SkipCount returns the number of ordered pairs of tokens with at most gap
// tokens between them, in a text of the given length.
func SkipCount(length, gap int) int64 {
	if length < 2 {
		return 0
	}
	reach := int64(min(gap, length-2) + 1)
	return reach*int64(length) - reach*(reach+1)/2
}

// SkipMatches returns how many of the pairs that SkipCount counts the two texts
// share. It takes the pairs one first token at a time, so memory stays linear in
// the texts even when the gap is as long as they are.
func (c *Counter) SkipMatches(vocabulary, gap int, candidate, reference []int32) int64 {
	c.candidate.index(vocabulary, candidate)
	c.reference.index(vocabulary, reference)
	c.followers = scratch.Zeroed(c.followers, vocabulary)
	followers := c.followers
	var matches int64
	for token, first := range c.candidate.first {
		if first < 0 || c.reference.first[token] < 0 {
			continue
		}
		// Count what follows the token in the candidate, match the reference against that, and clear the counts.
		for i := first; i >= 0 && !c.stopped(gap); i = c.candidate.next[i] {
			for _, second := range window(candidate, i, gap) {
				followers[second]++
			}
		}
		for i := c.reference.first[token]; i >= 0 && !c.stopped(gap); i = c.reference.next[i] {
			for _, second := range window(reference, i, gap) {
				hit := min(followers[second], 1)
				followers[second] -= hit
				matches += hit
			}
		}
		for i := first; i >= 0 && !c.stopped(gap); i = c.candidate.next[i] {
			w := window(candidate, i, gap)
			for _, second := range w {
				followers[second] = 0
			}
			if int(i)+1+len(w) == len(candidate) {
				break // every later window lies inside this one
			}
		}
	}
	return matches
}

// stopped reports whether Done is closed, if the gap is wide enough for that to matter.
func (c *Counter) stopped(gap int) bool {
	if gap < 64 {
		return false
	}
	select {
	case <-c.Done:
		return true
	default:
		return false
	}
}

// window returns the tokens that pair with the one at position i.
func window(text []int32, i int32, gap int) []int32 {
	rest := text[i+1:]
	return rest[:min(gap, len(rest)-1)+1]
}

// occurrences chains the positions of each token in a text; -1 ends a chain.
type occurrences struct {
	first []int32 // by token
	next  []int32 // by position
}

func (o *occurrences) index(vocabulary int, text []int32) {
	o.first = scratch.Sized(o.first, vocabulary)
	o.next = scratch.Sized(o.next, len(text))
	for token := range o.first {
		o.first[token] = -1
	}
	for i, token := range slices.Backward(text) {
		o.next[i] = o.first[token]
		o.first[token] = int32(i)
	}
}
