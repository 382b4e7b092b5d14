// Package budget shares a number of bytes among callers.
//
// Callers are served in the order they came. One that must wait lets later ones use the
// bytes that it will not need, so they cannot delay it. Since no lease takes the whole
// budget, small needs go on however long a large one waits, works or stalls.
package budget

import (
	"context"
	"slices"
	"sync"
)

// A Budget is safe for concurrent use.
type Budget struct {
	total int64

	mu     sync.Mutex
	held   int64
	paused int64    // of held
	leases []*Lease // held or waiting, in the order they came
}

// New returns a Budget of so many bytes.
func New(total int64) *Budget { return &Budget{total: total} }

// Total returns the size of b.
func (b *Budget) Total() int64 { return b.total }

// Largest returns the most that one lease takes: all but an eighth.
func (b *Budget) Largest() int64 { return b.total - b.total/8 }

// A Lease is a part of a Budget.
type Lease struct {
	budget  *Budget
	bytes   int64
	held    bool
	granted chan struct{} // closed once it is held
}

// Acquire waits until ctx ends for some bytes, or for [Budget.Largest] if they are more.
func (b *Budget) Acquire(ctx context.Context, bytes int64) (*Lease, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	l := &Lease{budget: b, bytes: min(bytes, b.Largest()), granted: make(chan struct{})}
	b.change(func() { b.leases = append(b.leases, l) })
	select {
	case <-l.granted:
		return l, nil
	case <-ctx.Done():
		l.Release()
		return nil, ctx.Err()
	}
}

// Release gives the bytes back. Call it once.
func (l *Lease) Release() {
	b := l.budget
	b.change(func() {
		b.leases = slices.DeleteFunc(b.leases, func(other *Lease) bool { return other == l })
		if l.held {
			b.held -= l.bytes
		}
	})
}

// Pause runs code that may take any time, while l stays held. Meanwhile
// no bytes are kept free for a need that can only be met once l is released.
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
	room := b.total - b.held // what the next that waits may take
	heldByLater := b.held
	for _, l := range b.leases {
		switch {
		case l.held:
			heldByLater -= l.bytes
		case l.bytes <= room:
			room -= l.bytes
			b.held += l.bytes
			l.held = true
			close(l.granted)
		case l.bytes <= b.total-b.paused:
			room = min(room, b.total-l.bytes-heldByLater)
		}
	}
}
