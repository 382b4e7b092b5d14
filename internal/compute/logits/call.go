package logits

import (
	"context"
	"slices"
	"sync"
)

// A Call carries what a Scorer and its caller tell each other beside the rows. It
// travels in the context, so a wrapper that knows nothing of it passes it on.
// The zero value is ready for Open, and serves one call after another.
type Call struct {
	Cut   Cut  // how the reply will be rectified
	Whole bool // whether the caller has use only for whole rows

	search any // a Search of some row type, or nil

	mu           sync.Mutex // a wrapper may call several Scorers at once
	declarations int        // in this call
	tails        []Tail     // of the first of them
	partial      bool       // whether there has ever been one
	scaled       bool       // whether the last were of true log-probabilities
}

type callKey struct{}

// Caller returns the Call that ctx carries, or an empty one.
func Caller(ctx context.Context) *Call {
	if c, ok := ctx.Value(callKey{}).(*Call); ok {
		return c
	}
	return new(Call)
}

// Open returns the context in which a wrapper calls its Scorer. The Call starts
// with the wishes of the wrapper's own caller.
func (c *Call) Open(ctx context.Context) context.Context {
	outer := Caller(ctx)
	c.Cut, c.Whole, c.search = outer.Cut, outer.Whole, outer.search
	c.Reset()
	return context.WithValue(ctx, callKey{}, c)
}

// Reset readies c for another call in the same context.
func (c *Call) Reset() { c.declarations = 0 }

// Declare says that a reply's rows are partial, and what each leaves out.
func (c *Call) Declare(tails []Tail) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.declarations++; c.declarations == 1 {
		c.tails, c.partial, c.scaled = append(c.tails[:0], tails...), true, false
	}
	c.scaled = c.scaled || slices.ContainsFunc(tails, func(t Tail) bool { return t.Mass > 0 })
}

// Partial reports whether the Scorer gives partial rows.
func (c *Call) Partial() bool { return c.partial }

// Tail returns what row i of a reply of some rows leaves out. Where a wrapper has
// split the call or answered from a cache, the row's own values have to tell.
func (c *Call) Tail(i, rows int, values []float32) Tail {
	switch {
	case c.declarations == 1 && len(c.tails) == rows:
		return c.tails[i]
	case c.scaled:
		return TailOf(values, len(values))
	case c.partial:
		return Tail{Count: TailOf(values, len(values)).Count}
	}
	return Tail{}
}

// A Search answers for the rows that it made. R is beam.Row, which a leaf cannot import.
type Search[R any] interface {
	Unrectified(row R)            // notes that a rectifier left the row as it was
	Unscored(row R)               // notes that a token it may want has no true score
	Inexact(row R, bound float64) // notes how far the row's log-probabilities may be off
	// AppendSpared appends the tokens that a sparing Cut may not remove.
	AppendSpared(dst []int, row R) []int
}

// Start returns the context in which a search calls its Scorer.
func Start[R any](ctx context.Context, c *Call, s Search[R]) context.Context {
	c.search = s
	return context.WithValue(ctx, callKey{}, c)
}

// SearchOf returns the search that is calling, or one that does nothing.
func SearchOf[R any](ctx context.Context) Search[R] {
	if s, ok := Caller(ctx).search.(Search[R]); ok {
		return s
	}
	return noSearch[R]{}
}

type noSearch[R any] struct{}

func (noSearch[R]) Unrectified(R)                     {}
func (noSearch[R]) Unscored(R)                        {}
func (noSearch[R]) Inexact(R, float64)                {}
func (noSearch[R]) AppendSpared(dst []int, _ R) []int { return dst }
