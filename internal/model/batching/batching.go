// Package batching lets concurrent callers share runs of a function that costs
// little more for many than for one, such as a pass over a model's weights.
//
// There is no goroutine. The first caller in line runs the batch for the others,
// and then hands that part on. Callers come back for step after step, so before
// a run it waits for those of the last, about as long as they took the time before.
package batching

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"
)

// A Queue serves callers in the order in which they come, one run at a time.
type Queue[T any] struct {
	run   func(ctx context.Context, batch []T) error
	limit int

	mu      sync.Mutex
	line    []*Caller[T]
	size    int  // of all in line
	led     bool // a caller is gathering or running a batch
	runs    int
	took    time.Duration // the last run
	asleep  int           // its callers that have yet to see their result
	awaited int           // those that have, and should be back by the deadline
	due     time.Time

	// Only the leader uses these.
	callers []*Caller[T]
	batch   []T
}

// New returns a Queue whose batches add up to at most limit, unless one caller alone is larger.
func New[T any](limit int, run func(ctx context.Context, batch []T) error) *Queue[T] {
	return &Queue[T]{run: run, limit: limit}
}

// A Caller is one goroutine's place in a Queue, kept from step to step. The zero value works.
type Caller[T any] struct {
	work  T
	size  int
	leads bool
	wake  chan struct{} // it leads, or its result is ready
	err   error

	left    time.Time     // when its last step returned
	away    time.Duration // between its last two steps
	awaited int           // the run after which it was counted in Queue.awaited
}

var errPanicked = errors.New("the pass that this step shared with other callers panicked")

// Do has work run in a batch. Once ctx is done it returns as soon as no run holds
// work. Only a run that serves a single caller is given that caller's ctx.
func (q *Queue[T]) Do(ctx context.Context, c *Caller[T], work T, size int) error {
	if c.wake == nil {
		c.wake = make(chan struct{}, 1)
	}
	if !c.left.IsZero() {
		c.away = time.Since(c.left)
	}
	c.work, c.size = work, size
	c.err = errPanicked // unless the run returns
	if !q.join(c) {
		select {
		case <-c.wake:
		case <-ctx.Done():
			if q.withdraw(c) {
				return ctx.Err()
			}
			<-c.wake
		}
	}
	defer q.leave(c)
	if c.leads {
		q.lead(ctx)
	}
	return c.err
}

// join puts c in line, and reports whether it leads.
func (q *Queue[T]) join(c *Caller[T]) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if c.awaited > 0 && c.awaited == q.runs {
		q.awaited--
	}
	c.awaited = 0
	c.leads = !q.led
	q.led = true
	q.line = append(q.line, c)
	q.size += c.size
	return c.leads
}

// withdraw takes c out of line, unless it is in a run or has been told to lead one.
func (q *Queue[T]) withdraw(c *Caller[T]) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.line, c)
	if i < 0 || c.leads {
		return false
	}
	q.line = slices.Delete(q.line, i, i+1)
	q.size -= c.size
	return true
}

// leave notes when c should be back. One that takes half as long as a run is not
// worth waiting for, and one that never returns costs a small part of a run.
func (q *Queue[T]) leave(c *Caller[T]) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.asleep--
	c.left = time.Now()
	if 2*c.away < q.took {
		c.awaited = q.runs
		q.awaited++
		if due := c.left.Add(c.away*3/2 + q.took/32); due.After(q.due) {
			q.due = due
		}
	}
}

// lead runs the next batch, which starts with the leader's own work.
func (q *Queue[T]) lead(ctx context.Context) {
	// The wait is far shorter than a timer's resolution, and those awaited need the core.
	for !q.gather() {
		runtime.Gosched()
	}
	defer q.finish(time.Now())
	if len(q.batch) > 1 {
		ctx = context.Background()
	}
	err := q.run(ctx, q.batch)
	for _, c := range q.callers {
		c.err = err
	}
}

// gather takes a batch from the line, unless more callers are about to join it.
func (q *Queue[T]) gather() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.asleep > 0 || q.awaited > 0 && q.size < q.limit && time.Now().Before(q.due) {
		return false
	}
	size := 0
	for _, c := range q.line {
		if size > 0 && size+c.size > q.limit {
			break
		}
		q.callers = append(q.callers, c)
		q.batch = append(q.batch, c.work)
		size += c.size
	}
	q.line = slices.Delete(q.line, 0, len(q.callers))
	q.size -= size
	q.runs++
	q.awaited = 0
	return true
}

// finish wakes the callers of a run, and the next leader if anyone is in line.
func (q *Queue[T]) finish(started time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.took = time.Since(started)
	q.asleep = len(q.callers)
	for _, c := range q.callers[1:] {
		c.wake <- struct{}{}
	}
	clear(q.callers)
	clear(q.batch)
	q.callers, q.batch = q.callers[:0], q.batch[:0]
	q.led = len(q.line) > 0
	if q.led {
		q.line[0].leads = true
		q.line[0].wake <- struct{}{}
	}
}
