package plumb

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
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

// newTask prepares the nth text of a call.
func (c *call) newTask(ctx context.Context, n int, text string) task {
	var sentences []sentence.Span
	if c.codec.Translates() && c.settings.form() == codec.FreeText {
		splitter, _ := sentence.New(c.settings.text.From, nil) // a code of the model's own gets the rules for all languages
		sentences = splitter.Split(text)
	}
	if len(sentences) < 2 {
		return taskOf(c.newJob(ctx, uint64(n), text))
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

// placeTerms requires each of the call's terms of one sentence: that whose translation loses least by it.
func (c *call) placeTerms(ctx context.Context, sentences []*job) error {
	terms := c.constraints.terms
	if len(terms) == 0 || len(sentences) == 0 {
		return nil
	}
	trial := func(j *job, required ...[][]int) *job {
		copied := &job{input: j.input, search: j.search, holdsLength: j.holdsLength}
		copied.search.RequiredAny = slices.Concat(c.search.RequiredAny, required)
		return copied
	}
	free := make([]*job, len(sentences))
	bound := make([][]*job, len(terms)) // by term, then by sentence
	for i, j := range sentences {
		free[i] = trial(j)
		for k, term := range terms {
			bound[k] = append(bound[k], trial(j, term))
		}
		j.search.RequiredAny = slices.Clip(c.search.RequiredAny)
	}
	for _, batch := range c.runner.batches(slices.Concat(free, slices.Concat(bound...))) {
		c.runner.run(ctx, batch)
	}
	for k, term := range terms {
		best, leastLoss := -1, math.Inf(1)
		for i, with := range bound[k] {
			if with.err != nil || free[i].err != nil {
				continue
			}
			if loss := free[i].found.Hypotheses[0].LogProb - with.found.Hypotheses[0].LogProb; loss < leastLoss {
				best, leastLoss = i, loss
			}
		}
		if best < 0 {
			return errors.Join(bound[k][0].err, free[0].err)
		}
		sentences[best].search.RequiredAny = append(sentences[best].search.RequiredAny, term)
	}
	return nil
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
	if !c.settings.weighsRisk() { // there the best is known only at the end
		j.search.Stream = func(_ int, tokens []int) { stream.Add(ctx, tokens) }
	}
	return stream
}

// joinSentences makes one Result of those for a text's sentences. Its nth alternative
// joins the nth of each sentence, or the best where one has no more.
func joinSentences(parts []Result, gaps []string) Result {
	joined := joinOutputs(parts, gaps)
	alternatives := 0
	for _, part := range parts {
		alternatives = max(alternatives, len(part.Alternatives))
		for _, w := range part.Warnings {
			if w.Kind != WarnModel || !slices.Contains(joined.Warnings, w) {
				joined.Warnings = append(joined.Warnings, w)
			}
		}
	}
	all := []Result{joined}
	for n := range alternatives {
		nth := slices.Clone(parts)
		for i, part := range parts {
			if n < len(part.Alternatives) {
				nth[i] = part.Alternatives[n]
			}
		}
		all = append(all, joinOutputs(nth, gaps))
	}
	setShares(all, &job{})
	all[0].Alternatives = all[1:]
	return all[0]
}

func joinOutputs(parts []Result, gaps []string) Result {
	joined := Result{Hypothesis: beam.Hypothesis{Finished: true}, End: EndToken}
	joined.Delta = parts[0].Delta
	joined.Seed = parts[0].Seed
	var text strings.Builder
	for i, part := range parts {
		text.WriteString(gaps[i])
		text.WriteString(part.Text)
		joined.Words = append(joined.Words, part.Words...)
		joined.Tokens = append(joined.Tokens, part.Tokens...)
		joined.TokenLogProbs = append(joined.TokenLogProbs, part.TokenLogProbs...)
		joined.LogProb += part.LogProb
		joined.Score += part.Score
		joined.Finished = joined.Finished && part.Finished
		// The whole ends as the last sentence that did not end by itself.
		if joined.End == EndToken || part.End != EndToken {
			joined.End = cmp.Or(part.End, EndEarly) // a search that failed has no ending
			joined.Reason = part.Reason
		}
	}
	joined.Text = text.String()
	joined.Confidence = probability(joined.LogProb)
	return joined
}
