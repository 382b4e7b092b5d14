package plumb

import (
	"cmp"
	"context"
	"fmt"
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

// bytesPerToken is what package beam keeps for each token of each hypothesis, and bytesPerPromptToken for a prompt's.
const (
	bytesPerToken       = 128
	bytesPerPromptToken = 8
)

// need estimates the bytes that a search takes for an input of so many tokens.
// Given is the length of the longest output that it is given to score, or 0.
func (r *runner) need(input int, o beam.Options, given int) int64 {
	traits := r.models[0].Traits()
	// A beam's hypotheses share all but about their last tokens. Samples, groups and given outputs share nothing.
	const unshared = 16
	length := min(o.MaxLen, traits.MaxOutput)
	own := min(length, unshared)
	if o.Sampling != nil || o.Groups > 1 {
		own = length
		if !traits.DecoderOnly {
			own = min(length, max(2*input+unshared, o.MinLen))
		}
	}
	own = max(own, given)
	// MaxLen is often far above what is written.
	length = max(own, min(length, max(own+4*usualMaxLen, o.MinLen)))

	perRow := bytesPerToken * int64(length)
	if traits.DecoderOnly {
		perRow += bytesPerPromptToken * int64(input)
	}
	need := int64(rowsOf(o)) * perRow
	for _, model := range r.models {
		need += model.Need(input, rowsOf(o), own) + model.Need(0, 1, length-own)
		if r.bans != nil {
			need += model.Need(input, 1, length) // to look ahead
		}
	}
	return need
}

func (r *runner) needOfJob(j *job) int64 {
	rows, _ := r.givenRows(j)
	return max(r.need(len(j.input), j.search, 0), r.needOfGiven(j, rows))
}

// needOfGiven estimates the bytes that it takes to score so many of a job's outputs or choices at once.
func (r *runner) needOfGiven(j *job, rows int) int64 {
	_, longest := j.given()
	return r.need(len(j.input), beam.Options{Width: rows, MaxLen: j.search.MaxLen}, longest)
}

// givenRows returns how many of a job's outputs or choices are scored at once, and whether the budget allows no more.
func (r *runner) givenRows(j *job) (rows int, limited bool) {
	count, _ := j.given()
	rows = r.withinMaxRows(min(count, usualBatchRows))
	for rows > 1 && r.needOfGiven(j, rows) > r.budget.Largest() {
		rows--
		limited = true
	}
	return rows, limited
}

// withinMaxRows returns rows, or the most that every model takes at once if that is less.
func (r *runner) withinMaxRows(rows int) int {
	for _, model := range r.models {
		rows = min(rows, cmp.Or(model.Traits().MaxRows, rows))
	}
	return rows
}

// checkFits returns an error of some kind if a job needs more than the budget gives to one caller.
func (r *runner) checkFits(kind error, j *job) error {
	need := r.needOfJob(j)
	if need <= r.budget.Largest() {
		return nil
	}
	const mebibyte = 1 << 20
	return failf(kind,
		"a search of %d hypotheses needs about %d MiB, above seven eighths of the limit of %d MiB (%v allows more)",
		rowsOf(j.search), need/mebibyte+1, r.budget.Total()/mebibyte, optionName("Memory"))
}

// reserve returns a session that has its memory.
func (r *runner) reserve(ctx context.Context, jobs []*job) (s *session, err error) {
	s = &session{jobs: jobs}
	var need int64
	for _, j := range r.atOnce(jobs) {
		if err := r.checkFits(ErrTooLong, j); err != nil { // it may have grown since it was prepared
			return nil, err
		}
		need += r.needOfJob(j)
		s.rows += rowsOf(j.search)
	}
	s.given = r.withinMaxRows(max(s.rows, usualBatchRows))
	for _, j := range jobs {
		if rows, limited := r.givenRows(j); limited {
			s.given = min(s.given, rows)
		}
	}
	if r.exact {
		// Most proofs keep far less, so a small budget gives what it can and does not refuse.
		for _, model := range r.models {
			need += model.Traits().SpareBytes
		}
	}
	s.lease, err = r.budget.Acquire(ctx, need)
	if err != nil {
		return nil, fmt.Errorf("plumb: %w", err)
	}
	return s, nil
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
