package plumb

import (
	"context"
	"fmt"
	"iter"
	"time"
)

// GenerateAll is [Generator.Generate] for many texts, several times faster since
// it searches them in batches. It yields a Result and an error for each text, in
// order, and a text that fails does not stop the rest. A bad option, or the end
// of ctx, yields one error and ends the sequence.
//
// Texts is read ahead on a goroutine of its own, by at most eight batches. When
// it pauses, what has come is answered, so it may wait for an answer. If the
// loop ends early, that goroutine ends with the next text.
func (g *Generator) GenerateAll(ctx context.Context, texts iter.Seq[string], opts ...Option) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		p, err := g.planCall(ctx, generating, "GenerateAll", opts)
		if err != nil {
			yield(Result{}, err)
			return
		}
		runAll(ctx, p, texts, p.newJob, yield)
	}
}

const batchesPerWindow = 8

// runAll works through items a window at a time. Windows start at one batch and
// double: output begins at once, and an interrupt costs little of what was done.
func runAll[Item any](ctx context.Context, p *plan, items iter.Seq[Item], newJob func(context.Context, int, Item) *job, yield func(Result, error) bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	q := queue[Item]{arrived: make(chan Item), plan: p, newJob: newJob}
	go q.fill(ctx, items)

	for size := p.batchSize(); !q.ended; size = min(2*size, batchesPerWindow*p.batchSize()) {
		window, err := q.take(ctx, size)
		if err == nil {
			err = p.fitDelta(ctx, window)
		}
		if err != nil {
			yield(Result{}, err)
			return
		}
		batchOf := map[*job][]*job{}
		for _, batch := range p.batches(window) {
			for _, j := range batch {
				batchOf[j] = batch
			}
		}
		for _, j := range window {
			p.run(ctx, batchOf[j])
			if !yield(j.result, j.err) || j.err != nil && ctx.Err() != nil {
				return
			}
		}
	}
}

// A queue reads ahead of the search, so that it can tell when its source has no more to give for now.
type queue[Item any] struct {
	arrived chan Item
	plan    *plan
	newJob  func(context.Context, int, Item) *job
	taken   int
	ended   bool
}

func (q *queue[Item]) fill(ctx context.Context, items iter.Seq[Item]) {
	defer close(q.arrived)
	for item := range items {
		select {
		case q.arrived <- item:
		case <-ctx.Done():
			return
		}
	}
}

// take returns the next n jobs, or fewer if the source pauses. Before either, it waits for those that AutoDelta needs.
func (q *queue[Item]) take(ctx context.Context, n int) (jobs []*job, err error) {
	const pause = 50 * time.Millisecond
	wanted := 0
	if q.plan.unfitted {
		wanted = fitInputs
	}
	for !q.ended && (len(jobs) < n || wanted > 0) && ctx.Err() == nil {
		var paused <-chan time.Time
		if len(jobs) > 0 && wanted <= 0 {
			paused = time.After(pause)
		}
		select {
		case item, ok := <-q.arrived:
			if q.ended = !ok; ok {
				q.taken++
				j := q.newJob(ctx, q.taken, item)
				if jobs = append(jobs, j); !j.done {
					wanted--
				}
			}
		case <-paused:
			return jobs, nil
		case <-ctx.Done():
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("plumb: %w", err)
	}
	return jobs, nil
}
