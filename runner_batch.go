package plumb

import (
	"cmp"
	"slices"

	"github.com/plumb/plumb/beam"
)

// This file decides which jobs run together, and how much memory they take.

// A batch has about this many hypotheses, which is enough to share the cost of
// reading the weights, and at most this many tokens of input, unless [Batch] says otherwise.
const (
	usualBatchRows   = 64
	usualBatchTokens = 2048
)

// fillsPerBatch is how many times its first jobs a batch may hold, if it refills.
const fillsPerBatch = 4

// need estimates the bytes that a search takes for an input of so many tokens.
func (r *runner) need(input int, o beam.Options) int64 {
	traits := r.models[0].Traits()
	// A beam's hypotheses share all but about their last tokens. Samples and groups share nothing.
	const unshared = 16
	length := min(o.MaxLen, traits.MaxOutput)
	own := min(length, unshared)
	if o.Sampling != nil || o.Groups > 1 {
		own = length
		if !traits.DecoderOnly {
			own = min(length, 2*input+unshared)
		}
	}
	var need int64
	for _, model := range r.models {
		need += model.Need(input, rowsOf(o), own) + model.Need(0, 1, min(length-own, 4*usualMaxLen))
		if r.bans != nil {
			need += model.Need(input, 1, min(length, 4*usualMaxLen)) // to look ahead
		}
	}
	return need
}

func (r *runner) needOfJob(j *job) int64 {
	o := j.search
	if given := r.givenRows(j); given > rowsOf(o) {
		o.Width = given
		o.Sampling = nil
	}
	return r.need(len(j.input), o)
}

// givenRows returns how many of a job's outputs or choices are scored at once.
func (r *runner) givenRows(j *job) int {
	n := len(j.outputs)
	if j.choices != nil {
		n = len(j.choices.outputs)
	}
	return r.withinMaxRows(min(n, usualBatchRows))
}

// withinMaxRows returns rows, or the most that every model takes at once if that is less.
func (r *runner) withinMaxRows(rows int) int {
	for _, model := range r.models {
		rows = min(rows, cmp.Or(model.Traits().MaxRows, rows))
	}
	return rows
}

// checkFits returns an error of some kind if one search would exceed the whole budget.
func (r *runner) checkFits(kind error, input int, o beam.Options) error {
	need := r.need(input, o)
	if need <= r.budget.Total() {
		return nil
	}
	const mebibyte = 1 << 20
	return failf(kind, "a search of %d hypotheses needs about %d MiB, above the limit of %d MiB (%v allows more)",
		rowsOf(o), need/mebibyte+1, r.budget.Total()/mebibyte, optionName("Memory"))
}

// batchSize returns the most searches like o in a batch.
func (r *runner) batchSize(o beam.Options) int {
	rows := r.withinMaxRows(cmp.Or(r.models[0].Traits().CachedRows, usualBatchRows))
	return cmp.Or(r.batch, max(1, rows/rowsOf(o)))
}

// batches groups the jobs that are not done, the longest first. Where the model
// frees what a finished job held, a batch has more than run at once, and the search refills from them.
func (r *runner) batches(jobs []*job) [][]*job {
	jobs = longestFirst(pending(jobs))
	needsOwnPass := func(j *job) bool { return j.holdsLength || j.outputs != nil || j.choices != nil }
	refills := r.models[0].Traits().Refills && r.bans == nil && !slices.ContainsFunc(jobs, needsOwnPass)
	var batches [][]*job
	for len(jobs) > 0 {
		n := len(r.atOnce(jobs))
		if refills && n > 1 {
			n = min(fillsPerBatch*n, len(jobs))
		}
		batches = append(batches, jobs[:n])
		jobs = jobs[n:]
	}
	return batches
}

func longestFirst(jobs []*job) []*job {
	slices.SortStableFunc(jobs, func(a, b *job) int { return len(b.input) - len(a.input) })
	return jobs
}

// atOnce returns the first jobs, as many as may be searched together. They leave half the budget to other callers.
func (r *runner) atOnce(jobs []*job) []*job {
	most := min(len(jobs), r.batchSize(jobs[0].search))
	need, rows := r.needOfJob(jobs[0]), rowsOf(jobs[0].search)
	for n := 1; n < most; n++ {
		need += r.needOfJob(jobs[n])
		rows += rowsOf(jobs[n].search)
		isUsual := rows <= usualBatchRows && (n+1)*len(jobs[0].input) <= usualBatchTokens
		if need > r.budget.Total()/2 || r.withinMaxRows(rows) < rows || r.batch == 0 && !isUsual {
			return jobs[:n]
		}
	}
	return jobs[:most]
}
