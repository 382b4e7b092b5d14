package plumb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/lm/remote"
)

// A job is one text on its way to a Result.
type job struct {
	text   string
	input  []int
	search beam.Options
	// outputs, if not nil, are scored in place of a search.
	outputs  [][]int
	holdsLen bool // MinLen is to come from the greedy output

	done   bool
	result Result
	err    error
}

func (j *job) warn(kind WarningKind, format string, args ...any) {
	j.result.Warnings = append(j.result.Warnings, Warning{kind, fmt.Sprintf(format, args...)})
}

func (j *job) fail(err error) { j.done, j.err = true, err }

// newJob prepares the search for the nth text of a call. A job that needs none is done.
func (p *plan) newJob(ctx context.Context, n int, text string) *job {
	j := &job{text: text, holdsLen: p.holdLength}
	if script.AllBlank(text) {
		j.done, j.result = true, Result{Hypothesis: beam.Hypothesis{Finished: true}, End: EndToken}
		return j
	}
	if err := p.read(ctx, j); err != nil {
		j.fail(err)
		return j
	}
	o, err := p.searchAfter(ctx, text)
	if err != nil {
		j.fail(err)
		return j
	}
	p.adapt(&o, j.input)
	if o.Sampling != nil {
		// Each text draws by itself, whatever batch it falls in.
		own := *o.Sampling
		own.Seed = own.Seed*0x9e3779b97f4a7c15 + uint64(n)
		o.Sampling = &own
	}
	o.MaxLen = min(o.MaxLen, p.room(j))
	o.MinLen = min(o.MinLen, o.MaxLen)
	j.search = o
	if need := p.needOf(len(j.input), o); need > p.budget {
		j.fail(p.overBudget(ErrTooLong, need, o))
	}
	return j
}

// adapt sets what depends on the input, where the call has left the model's own value.
func (p *plan) adapt(o *beam.Options, input []int) {
	own := p.own
	p.model.adapt(&own, input)
	if p.maxLen == nil && o.MaxLen == p.own.MaxLen && !p.constrained() {
		o.MaxLen = own.MaxLen
	}
	if p.minLen == nil && o.MinLen == p.own.MinLen && !p.constrained() {
		o.MinLen = own.MinLen
	}
	if n := cmp.Or(p.noCopy, own.NoCopy); n > 0 {
		o.NoCopy, o.Source = n, input
	}
}

// room returns the most tokens that the model can write after j's input.
func (p *plan) room(j *job) int {
	if p.continues {
		return p.maxOutput - len(j.input)
	}
	return p.maxOutput
}

// run finishes the jobs that are not done, together. One that fails does not fail the others.
func (p *plan) run(ctx context.Context, jobs []*job) {
	if jobs = pending(jobs); len(jobs) == 0 {
		return
	}
	var out *streamer
	if p.stream != nil && len(jobs) == 1 && !p.weighsRisk() {
		out = &streamer{plan: p, start: len(jobs[0].search.Prefix)}
		jobs[0].search.Stream = func(_ int, tokens []int) { out.add(ctx, tokens) }
	}
	found, err := p.searchAll(ctx, jobs)
	for i, j := range jobs {
		switch {
		case i < len(found) && len(found[i].Hypotheses) > 0:
			j.fail(p.conclude(ctx, j, found[i]))
			if found[i].Reason == beam.Canceled {
				j.err = err
			}
		case len(jobs) > 1 && ctx.Err() == nil:
			p.run(ctx, jobs[i:i+1]) // alone, it gets an error of its own, or none
		case errors.Is(err, beam.ErrNoHypothesis) && p.threshold > 0 && len(j.search.RequiredAny) > 0:
			j.fail(failf(beam.ErrNoHypothesis, "%v (%v may have removed its tokens)", err, optionName("Delta")))
		case errors.Is(err, remote.ErrTooLong):
			j.fail(failf(ErrTooLong, "%v", err))
		default:
			j.fail(err)
		}
	}
	if p.stream != nil && len(jobs) == 1 {
		out.finish(p.stream, jobs[0].result.Text)
	}
}

// pending returns a new list of the jobs that are not done.
func pending(jobs []*job) []*job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.done })
}

// searchAll waits for memory, and searches or scores.
func (p *plan) searchAll(ctx context.Context, jobs []*job) ([]beam.Result, error) {
	first := p.atOnce(jobs)
	release, err := p.reserve(ctx, first)
	if err != nil {
		return nil, err
	}
	defer release()
	scorer, prompts, err := p.begin(jobs)
	if err != nil {
		return nil, err
	}
	if jobs[0].outputs != nil {
		return p.scoreAll(ctx, scorer, prompts, jobs)
	}
	if slices.ContainsFunc(jobs, func(j *job) bool { return j.holdsLen }) {
		if err := p.holdLengths(ctx, scorer, prompts, jobs); err != nil {
			return nil, err
		}
	}
	search := beam.SearchBatch
	if p.exact {
		search = beam.ExactBatch
	}
	opts := jobs[0].search
	rows := 0
	for _, j := range first {
		rows += rowsOf(j.search)
	}
	opts.MaxRows = min(rows, cmp.Or(opts.MaxRows, rows))
	opts.PerInput = func(i int, own *beam.Options) { *own = jobs[i].search }
	return search(ctx, p.rectify(scorer, opts), prompts, opts)
}

// begin returns the model's Scorer for some jobs, or its ensemble's, and their prompts.
func (p *plan) begin(jobs []*job) (beam.Scorer, [][]int, error) {
	inputs := make([][]int, len(jobs))
	for i, j := range jobs {
		inputs[i] = j.input
	}
	scorer, prompts, err := p.model.begin(inputs, p.frame)
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("plumb: %w", err)
	case scorer == nil || len(prompts) != len(inputs):
		return nil, nil, fmt.Errorf("plumb: the Model's Begin must give a Scorer and %d prompts, and gave %d", len(inputs), len(prompts))
	case len(p.ensemble) == 0:
		return scorer, prompts, nil
	}
	scorer, err = p.withEnsemble(scorer, inputs)
	return scorer, prompts, err
}

// holdLengths keeps a search with no length penalty from writing little but its required terms.
func (p *plan) holdLengths(ctx context.Context, s beam.Scorer, prompts [][]int, jobs []*job) error {
	greedy, err := beam.SearchBatch(ctx, s, prompts, beam.Options{PerInput: func(i int, own *beam.Options) {
		o := jobs[i].search
		*own = beam.Options{Width: 1, MaxLen: o.MaxLen, EOS: o.EOS, Raw: o.Raw, Prefix: o.Prefix, NoRepeat: o.NoRepeat, Stop: beam.StopEarly}
	}})
	if err != nil {
		return err
	}
	for i, j := range jobs {
		if h := greedy[i].Hypotheses[0]; j.holdsLen && h.Finished {
			j.search.MinLen = max(j.search.MinLen, leastLength(len(h.Tokens)))
		}
	}
	return nil
}

// leastLength returns the MinLen of a constrained search whose free output has n tokens.
func leastLength(n int) int { return n * 2 / 3 }
