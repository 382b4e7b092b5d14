// Package regular builds and combines deterministic automata over code points:
// those of regular expressions, of JSON Schema's formats, and of ranges of numbers.
package regular

import (
	"slices"
	"sort"
	"unicode"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
)

// MaxStates bounds one automaton.
const MaxStates = 50_000

// A DFA starts in state 0. Each of its states leads to an accepting one, so that
// of the empty language has none. It never changes once built.
type DFA struct {
	States []State
	// Builtin marks the few that live as long as the program, for which caches need no bound.
	Builtin bool
}

// A State has its edges in order, and they do not overlap.
type State struct {
	Edges  []Edge
	Accept bool
}

// An Edge takes the code points from Lo to Hi, inclusive.
type Edge struct {
	Lo, Hi rune
	To     int32
}

// Any accepts every text.
var Any = &DFA{States: []State{{Edges: []Edge{{0, unicode.MaxRune, 0}}, Accept: true}}, Builtin: true}

// Empty reports whether d accepts nothing.
func (d *DFA) Empty() bool { return len(d.States) == 0 }

// From returns the edges of s that end at r or later.
func (s *State) From(r rune) []Edge {
	return s.Edges[sort.Search(len(s.Edges), func(i int) bool { return s.Edges[i].Hi >= r }):]
}

// Next returns the state after r, or -1.
func (s *State) Next(r rune) int32 {
	if edges := s.From(r); len(edges) > 0 && edges[0].Lo <= r {
		return edges[0].To
	}
	return -1
}

// Match reports whether d accepts text.
func (d *DFA) Match(text string) bool {
	if d.Empty() {
		return false
	}
	var at int32
	for _, r := range text {
		at = d.States[at].Next(r)
		if at < 0 {
			return false
		}
	}
	return d.States[at].Accept
}

// explore builds the automaton of the keys that start leads to. For each key,
// expand lists its edges in order, and reports whether it accepts.
func explore[K comparable](b *refusal.Budget, start K, expand func(key K, edge func(lo, hi rune, to K)) bool) *DFA {
	keys, index := []K{start}, map[K]int32{start: 0}
	var states []State
	var edges []Edge
	edge := func(lo, hi rune, key K) {
		to, ok := index[key]
		if !ok {
			to = int32(len(keys))
			keys, index[key] = append(keys, key), to
		}
		b.Spend(10)
		if n := len(edges) - 1; n >= 0 && edges[n].To == to && edges[n].Hi+1 == lo {
			edges[n].Hi = hi
		} else {
			edges = append(edges, Edge{lo, hi, to})
		}
	}
	for i := 0; i < len(keys); i++ { //nolint:intrange // keys grows
		if len(keys) > MaxStates {
			b.Fail(refusal.Because(refusal.ErrTooLarge, "an automaton has more than %d states", MaxStates))
		}
		if !b.Spend(96) {
			return &DFA{}
		}
		edges = edges[:0]
		accept := expand(keys[i], edge)
		states = append(states, State{slices.Clone(edges), accept})
	}
	return trim(states)
}

// trim leaves out the states that lead to no accepting one.
func trim(states []State) *DFA {
	sources := make([][]int32, len(states))
	live := make([]bool, len(states))
	var queue []int32
	for i, s := range states {
		for _, e := range s.Edges {
			if from := sources[e.To]; len(from) == 0 || from[len(from)-1] != int32(i) {
				sources[e.To] = append(from, int32(i))
			}
		}
		if s.Accept {
			live[i], queue = true, append(queue, int32(i))
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, from := range sources[queue[i]] {
			if !live[from] {
				live[from], queue = true, append(queue, from)
			}
		}
	}
	d := &DFA{}
	renamed := make([]int32, len(states))
	for i, s := range states {
		if live[i] {
			renamed[i] = int32(len(d.States))
			s.Edges = slices.DeleteFunc(s.Edges, func(e Edge) bool { return !live[e.To] })
			d.States = append(d.States, s)
		}
	}
	for _, s := range d.States {
		for i, e := range s.Edges {
			s.Edges[i].To = renamed[e.To]
		}
	}
	return d
}

// Intersect returns the automaton of what both x and y accept.
func Intersect(b *refusal.Budget, x, y *DFA) *DFA {
	switch {
	case x == Any || x == y || y.Empty():
		return y
	case y == Any || x.Empty():
		return x
	}
	return product(b, x, y, true)
}

// Subtract returns the automaton of what x accepts and y does not.
func Subtract(b *refusal.Budget, x, y *DFA) *DFA {
	if x.Empty() || y.Empty() {
		return x
	}
	return product(b, x, y, false)
}

// product accepts what x does, where y's verdict is inY. State -1 of y has rejected.
func product(b *refusal.Budget, x, y *DFA, inY bool) *DFA {
	return explore(b, [2]int32{}, func(at [2]int32, edge func(lo, hi rune, to [2]int32)) bool {
		var other State
		if at[1] >= 0 {
			other = y.States[at[1]]
		}
		for _, e := range x.States[at[0]].Edges {
			b.Spend(2)
			next := e.Lo
			for _, f := range other.From(e.Lo) {
				if f.Lo > e.Hi {
					break
				}
				if !inY && next < f.Lo {
					edge(next, f.Lo-1, [2]int32{e.To, -1})
				}
				edge(max(e.Lo, f.Lo), min(e.Hi, f.Hi), [2]int32{e.To, f.To})
				next = f.Hi + 1
			}
			if !inY && next <= e.Hi {
				edge(next, e.Hi, [2]int32{e.To, -1})
			}
		}
		return x.States[at[0]].Accept && other.Accept == inY
	})
}

// Words returns the automaton of the given texts.
func Words(b *refusal.Budget, words []string) *DFA {
	if len(words) == 0 {
		return &DFA{}
	}
	var sorted [][]rune
	for _, w := range slices.Sorted(slices.Values(words)) {
		sorted = append(sorted, []rune(w))
	}
	type prefix struct{ lo, hi, length int }
	return explore(b, prefix{0, len(sorted), 0}, func(p prefix, edge func(lo, hi rune, to prefix)) (accept bool) {
		for i := p.lo; i < p.hi; {
			if len(sorted[i]) == p.length {
				accept, i = true, i+1
				continue
			}
			r, first := sorted[i][p.length], i
			for i < p.hi && sorted[i][p.length] == r {
				i++
			}
			edge(r, r, prefix{first, i, p.length + 1})
		}
		return accept
	})
}
