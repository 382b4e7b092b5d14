package plumb

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/plumb/plumb/internal/relay"
	"github.com/plumb/plumb/lm/remote"
)

// GenerateAll is [Generator.Generate] for many texts, several times faster since
// it searches them in batches. It yields a Result and an error for each text, in
// order, and a text that fails does not stop the rest. A bad option, or the end
// of ctx, yields one error and ends the sequence.
//
// Texts is read ahead on a goroutine of its own, by at most eight batches. When
// it pauses, what has come is answered, so it may wait for an answer. If it panics or calls
// [runtime.Goexit], so does the caller's loop, once the texts before it are answered.
// If the loop ends early, that goroutine ends with the next text.
func (g *Generator) GenerateAll(ctx context.Context, texts iter.Seq[string], opts ...Option) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		c, err := g.startCall(ctx, generating, "GenerateAll", opts)
		if err != nil {
			yield(Result{}, err)
			return
		}
		runAll(ctx, c, &queue[string]{items: texts, newTask: c.newTask}, yield)
	}
}

const batchesPerWindow = 8

// runAll works through a queue a window at a time. Windows start at one batch and
// double: output begins at once, and an interrupt costs little of what was done.
func runAll[Item any](ctx context.Context, c *call, q *queue[Item], yield func(Result, error) bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.shareWithinCall()
	q.start(ctx)
	for size := c.batchSize(); !q.ended; size = min(2*size, batchesPerWindow*c.batchSize()) {
		least := 0
		if c.unfitted {
			least = fitInputs
		}
		c.outage = nil
		tasks, jobs := q.take(ctx, least, size)
		if err := ctx.Err(); err != nil {
			yield(Result{}, fmt.Errorf("plumb: %w", err))
			return
		}
		if err := c.fitDelta(ctx, jobs); err != nil {
			yield(Result{}, err)
			return
		}
		batchOf := c.runner.schedule(jobs)
		for _, t := range tasks {
			result, err := c.finish(ctx, t, batchOf)
			if !yield(result, err) || err != nil && ctx.Err() != nil {
				return
			}
		}
	}
	q.relay.Repeat()
}

// A queue reads ahead of the search, so that it can tell when its source has no more to give for now.
type queue[Item any] struct {
	items   iter.Seq[Item]
	newTask func(ctx context.Context, n int, item Item) task

	arrived chan Item
	relay   relay.Relay // of items
	taken   int
	ended   bool
}

func (q *queue[Item]) start(ctx context.Context) {
	q.arrived = make(chan Item)
	go func() {
		defer close(q.arrived)
		q.relay.Run(func() { q.read(ctx) })
	}()
}

func (q *queue[Item]) read(ctx context.Context) {
	for item := range q.items {
		select {
		case q.arrived <- item:
		case <-ctx.Done():
			return
		}
	}
}

// take returns the next tasks and their jobs. It waits until least of those need a
// search, and then goes on until there are most in all, or the source pauses.
func (q *queue[Item]) take(ctx context.Context, least, most int) (tasks []task, jobs []*job) {
	const pause = 50 * time.Millisecond
	searches := 0
	for ctx.Err() == nil && (len(jobs) < most || searches < least) {
		var paused <-chan time.Time
		if len(jobs) > 0 && searches >= least {
			paused = time.After(pause)
		}
		select {
		case item, ok := <-q.arrived:
			if !ok {
				q.ended = true
				return tasks, jobs
			}
			q.taken++
			t := q.newTask(ctx, q.taken, item)
			tasks = append(tasks, t)
			jobs = append(jobs, t.jobs...)
			searches += len(pending(t.jobs))
			if errors.Is(t.jobs[0].err, remote.ErrUnavailable) {
				least = 0 // no more will need one
			}
		case <-paused:
			return tasks, jobs
		case <-ctx.Done():
		}
	}
	return tasks, jobs
}
