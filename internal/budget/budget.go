// Package budget shares a number of bytes among callers.
//
// Callers are served in the order they came, so that small needs cannot keep a
// large one waiting for ever. But a holder may run its own caller's code, which may
// never return. A need that could only be met once that has returned lets later ones pass.
package budget

import (
	"context"
	"slices"
	"sync"
)

// A Budget is safe for concurrent use.
type Budget struct {
	total int64

	mu      sync.Mutex
	held    int64
	paused  int64 // of held
	waiting []*Lease
}

// New returns a Budget of so many bytes.
func New(total int64) *Budget { return &Budget{total: total} }

// Total returns the size of b.
func (b *Budget) Total() int64 { return b.total }

// A Lease is a part of a Budget.
type Lease struct {
	budget  *Budget
	bytes   int64
	granted chan struct{}
}

// Acquire waits for some bytes, or for the whole budget if they are more, until ctx ends.
func (b *Budget) Acquire(ctx context.Context, bytes int64) (*Lease, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	l := &Lease{budget: b, bytes: min(bytes, b.total), granted: make(chan struct{})}
	b.change(func() { b.waiting = append(b.waiting, l) })
	select {
	case <-l.granted:
		return l, nil
	case <-ctx.Done():
	}
	b.change(func() {
		if i := slices.Index(b.waiting, l); i >= 0 {
			b.waiting = slices.Delete(b.waiting, i, i+1)
		} else {
			b.held -= l.bytes // it was granted at the last moment
		}
	})
	return nil, ctx.Err()
}

// Release gives the bytes back. Call it once.
func (l *Lease) Release() {
	b := l.budget
	b.change(func() { b.held -= l.bytes })
}

// Pause runs code that may take any time, while l stays held.
func (l *Lease) Pause(code func()) {
	b := l.budget
	b.change(func() { b.paused += l.bytes })
	defer b.change(func() { b.paused -= l.bytes })
	code()
}

// change edits b under its lock, and then grants what can be granted.
func (b *Budget) change(edit func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	edit()
	for i := 0; i < len(b.waiting); {
		l := b.waiting[i]
		switch {
		case l.bytes <= b.total-b.held:
			b.held += l.bytes
			b.waiting = slices.Delete(b.waiting, i, i+1)
			close(l.granted)
		case l.bytes <= b.total-b.paused:
			return // its turn comes when those at work have finished
		default:
			i++
		}
	}
}
