package remote

import (
	"cmp"
	"slices"
)

// llama.cpp caches one row in each of its slots, and shares nothing between them.
// It gives each row of a request, in order, the free slot that starts most like it,
// and evaluates the rest of the row. So of a hypothesis's several children, one costs
// a token and the others all that they do not share with some abandoned slot.
//
// A request for several completions of a row copies its cache, but only into the
// lowest free slots, whatever they hold. This file tries such requests on a model of
// the slots, and keeps those that save work. A wrong guess costs time and nothing else.

// maxPlanned bounds the slots that are modelled, and the rows for which copies are tried.
const maxPlanned = 32

// A request sends some of a step's rows, and leaves each in that many slots.
type request struct {
	rows   []int
	copies int
}

// A planner knows rows by their index. What a slot holds is such an index too, or
// one past the rows for what the slots held at first.
type planner struct {
	unshared    [][]int // by row and by what a slot holds: the row's tokens that the slot lacks
	requestCost int
}

// plan returns requests that between them send each row once.
func plan(cached, rows [][]int, requestCost int, mayCopy bool) []request {
	p := planner{make([][]int, len(rows)), requestCost}
	all, slots := make([]int, len(rows)), make([]int, len(cached))
	for i := range all {
		all[i] = i
	}
	if len(rows) > 4*maxPlanned {
		return []request{{all, 1}}
	}
	for i := range slots {
		slots[i] = len(rows) + i
	}
	for i, row := range rows {
		for _, held := range slices.Concat(rows, cached) {
			n := 0
			for n < min(len(row), len(held)) && row[n] == held[n] {
				n++
			}
			p.unshared[i] = append(p.unshared[i], len(row)-n)
		}
	}
	var depth int
	switch {
	case !mayCopy || len(rows) > len(slots):
	case len(rows) <= 4:
		depth = 3
	case len(rows) <= 6:
		depth = 2
	default:
		depth = 1
	}
	requests, _ := p.cheapest(slots, all, depth)
	return requests
}

// cheapest returns the best way to send rows with up to depth requests before the last, and its cost in tokens.
func (p planner) cheapest(slots, rows []int, depth int) (best []request, least int) {
	if len(rows) == 0 {
		return nil, p.lost(slots)
	}
	after := slices.Clone(slots)
	best = []request{{p.ordered(slots, rows), 1}}
	least = p.send(after, best[0]) + p.lost(after)
	if depth == 0 || least <= len(rows)+p.requestCost {
		return best, least
	}
	for _, first := range openings(rows, min(len(slots), len(p.unshared)), len(slots)) {
		copy(after, slots)
		others := slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return slices.Contains(first.rows, row) })
		cost := p.send(after, first) + p.requestCost*min(1, len(others))
		if cost+len(others) >= least {
			continue
		}
		if rest, more := p.cheapest(after, others, depth-1); cost+more < least {
			best, least = append([]request{first}, rest...), cost+more
		}
	}
	return best, least
}

// openings lists the requests that copy one row or, in a narrow beam, two.
func openings(rows []int, maxCopies, slots int) []request {
	var all []request
	for copies := 2; copies <= maxCopies; copies++ {
		for _, row := range rows {
			all = append(all, request{[]int{row}, copies})
			for _, second := range rows {
				if second != row && copies == 2 && slots >= 4 && len(rows) <= 8 {
					all = append(all, request{[]int{row, second}, copies})
				}
			}
		}
	}
	return all
}

// send does to slots what the server would, and returns the tokens that it would evaluate.
func (p planner) send(slots []int, r request) (cost int) {
	var busy uint64
	for _, row := range r.rows {
		slot, n := p.closest(slots, row, busy)
		if slot < 0 { // the row waits for a slot
			return cost + len(r.rows)
		}
		cost += max(1, n) // the last token is evaluated even if it is cached
		slots[slot], busy = row, busy|1<<slot
		for i, copies := 0, 1; i < len(slots) && copies < r.copies; i++ {
			if busy&(1<<i) == 0 {
				slots[i], busy, copies = row, busy|1<<i, copies+1
			}
		}
	}
	return cost
}

// closest returns the first free slot that lacks the fewest of a row's tokens, or -1, and that number.
func (p planner) closest(slots []int, row int, busy uint64) (slot, lacks int) {
	slot = -1
	for i, held := range slots {
		if n := p.unshared[row][held]; busy&(1<<i) == 0 && (slot < 0 || n < lacks) {
			slot, lacks = i, n
		}
	}
	return slot, lacks
}

// lost counts the tokens of the step's rows that no slot holds, which the next step may have to evaluate again.
func (p planner) lost(slots []int) (tokens int) {
	for row := range p.unshared {
		_, n := p.closest(slots, row, 0)
		tokens += n
	}
	return tokens
}

// ordered puts first the rows that have the best claim to a slot, so that no sibling takes it from them.
func (p planner) ordered(slots, rows []int) []int {
	lacks := func(row int) int {
		_, n := p.closest(slots, row, 0)
		return n
	}
	var first, later []int
	var claimed uint64
	for _, row := range slices.SortedStableFunc(slices.Values(rows), func(a, b int) int { return cmp.Compare(lacks(a), lacks(b)) }) {
		if slot, n := p.closest(slots, row, claimed); slot >= 0 && n == lacks(row) {
			first, claimed = append(first, row), claimed|1<<slot
		} else {
			later = append(later, row)
		}
	}
	return append(first, later...)
}
