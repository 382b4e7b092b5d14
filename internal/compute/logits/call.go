package logits

import (
	"context"
	"slices"
	"sync"
)

// A Call is what a Scorer and its caller tell each other beside the rows and the reply.
//
// # Why it travels in the context
//
// A search and a model are often several wrappers apart, and some of those are a
// user's, who has never heard of this type. An optional method on the Scorer would
// be lost at the first such wrapper. Every wrapper passes on its context, so that
// is where the Call is. A search makes the context once and changes the Call in
// place, which keeps a step from allocating.
//
// # What it carries
//
// Down, from the caller to the Scorer, set before Score is called:
//
//   - Cut and Whole, from which a Scorer of partial rows knows how much to list;
//   - the [Search], which takes notes on rows for its result.
//
// Up, from the Scorer to the caller, read after Score has returned:
//
//   - that the rows are partial, and the [Tail] of each: see Declare;
//   - what to release when the search is over: see CloseAtEnd.
//
// # Who holds one
//
// A search has one, from [Start] to End. A wrapper that only forwards rows has none,
// so the two sides share a Call as if it were not there. A wrapper that rewrites
// rows changes what they leave out. It therefore calls its Scorer with a Call of its
// own, from Open, and then declares the new Tails to [Caller]. [Rewriter] does both.
//
// The zero value is ready for Start or Open, and serves one call of Score after another.
type Call struct {
	Cut   Cut  // how the reply will be rectified
	Whole bool // whether the caller has use only for whole rows

	search any   // a Search of some row type, or nil
	top    *Call // the search's own Call, or nil

	mu           sync.Mutex // a wrapper may call several Scorers at once
	declarations int        // in this call of Score
	tails        []Tail     // of the first of them
	partial      bool       // whether there has ever been one
	closers      []Closer   // in the search's own Call
}

type callKey struct{}

// Caller returns the Call that ctx carries, or an empty one.
func Caller(ctx context.Context) *Call {
	if c, ok := ctx.Value(callKey{}).(*Call); ok {
		return c
	}
	return new(Call)
}

// Start returns the context in which a search calls its Scorer. End must follow.
func Start[R any](ctx context.Context, c *Call, s Search[R]) context.Context {
	c.search = s
	c.top = c
	return context.WithValue(ctx, callKey{}, c)
}

// Open returns the context in which a wrapper calls its Scorer. The Call starts
// with the wishes of the wrapper's own caller.
func (c *Call) Open(ctx context.Context) context.Context {
	outer := Caller(ctx)
	c.Cut, c.Whole = outer.Cut, outer.Whole
	c.search, c.top = outer.search, outer.top
	c.Reset()
	return context.WithValue(ctx, callKey{}, c)
}

// Reset readies c for another call of Score in the same context.
func (c *Call) Reset() { c.declarations = 0 }

// Declare says that a reply's rows are partial, and what each leaves out.
func (c *Call) Declare(tails []Tail) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.partial = true
	c.declarations++
	if c.declarations == 1 {
		c.tails = append(c.tails[:0], tails...)
	}
}

// Partial reports whether the Scorer gives partial rows.
func (c *Call) Partial() bool { return c.partial }

// Tail returns what row i of a reply of some rows leaves out. Where a wrapper has
// split the call or answered from a cache, the row's own values have to tell.
func (c *Call) Tail(i, rows int, values []float32) Tail {
	switch {
	case c.declarations == 1 && len(c.tails) == rows:
		return c.tails[i]
	case c.partial:
		return TailOf(values, len(values))
	}
	return Tail{}
}

// A Closer is a Scorer that holds something for a search. It must be comparable.
type Closer interface{ Close() error }

// CloseAtEnd has s closed once when the calling search is over, however often it
// asks. It does nothing if the caller is not a search.
func (c *Call) CloseAtEnd(s Closer) {
	if c.top == nil {
		return
	}
	c.top.mu.Lock()
	defer c.top.mu.Unlock()
	if !slices.Contains(c.top.closers, s) {
		c.top.closers = append(c.top.closers, s)
	}
}

// End closes what was given to CloseAtEnd.
func (c *Call) End() {
	for _, s := range c.closers {
		_ = s.Close() // the search has its result, whatever becomes of the storage
	}
	c.closers = nil
}

// A Search takes notes on the rows that it made, and answers questions about them.
// R is beam.Row, which this package cannot import.
type Search[R any] interface {
	Unrectified(row R)            // notes that a rectifier left the row as it was
	Unscored(row R)               // notes that a token it may want has no true score
	Inexact(row R, bound float64) // notes how far the row's log-probabilities may be off
	// AppendSpared appends the tokens that a sparing Cut may not remove.
	AppendSpared(dst []int, row R) []int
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
