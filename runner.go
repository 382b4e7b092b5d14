package plumb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/backend"
	"github.com/plumb/plumb/internal/ban"
	"github.com/plumb/plumb/internal/budget"
	"github.com/plumb/plumb/internal/model/kvcache"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/lm/remote"
)

// A job is one search, or the scoring of some given outputs, for one input.
type job struct {
	text        string
	input       []int
	search      beam.Options
	holdsLength bool       // MinLen is to come from the greedy output
	choices     *choiceSet // that the search is among, or nil
	outputs     [][]int    // if not nil, these are scored in place of a search
	longest     int        // of the outputs, in tokens
	warnings    []Warning  // about the input

	done  bool
	found beam.Result // with given outputs, they are its hypotheses, in order
	tally *tally      // of the choices, if the search was not cancelled
	err   error       // which may come with hypotheses
}

func (j *job) fail(err error) {
	j.done = true
	j.err = err
}

// given returns how many outputs or choices a job has to score, and the tokens of the longest.
func (j *job) given() (count, longest int) {
	if j.choices != nil {
		return len(j.choices.outputs), j.choices.longest
	}
	return len(j.outputs), j.longest
}

// addOutput gives a job one more output to score.
func (j *job) addOutput(tokens []int) {
	j.outputs = append(j.outputs, tokens)
	j.longest = max(j.longest, len(tokens))
}

// pending returns a new list of the jobs that are not done.
func pending(jobs []*job) []*job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.done })
}

// A runner runs the jobs of one call on the model, within the Generator's memory. It knows tokens, and no text.
type runner struct {
	models    []backend.Model // the Generator's, and then those of its ensemble
	frame     tokenizer.Frame
	sharing   kvcache.Sharing
	rectifier rectifier
	bans      *ban.List // or nil
	exact     bool
	budget    *budget.Budget
	batch     int // the most jobs at once; 0 leaves that to their sizes
}

// run finishes the jobs that are not done, together. One that fails does not fail the others.
func (r *runner) run(ctx context.Context, jobs []*job) {
	jobs = pending(jobs)
	if len(jobs) == 0 {
		return
	}
	var shared error // what befalls a job even if it has hypotheses
	err := r.inSession(ctx, jobs, func(s *session) error {
		if jobs[0].outputs != nil {
			return r.scoreOutputs(ctx, s)
		}
		err := r.search(ctx, s)
		if ctx.Err() == nil {
			shared = r.tallyChoices(ctx, s)
		}
		return err
	})
	if errors.Is(err, backend.ErrClose) {
		shared = err
	}
	// An outage is no job's fault, and has had its retries.
	mayBeAnothers := len(jobs) > 1 && ctx.Err() == nil && !errors.Is(err, remote.ErrUnavailable)
	for i, j := range jobs {
		switch {
		case j.found.Reason == beam.Canceled:
			j.fail(err)
		case len(j.found.Hypotheses) > 0:
			j.done = true
			j.err = shared
		case mayBeAnothers:
			r.run(ctx, jobs[i:i+1]) // alone, it gets an error of its own, or none
		default:
			j.fail(r.explain(j, err))
		}
	}
}

func (r *runner) explain(j *job, err error) error {
	switch {
	case errors.Is(err, beam.ErrNoHypothesis) && r.rectifier.threshold > 0 && len(j.search.RequiredAny) > 0:
		return failf(beam.ErrNoHypothesis, "%v (%v may have removed its tokens)", err, optionName("Delta"))
	case errors.Is(err, beam.ErrNoHypothesis) && r.bans != nil:
		return failf(beam.ErrNoHypothesis, "%v (%v may have closed every way on)", err, optionName("Ban"))
	case errors.Is(err, remote.ErrTooLong):
		return failf(ErrTooLong, "%v", err)
	}
	return err
}

// A session is a batch of jobs with the memory and the Scorers that serve it.
type session struct {
	jobs    []*job
	rows    int // the most that may be searched at once
	given   int // the most given outputs that may be scored at once
	lease   *budget.Lease
	scorer  beam.Scorer
	prompts [][]int
	begun   []backend.Session // all that is to be closed
}

// inSession waits for memory and begins the models. It releases both when use has returned, or panicked.
func (r *runner) inSession(ctx context.Context, jobs []*job, use func(*session) error) (err error) {
	s, err := r.reserve(ctx, jobs)
	if err != nil {
		return err
	}
	defer s.lease.Release()
	defer func() {
		for _, begun := range s.begun {
			defer func() { // so that each is closed even if another's Close panics
				if closeErr := begun.Close(); closeErr != nil {
					err = errors.Join(err, closeErr)
				}
			}()
		}
	}()
	s.scorer, s.prompts, err = r.begin(s)
	if err != nil {
		return err
	}
	return use(s)
}

// begin returns a new Scorer of the model or its ensemble for a session's jobs, and their prompts.
func (r *runner) begin(s *session) (beam.Scorer, [][]int, error) {
	inputs := make([][]int, len(s.jobs))
	for i, j := range s.jobs {
		inputs[i] = j.input
	}
	var members []beam.Member
	first := len(s.begun)
	for _, model := range r.models {
		begun, err := model.Begin(inputs, r.frame, r.sharing)
		if err != nil {
			return nil, nil, fmt.Errorf("plumb: %w", err)
		}
		s.begun = append(s.begun, begun)
		members = append(members, beam.Member{Scorer: begun.Scorer, Weight: 1})
	}
	if len(members) == 1 {
		return members[0].Scorer, s.begun[first].Prompts, nil
	}
	return beam.Ensemble(members...), s.begun[first].Prompts, nil
}

