package beam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plumb/plumb/internal/compute/logits"
)

// reservedTokens is the most that a batch makes room for before it has generated them.
const reservedTokens = 1 << 18

// Search returns the best continuations of prompt that a beam of Options.Width finds.
//
// A nil error means at least one hypothesis. If ctx is done, Search returns the
// best so far, finished or not, with an error that wraps ctx.Err().
func Search(ctx context.Context, s Scorer, prompt []int, opts Options) (Result, error) {
	return only(SearchBatch(ctx, s, [][]int{prompt}, opts))
}

// SearchBatch is [Search] for several prompts, whose rows share each call of the
// Scorer. It returns a Result for each. A prompt that leads only to dead ends
// does not stop the others: its Result has no hypotheses, and the error wraps
// [ErrNoHypothesis] and names it.
func SearchBatch(ctx context.Context, s Scorer, prompts [][]int, opts Options) ([]Result, error) {
	return run(ctx, s, prompts, opts, func(t *task) (strategy, error) { return t.beamStrategy(), nil })
}

func only[T any](results []T, err error) (T, error) {
	if len(results) == 0 {
		var none T
		return none, err
	}
	return results[0], err
}

// A batch is the searches that share a Scorer.
type batch struct {
	*model
	tasks, waiting, active []*task
	maxRows                int
}

// A planner gives a task its strategy.
type planner func(*task) (strategy, error)

// run is every kind of search. They differ in the strategy that plan gives each prompt.
func run(ctx context.Context, s Scorer, prompts [][]int, opts Options, plan planner) ([]Result, error) {
	if s == nil {
		return nil, errors.New("beam: the Scorer is nil")
	}
	b := batch{model: newModel(s), maxRows: cmp.Or(opts.MaxRows, math.MaxInt)}
	if err := b.start(prompts, opts, plan); err != nil {
		return nil, fmt.Errorf("beam: %w", err)
	}

	scoring := logits.Start[Row](ctx, &b.call, listener{})
	defer b.call.End()
	for step := 0; len(b.active)+len(b.waiting) > 0; step++ {
		err := ctx.Err()
		if err == nil {
			err = b.step(scoring)
		}
		if err != nil && ctx.Err() != nil {
			return b.cancel(), fmt.Errorf("beam: step %d: %w", step, ctx.Err())
		}
		if err != nil {
			return nil, fmt.Errorf("beam: step %d: %w", step, err)
		}
	}
	return b.results()
}

func (b *batch) start(prompts [][]int, opts Options, plan planner) (err error) {
	var r *rules
	if opts.PerInput == nil {
		r, err = newRules(opts)
		if err != nil {
			return err
		}
	}
	for input, prompt := range prompts {
		if opts.PerInput != nil {
			own := opts
			opts.PerInput(input, &own)
			r, err = newRules(own)
			if err != nil {
				return fmt.Errorf("input %d: %w", input, err)
			}
		}
		t := newTask(input, prompt, r, reservedTokens/len(prompts))
		b.tasks = append(b.tasks, t)
		t.strategy, err = plan(t)
		if err != nil {
			return err
		}
		if t.result.Reason == 0 {
			b.waiting = append(b.waiting, t)
		}
	}
	return nil
}

// admit starts the waiting tasks that there is room for, and returns them.
func (b *batch) admit() []*task {
	before := len(b.active)
	room := b.maxRows
	for _, t := range b.active {
		room -= t.mostRows()
	}
	for len(b.waiting) > 0 && (b.waiting[0].mostRows() <= room || len(b.active) == 0) {
		room -= b.waiting[0].mostRows()
		b.active = append(b.active, b.waiting[0])
		b.waiting = b.waiting[1:]
	}
	return b.active[before:]
}

// step scores every live hypothesis and has each task choose its next ones.
func (b *batch) step(ctx context.Context) error {
	started := b.admit()
	b.gatherRows()
	err := b.score(ctx)
	if err != nil && b.hasDrafts() && ctx.Err() == nil {
		err = b.scoreWithoutDrafts(ctx)
	}
	if err != nil {
		return err
	}
	for _, t := range started {
		if err := t.checkVocab(b.vocab); err != nil {
			return err
		}
	}
	if _, proving := b.active[0].strategy.(*prover); proving && b.call.Partial() {
		return errPartialProof
	}
	if err := b.prepare(); err != nil {
		return err
	}
	// A cancellation must not cut short the tasks that have ended before it.
	defer b.dropFinished()
	for _, t := range b.active {
		t.result.Steps++
		t.result.Rows += len(t.live) + t.draft.rows
		t.advance()
		if err := b.followDraft(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) dropFinished() {
	b.active = slices.DeleteFunc(b.active, func(t *task) bool { return t.result.Reason != 0 })
}

// gatherRows makes b.rows the rows of the next call.
func (b *batch) gatherRows() {
	spare := b.spareRows()
	b.rows = b.rows[:0]
	for _, t := range b.active {
		b.rows = t.appendRows(b.rows)
		b.appendDraft(t, spare)
	}
}

func (b *batch) cancel() []Result {
	for _, t := range slices.Concat(b.active, b.waiting) {
		t.cutShort(Canceled)
	}
	results, _ := b.results() // the cancellation is the error
	return results
}

func (b *batch) results() ([]Result, error) {
	results := make([]Result, len(b.tasks))
	var errs []error
	for i, t := range b.tasks {
		results[i] = t.result
		if len(t.result.Hypotheses) > 0 {
			continue
		}
		if len(b.tasks) == 1 {
			return results, fmt.Errorf("%w: %s", ErrNoHypothesis, t.failure)
		}
		errs = append(errs, fmt.Errorf("%w for input %d: %s", ErrNoHypothesis, i, t.failure))
	}
	return results, errors.Join(errs...)
}
