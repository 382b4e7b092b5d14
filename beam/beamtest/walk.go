package beamtest

import (
	"slices"

	"github.com/plumb/plumb/beam"
)

// A move makes the rows of one call from those before. Each input makes the same move.
type move struct {
	name       string
	steps      []step
	dropsInput bool
}

// A step is one row: a row of an earlier call and one more token.
type step struct {
	back, row int  // back counts calls, from 1 for the last; 0 is the prompt itself
	hidden    bool // Parent is -1 even though the last call held it
}

func extend(rows ...int) (steps []step) {
	for _, row := range rows {
		steps = append(steps, step{back: 1, row: row})
	}
	return steps
}

var moves = []move{
	{name: "a search starts", steps: []step{{}}},
	{name: "parents repeat", steps: extend(0, 0, 0)},
	{name: "parents keep their order", steps: extend(0, 1, 2)},
	{name: "parents change order", steps: extend(2, 0, 1)},
	{name: "parents repeat and vanish", steps: extend(2, 0, 2, 2, 0)},
	{name: "parents vanish", steps: extend(4, 2)},
	{name: "some parents are -1", steps: []step{{back: 1, row: 1, hidden: true}, {back: 1}, {back: 1, row: 1}}},
	{name: "a row that had no parent is one", steps: extend(1, 0, 0)},
	{name: "rows go back and differ in length", steps: []step{{back: 6, row: 1}, {back: 1, row: 2}, {back: 4, row: 3}}},
	{name: "an input drops out", steps: extend(2, 1, 0), dropsInput: true},
	{name: "the search starts again", steps: []step{{}}},
	{name: "a search that started again goes on", steps: extend(0, 0)},
}

// A walk remembers the calls so far.
type walk struct {
	prompts [][]int
	first   int       // the lowest input that has not dropped out
	calls   [][][]row // by call and input
	taken   int       // tokens appended so far, which varies the next
}

type row struct {
	index     int // in its call
	tokens    []int
	followers []int
}

// rows returns the rows of a move. It leaves out those that the model makes impossible.
func (w *walk) rows(m move) (rows []beam.Row) {
	if m.dropsInput && len(w.prompts) > 1 {
		w.first++
	}
	for input := w.first; input < len(w.prompts); input++ {
		for _, s := range m.steps {
			if r, ok := w.take(input, s); ok {
				rows = append(rows, r)
			}
		}
	}
	return rows
}

func (w *walk) take(input int, s step) (beam.Row, bool) {
	r := beam.Row{Input: input, Parent: -1, Tokens: w.prompts[input]}
	if s.back == 0 {
		return r, true
	}
	call := max(0, len(w.calls)-s.back)
	earlier := w.calls[call][input]
	if len(earlier) == 0 {
		return r, false
	}
	parent := earlier[s.row%len(earlier)]
	if len(parent.followers) == 0 {
		return r, false
	}
	w.taken++
	r.Tokens = append(slices.Clip(parent.tokens), parent.followers[w.taken%len(parent.followers)])
	if call == len(w.calls)-1 && !s.hidden {
		r.Parent = parent.index
	}
	return r, true
}

func (w *walk) record(rows []beam.Row, followers [][]int) {
	call := make([][]row, len(w.prompts))
	for i, r := range rows {
		call[r.Input] = append(call[r.Input], row{i, r.Tokens, followers[i]})
	}
	w.calls = append(w.calls, call)
}