// search gives each job of a session what its search finds.
func (r *runner) search(ctx context.Context, s *session) error {
	if err := holdLengths(ctx, s); err != nil {
		return err
	}
	opts := s.jobs[0].search
	opts.MaxRows = min(s.rows, cmp.Or(opts.MaxRows, s.rows))
	opts.PerInput = func(i int, own *beam.Options) {
		*own = s.jobs[i].search
		if stream := own.Stream; stream != nil {
			own.Stream = func(input int, tokens []int) { s.lease.Pause(func() { stream(input, tokens) }) }
		}
	}
	search := beam.SearchBatch
	if r.exact {
		search = beam.ExactBatch
	}
	found, err := search(ctx, r.rectifier.wrap(r.withBans(ctx, s), opts), s.prompts, opts)
	for i, result := range found {
		s.jobs[i].found = result
	}
	return err
}

// withBans returns the session's Scorer under the bans. A second one looks ahead, and is begun only if it is needed.
func (r *runner) withBans(ctx context.Context, s *session) beam.Scorer {
	if r.bans == nil || s.jobs[0].choices != nil { // choices are banned by being left out
		return s.scorer
	}
	var ahead beam.Scorer
	return r.bans.Wrap(s.scorer, ban.Search{
		Lengths: func(input int) (forced, maxLen int) {
			return len(s.jobs[input].search.Prefix), s.jobs[input].search.MaxLen
		},
		LookAhead: func(rows []beam.Row) ([]float32, error) {
			if ahead == nil {
				scorer, _, err := r.begin(s)
				if err != nil {
					return nil, err
				}
				ahead = scorer
			}
			return ahead.Score(ctx, rows)
		},
	})
}

// holdLengths keeps a search with no length penalty from writing little but its required terms.
func holdLengths(ctx context.Context, s *session) error {
	if !slices.ContainsFunc(s.jobs, func(j *job) bool { return j.holdsLength }) {
		return nil
	}
	greedy, err := beam.SearchBatch(ctx, s.scorer, s.prompts, beam.Options{PerInput: func(i int, own *beam.Options) {
		o := s.jobs[i].search
		*own = beam.Options{
			Width: 1, MaxLen: o.MaxLen, EOS: o.EOS, Raw: o.Raw,
			Prefix: o.Prefix, NoRepeat: o.NoRepeat, Stop: beam.StopEarly,
		}
	}})
	if err != nil {
		return err
	}
	for i, j := range s.jobs {
		if h := greedy[i].Hypotheses[0]; j.holdsLength && h.Finished {
			j.search.MinLen = max(j.search.MinLen, leastLength(len(h.Tokens)))
		}
	}
	return nil
}

// scoreOutputs gives each job of a session its outputs as hypotheses.
func (r *runner) scoreOutputs(ctx context.Context, s *session) error {
	var outputs []givenOutput
	for i, j := range s.jobs {
		for _, tokens := range j.outputs {
			outputs = append(outputs, givenOutput{job: i, tokens: tokens, opts: j.search})
		}
	}
	scored, err := r.score(ctx, s, outputs, nil)
	if err != nil {
		return err
	}
	for i, h := range scored {
		found := &s.jobs[outputs[i].job].found
		h.Finished = true
		found.Hypotheses = append(found.Hypotheses, h)
	}
	return nil
}

// A givenOutput is tokens to be scored as the output of one of a session's jobs.
type givenOutput struct {
	job    int
	tokens []int
	opts   beam.Options
}

// score scores outputs, which come in the order of their jobs. Watch, if it is not
// nil, is shown the row that follows the first so many tokens of each output.
func (r *runner) score(
	ctx context.Context, s *session, outputs []givenOutput, watch func(output, at int, logProbs []float32),
) ([]beam.Hypothesis, error) {
	var scored []beam.Hypothesis
	for chunk := range slices.Chunk(outputs, s.given) {
		var prompts, tokens [][]int
		for _, output := range chunk {
			prompts = append(prompts, s.prompts[output.job])
			tokens = append(tokens, output.tokens)
		}
		// To package beam each output is an input of its own, but the outputs of a job share the model's.
		var byJob []beam.Row
		var scorer beam.Scorer = beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
			byJob = append(byJob[:0], rows...)
			for i := range byJob {
				byJob[i].Input = chunk[byJob[i].Input].job
			}
			return s.scorer.Score(ctx, byJob)
		})
		if watch != nil {
			scorer = beam.Adjust(scorer, func(row beam.Row, logProbs []float32) error {
				watch(len(scored)+row.Input, len(row.Output()), logProbs)
				return nil
			})
		}
		opts := chunk[0].opts
		opts.PerInput = func(i int, own *beam.Options) { *own = chunk[i].opts }
		hypotheses, err := beam.ScoreBatch(ctx, r.rectifier.wrap(scorer, opts), prompts, tokens, opts)
		if err != nil {
			return nil, err
		}
		scored = append(scored, hypotheses...)
	}
	return scored, nil
}
