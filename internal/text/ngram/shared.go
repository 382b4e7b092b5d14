package ngram

import (
	"math/bits"
	"slices"

	"github.com/plumb/plumb/internal/compute/scratch"
)

// Shared holds the n-grams that the texts of a set have in common, so that any
// two are compared without being read again. It never changes, goroutines may
// share it, and its size is linear in the texts.
//
// The kth occurrence of an n-gram in a text is a unit, which makes the clipped
// count of matches the number of units that two texts both have. Units that many
// texts have are kept as bits, and the others as sorted lists.
type Shared struct {
	lengths []int
	orders  []unitSets
}

// unitSets are the units of one order that at least two texts have.
type unitSets struct {
	stride int
	common []uint64  // stride words for each text
	rare   [][]int32 // by text
}

// commonShare makes a unit common if one text in so many has it. Its bits then
// take no more room than its entries in the lists would.
const commonShare = 32

// NewShared indexes the n-grams of texts, from order 1 to the given one.
func NewShared(order, vocabulary int, texts [][]int32) *Shared {
	s := &Shared{lengths: make([]int, len(texts))}
	size := len(texts)
	for i, text := range texts {
		s.lengths[i] = len(text)
		size += len(text)
	}
	// The texts lie end to end, with a gap after each that no n-gram spans.
	grams := make([]gram, 0, size)
	u := unitCounter{textAt: make([]int32, 0, size)}
	for i, text := range texts {
		for _, token := range text {
			grams = append(grams, gram{int32(len(u.textAt)), token})
			u.textAt = append(u.textAt, int32(i))
		}
		u.textAt = append(u.textAt, -1)
	}
	c := Counter{lists: [][]gram{grams}}
	for n := 0; n < order && len(c.lists[0]) > 0; n++ {
		if n > 0 {
			vocabulary = c.extend()
		}
		u.count(vocabulary, c.lists[0])
		s.orders = append(s.orders, u.sets(len(texts), c.lists[0]))
		c.lists[0] = slices.DeleteFunc(c.lists[0], func(g gram) bool { return u.units[g.id].texts < 2 })
	}
	return s
}

// Len returns the number of tokens in text i.
func (s *Shared) Len(i int) int { return s.lengths[i] }

// Matches is [Counter.Matches] for texts i and j, up to the order that s was made for.
func (s *Shared) Matches(dst []int, i, j int) {
	for n := range dst {
		switch {
		case i == j:
			dst[n] = Count(s.lengths[i], n+1)
		case n < len(s.orders):
			dst[n] = s.orders[n].intersection(i, j)
		default:
			dst[n] = 0
		}
	}
}

func (u *unitSets) intersection(i, j int) (size int) {
	row := u.common[i*u.stride:][:u.stride]
	for k, word := range u.common[j*u.stride:][:len(row)] {
		size += bits.OnesCount64(word & row[k])
	}
	// Merge the two sorted lists, without a branch.
	for a, b := u.rare[i], u.rare[j]; len(a) > 0 && len(b) > 0; {
		skipA := 1 - isNegative(b[0]-a[0]) // 1 if a[0] <= b[0]
		skipB := 1 - isNegative(a[0]-b[0])
		size += int(skipA & skipB)
		a, b = a[skipA:], b[skipB:]
	}
	return size
}

// A unitCounter numbers the units of one order after another.
type unitCounter struct {
	textAt []int32 // by position
	units  []unit  // a first occurrence has its n-gram's id
	unitOf []int32 // by index in the list of n-grams
}

type unit struct {
	texts int32 // how many have it
	next  int32 // the unit of the n-gram's next occurrence, or 0
	bit   int32 // its place in a row, if it is common

	// Only of a first occurrence:
	lastText int32 // 1 + the last text that had the n-gram
	latest   int32 // the unit of its latest occurrence in that text
}

// count finds the unit of each of grams, whose ids are below ids.
func (u *unitCounter) count(ids int, grams []gram) {
	u.units = scratch.Zeroed(u.units, ids)
	u.unitOf = scratch.Sized(u.unitOf, len(grams))
	for i, g := range grams {
		first := u.units[g.id]
		id := g.id
		text := 1 + u.textAt[g.position]
		if first.lastText == text { // a repeat within the text
			id = u.units[first.latest].next
			if id == 0 {
				id = int32(len(u.units))
				u.units = append(u.units, unit{})
				u.units[first.latest].next = id
			}
		}
		u.units[g.id].lastText = text
		u.units[g.id].latest = id
		u.units[id].texts++
		u.unitOf[i] = id
	}
}

// sets returns the units that count found in each text.
func (u *unitCounter) sets(texts int, grams []gram) unitSets {
	least := int32(max(2, texts/commonShare)) // the texts that make a unit common
	common := 0
	for id := range u.units {
		if u.units[id].texts >= least {
			u.units[id].bit = int32(common)
			common++
		}
	}
	s := unitSets{stride: (common + 63) / 64, rare: make([][]int32, texts)}
	s.common = make([]uint64, texts*s.stride)
	for i, id := range u.unitOf {
		text := int(u.textAt[grams[i].position])
		unit := &u.units[id]
		if unit.texts >= least {
			s.common[text*s.stride+int(unit.bit>>6)] |= 1 << (unit.bit & 63)
		} else if unit.texts > 1 {
			s.rare[text] = append(s.rare[text], id)
		}
	}
	for _, list := range s.rare {
		slices.Sort(list)
	}
	return s
}
