package plumb

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
)

// A batch has about this many hypotheses, which is enough to share the cost of
// reading the weights, and at most this many tokens of input, unless [Batch] says otherwise.
const (
	usualBatchRows   = 64
	usualBatchTokens = 2048
)

// fillsPerBatch is how many times its first jobs a batch may hold, if it refills.
const fillsPerBatch = 4

// rowsOf returns the hypotheses that a search has at once.
func rowsOf(o beam.Options) int {
	if o.Sampling != nil {
		return max(1, o.NBest)
	}
	return max(1, o.Width)
}

// needOf estimates the bytes that a search takes for an input of so many tokens.
func (p *plan) needOf(input int, o beam.Options) int64 {
	// A beam's hypotheses share all but about their last tokens. Samples share nothing.
	const unshared = 16
	length := min(o.MaxLen, p.maxOutput)
	own := min(length, unshared)
	if o.Sampling != nil || o.Groups > 1 {
		if own = length; !p.continues {
			own = min(length, 2*input+unshared)
		}
	}
	var need int64
	for _, g := range append([]*Generator{p.Generator}, p.ensemble...) {
		need += g.model.need(input, rowsOf(o), own) + g.model.need(0, 1, min(length-own, 4*usualMaxLen))
	}
	return need
}

func (p *plan) needOfJob(j *job) int64 {
	o := j.search
	if j.outputs != nil {
		o.Width = min(len(j.outputs), usualBatchRows)
	}
	return p.needOf(len(j.input), o)
}

func (p *plan) overBudget(kind error, need int64, o beam.Options) error {
	const mebibyte = 1 << 20
	return failf(kind, "a search of %d hypotheses needs about %d MiB, above the limit of %d MiB (%v allows more)",
		rowsOf(o), need/mebibyte+1, p.budget/mebibyte, optionName("Memory"))
}

// reserve waits until the budget has room for some jobs. Callers are served in the order they came.
func (p *plan) reserve(ctx context.Context, jobs []*job) (release func(), err error) {
	var need int64
	for _, j := range jobs {
		need += p.needOfJob(j)
	}
	need = min(need, p.budget)
	if err := p.free.Acquire(ctx, need); err != nil {
		return nil, fmt.Errorf("plumb: %w", err)
	}
	return func() { p.free.Release(need) }, nil
}

// batchSize returns the most texts in a batch.
func (p *plan) batchSize() int {
	size := max(1, cmp.Or(p.cachedRows, usualBatchRows)/rowsOf(p.search))
	override(&size, p.batch)
	if p.stream != nil {
		return 1
	}
	return size
}

// batches groups the jobs that are not done, the longest first. Where the model
// frees what a finished job held, a batch has more than run at once, and the search refills from them.
func (p *plan) batches(jobs []*job) (batches [][]*job) {
	jobs = pending(jobs)
	slices.SortStableFunc(jobs, func(a, b *job) int { return len(b.input) - len(a.input) })
	for len(jobs) > 0 {
		n := len(p.atOnce(jobs))
		if p.refills && n > 1 && !slices.ContainsFunc(jobs, func(j *job) bool { return j.holdsLen || j.outputs != nil }) {
			n = min(fillsPerBatch*n, len(jobs))
		}
		batches, jobs = append(batches, jobs[:n]), jobs[n:]
	}
	return batches
}

// atOnce returns the first jobs, as many as may be searched together. They leave half the budget to other callers.
func (p *plan) atOnce(jobs []*job) []*job {
	n, need, rows := 1, p.needOfJob(jobs[0]), rowsOf(jobs[0].search)
	for ; n < min(len(jobs), p.batchSize()); n++ {
		need, rows = need+p.needOfJob(jobs[n]), rows+rowsOf(jobs[n].search)
		if need > p.budget/2 || p.batch == nil && (rows > usualBatchRows || (n+1)*len(jobs[0].input) > usualBatchTokens) {
			break
		}
	}
	return jobs[:n]
}
