package beam

import (
	"context"
	"fmt"
	"math"
)

// Score returns output as the Hypothesis that a search with opts would make of
// it, with the log-probability of each token. A token that the Scorer, a
// rectifier or a constraint rules out has -Inf, and the rest are scored all the
// same. Output may be longer than MaxLen. With zero Options the values are the
// model's own.
//
// If ctx is done, Score returns the tokens so far with an error that wraps ctx.Err().
func Score(ctx context.Context, s Scorer, prompt, output []int, opts Options) (Hypothesis, error) {
	return only(ScoreBatch(ctx, s, [][]int{prompt}, [][]int{output}, opts))
}

// ScoreBatch is [Score] for several prompts, each with its output.
func ScoreBatch(ctx context.Context, s Scorer, prompts, outputs [][]int, opts Options) ([]Hypothesis, error) {
	if len(prompts) != len(outputs) {
		return nil, fmt.Errorf("beam: there are %d prompts and %d outputs", len(prompts), len(outputs))
	}
	results, err := run(ctx, s, prompts, opts, func(t *task) (strategy, error) {
		own := *t.rules
		own.MaxCalls, own.Stream = 0, nil
		t.rules = &own
		f := &follower{outputs[t.input]}
		if len(f.output) == 0 {
			f.salvage(t)
			t.finish(Exhausted)
		}
		return f, nil
	})
	var scored []Hypothesis
	for _, result := range results {
		scored = append(scored, result.Hypotheses[0])
	}
	return scored, err
}

// A follower takes the tokens of a given output.
type follower struct{ output []int }

func (f *follower) choose(t *task) Reason {
	b := t.live[0]
	token := f.output[b.length()]
	id, finished := deadEnd, b.finishes(token)
	if !b.masked || b.inMask(token) {
		id = t.grow(b.node(), token, b.logProb(token), finished)
	}
	if id == deadEnd { // the rest is scored without the Constraint
		id = t.addNode(b.node(), token, math.Inf(-1), finished, nil)
	}
	if b.length()+1 == len(f.output) {
		t.pool.add(id, 0)
		return Exhausted
	}
	t.next = append(t.next, successor{id, 0})
	return 0
}

func (f *follower) salvage(t *task) { t.pool.add(t.live[0].node(), 0) }
