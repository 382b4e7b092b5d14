package remote

import (
	"cmp"
	"slices"
)

// llama.cpp caches one row in each of its slots, and shares nothing between them.
// It gives each row of a request, in order, the free slot that starts most like it,
// and evaluates the rest of the row. So of a hypothesis's several children, one costs
// a token and the others all that they do not share with some abandoned slot, unless
// the parent's slot is first copied there. A wrong guess about the slots costs time
// and nothing else.

const (
	maxSlots = 256
	// copiesPerToken is how many tokens' cache is taken to be copied in the time that one is evaluated.
	copiesPerToken = 256
)

// slots holds the row that one search last left in each slot.
type slots [][]int

type slotCopy struct{ from, to int }

// plan returns the order in which to send rows, so that none takes a slot that
// another has a better claim to, and the copies that are worth making first.
func (s slots) plan(rows [][]int) (order []int, copies []slotCopy) {
	claimed := make([]bool, len(s))
	best := make([]int, len(rows))  // each row's closest slot
	lacks := make([]int, len(rows)) // how many of its tokens that slot lacks
	byClaim := make([]int, len(rows))
	for i, row := range rows {
		byClaim[i] = i
		best[i], lacks[i] = s.closest(row, claimed)
	}
	slices.SortStableFunc(byClaim, func(a, b int) int { return cmp.Compare(lacks[a], lacks[b]) })
	var siblings []int
	for _, i := range byClaim {
		if slot, n := s.closest(rows[i], claimed); slot >= 0 && n == lacks[i] {
			order = append(order, i)
			claimed[slot] = true
		} else {
			siblings = append(siblings, i)
		}
	}
	for _, i := range siblings {
		slot, n := s.closest(rows[i], claimed)
		if slot < 0 {
			return append(order, siblings...), nil // with too few slots, rows overwrite each other anyway
		}
		claimed[slot] = true
		if saved := n - lacks[i]; saved*copiesPerToken >= len(rows[i]) {
			copies = append(copies, slotCopy{best[i], slot})
		}
	}
	slices.SortStableFunc(copies, func(a, b slotCopy) int { return cmp.Compare(a.from, b.from) })
	return append(order, siblings...), copies
}

// closest returns the first unclaimed slot that lacks the fewest of a row's tokens, or -1, and that number.
func (s slots) closest(row []int, claimed []bool) (slot, lacks int) {
	slot = -1
	for i, held := range s {
		if claimed[i] {
			continue
		}
		if n := len(row) - commonPrefix(row, held); slot < 0 || n < lacks {
			slot, lacks = i, n
		}
	}
	return slot, lacks
}

func commonPrefix(a, b []int) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
