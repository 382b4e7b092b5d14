package plumb

import (
	"context"

	"github.com/plumb/plumb/internal/codec"
	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
)

// A task is one text on its way to a Result. It has one job, or one for each
// sentence if it is to be translated: given several at once, a translator drops some.
type task struct {
	jobs []*job
	gaps []string // by job, the space between its text and the one before
}

// taskOf returns the task that is one job.
func taskOf(j *job) task { return task{jobs: []*job{j}, gaps: []string{""}} }

// maxSearches bounds the searches for one text, which are all prepared before the first runs.
const maxSearches = 1 << 16

// newTask prepares the nth text of a call.
func (c *call) newTask(ctx context.Context, n int, text string) task {
	var sentences []sentence.Span
	if c.bySentence() {
		sentences = c.splitter.Split(text)
	}
	if len(sentences) < 2 {
		return taskOf(c.newJob(ctx, uint64(n), text))
	}
	// Each required term is tried in each sentence.
	if most := maxSearches / (1 + len(c.constraints.terms)); len(sentences) > most {
		err := failf(ErrTooLong,
			"the text has %d sentences, and the limit is %d: translate it as a document, or in parts",
			len(sentences), most)
		return taskOf(&job{done: true, err: err})
	}
	var t task
	end := sentences[0].Start
	for i, s := range sentences {
		j := c.newJob(ctx, uint64(i)<<32+uint64(n), text[s.Start:s.End])
		if j.err != nil {
			return taskOf(j)
		}
		if i > 0 {
			j.search.Prefix = c.search.Prefix // Start is for the first alone
		}
		t.jobs = append(t.jobs, j)
		t.gaps = append(t.gaps, text[end:s.Start])
		end = s.End
	}
	if err := c.placeTerms(ctx, pending(t.jobs)); err != nil {
		return taskOf(&job{done: true, err: err})
	}
	return t
}

// runOne runs the only task of a call.
func (c *call) runOne(ctx context.Context, t task) (Result, error) {
	if err := c.fitDelta(ctx, t.jobs); err != nil {
		return Result{}, err
	}
	return c.finish(ctx, t, c.runner.schedule(t.jobs))
}

// A schedule has the batch in which each job runs.
type schedule map[*job][]*job

func (r *runner) schedule(jobs []*job) schedule {
	batchOf := schedule{}
	for _, batch := range r.batches(jobs) {
		for _, j := range batch {
			batchOf[j] = batch
		}
	}
	return batchOf
}

// finish runs the batches that hold a task's jobs, and joins their results. After an error it returns the text so far.
func (c *call) finish(ctx context.Context, t task, batchOf schedule) (Result, error) {
	var parts []Result
	var gaps []string
	var err error
	for i, j := range t.jobs {
		gap := t.gaps[i]
		if i > 0 && gap == "" && !script.Unspaced(script.Last(parts[i-1].Text)) {
			gap = " " // the source's script has no spaces, and the translation's has
		}
		stream := c.streamOf(ctx, j, gap)
		c.runner.run(ctx, batchOf[j])
		var part Result
		part, err = c.conclude(ctx, j)
		if err == nil && c.bySentence() {
			part = c.withoutOmission(ctx, j, part)
		}
		if stream != nil {
			stream.Reach(part.Text)
		}
		parts = append(parts, part)
		gaps = append(gaps, gap)
		if err != nil || part.End == EndStop {
			break
		}
	}
	if len(t.jobs) == 1 {
		return parts[0], err
	}
	return joinSentences(parts, gaps), err
}

// streamOf sends the gap before a job's text, and has its search send that text. It returns nil if nothing is streamed.
func (c *call) streamOf(ctx context.Context, j *job, gap string) *codec.Stream {
	send := c.settings.stream
	if send == nil {
		return nil
	}
	if gap != "" {
		send(gap)
	}
	stream := c.decoder.Stream(len(j.search.Prefix), send)
	if !c.settings.weighsRisk() && j.choices == nil { // with those, the best is known only after the search
		j.search.Stream = func(_ int, tokens []int) { stream.Add(ctx, tokens) }
	}
	return stream
}
