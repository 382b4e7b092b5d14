package beam

import "sync"

// notes are what became of a row on its way to the search. A wrapped Scorer may write them from any goroutine.
type notes struct {
	mu                    sync.Mutex
	unrectified, unscored bool
	bound                 float64 // on the error of its log-probabilities
}

// A listener is the search as wrappers see it: a logits.Search.
type listener struct{}

func note(r Row, write func(*notes)) {
	if r.branch != nil {
		r.branch.notes.mu.Lock()
		defer r.branch.notes.mu.Unlock()
		write(&r.branch.notes)
	}
}

func (listener) Unrectified(r Row)            { note(r, func(n *notes) { n.unrectified = true }) }
func (listener) Unscored(r Row)               { note(r, func(n *notes) { n.unscored = true }) }
func (listener) Inexact(r Row, bound float64) { note(r, func(n *notes) { n.bound += bound }) }

func (listener) AppendSpared(dst []int, r Row) []int {
	if r.branch == nil {
		return dst
	}
	return r.branch.appendSpared(dst)
}

// takeNotes moves the notes on a row into the result. Those on a forced token do not matter.
func (t *task) takeNotes(b *branch) {
	if !b.forced() {
		if b.notes.unrectified {
			t.result.Unrectified++
		}
		if b.notes.unscored {
			t.result.Unscored++
		}
		t.nodes[b.node()].bound += b.notes.bound
	}
	b.notes = notes{}
}
