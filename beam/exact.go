package beam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// Exact search follows Stahlberg and Byrne, "On NMT Search Errors and Model
// Errors: Cat Got Your Tongue?" (2019): depth first, pruned by the result of a
// beam search. Unlike the paper it finds an n-best list, scores several prefixes
// in a call, and prunes by the bound of the safe stop, which allows for length penalties.

const (
	defaultExactCalls = 100_000
	// childrenAtOnce keeps a weak bound from putting the whole vocabulary on the stack at every depth.
	childrenAtOnce = 256
)

var errPartialProof = errors.New("Exact can prove nothing about the tokens that a Sparse Scorer leaves out")

// Exact returns the NBest outputs of highest Score among all that the Scorer and
// the constraints permit. A beam search gives it a bound; it then visits every
// prefix that could beat that, Width of them in a call. These rows differ in
// length, and their Parent is often -1.
//
// Result.Reason is [Proven], or [OutOfCalls] if Options.MaxCalls was spent
// first; the hypotheses are then the best found. A length penalty, a word reward
// or a positive bias weakens the bound, so that a proof needs a small MaxLen.
// A rectifier shortens the proof, and a Scorer that can find the longest prefix
// in its cache makes it much faster.
// Stop applies to the beam search only. Sampling, Groups and partial rows, however
// they are wrapped, allow no proof and are refused. Errors are those of [Search].
func Exact(ctx context.Context, s Scorer, prompt []int, opts Options) (Result, error) {
	return only(ExactBatch(ctx, s, [][]int{prompt}, opts))
}

// ExactBatch is [Exact] for several prompts, as [SearchBatch] is [Search].
func ExactBatch(ctx context.Context, s Scorer, prompts [][]int, opts Options) ([]Result, error) {
	if _, ok := newModel(s).scorer.(*sparse); ok {
		return nil, fmt.Errorf("beam: %w", errPartialProof)
	}
	return run(ctx, s, prompts, opts, func(t *task) (strategy, error) {
		if t.Sampling != nil || t.Groups > 1 {
			return nil, fault("with {Sampling} or {Groups} the outputs are not the best ones, " +
				"so Exact can prove nothing")
		}
		t.MaxCalls = cmp.Or(t.MaxCalls, defaultExactCalls)
		return &prover{beam: t.beamStrategy()}, nil
	})
}

// A prover runs a beam search to its end, and then a depth-first search.
type prover struct {
	beam     strategy // nil once it has ended
	stack    []visit  // the top is the end
	visiting []visit  // what task.live stands for
}

// A visit is a prefix that waits to be scored.
type visit struct {
	parent, token int
	logProb       float64 // of the token
	row, step     int     // where the parent was scored

	// A visit with done set returns to parent itself, for the children that are
	// not in done, which is sorted. Token and logProb are those of the best of them.
	done []int
}

func (p *prover) choose(t *task) Reason {
	if p.beam != nil {
		if p.beam.choose(t) != 0 {
			p.beam = nil
			p.visiting = append(p.visiting, visit{})
			t.pool.size = t.NBest
			t.pool.entries = t.pool.entries[:min(t.NBest, len(t.pool.entries))]
			t.next = append(t.next[:0], successor{root, -1})
		}
		return 0
	}

	for row := range slices.Backward(t.live) {
		p.expand(t, row)
	}
	p.visiting = p.visiting[:0]
	for len(p.stack) > 0 && len(t.next) < t.Width {
		v := p.stack[len(p.stack)-1]
		p.stack = p.stack[:len(p.stack)-1]
		if !p.promising(t, v.parent, v.logProb) {
			continue
		}
		s := successor{v.parent, -1}
		if v.done == nil {
			s.node = t.grow(v.parent, v.token, v.logProb, false)
			if s.node == deadEnd {
				continue
			}
			if v.step == t.result.Steps {
				s.row = v.row
			}
		}
		t.next = append(t.next, s)
		p.visiting = append(p.visiting, v)
	}
	if len(t.next) == 0 {
		return Proven
	}
	return 0
}

// promising reports whether a child of parent could lead into the pool.
func (p *prover) promising(t *task, parent int, logProb float64) bool {
	n := &t.nodes[parent]
	return t.bound(n.logProb+logProb, n.length+1) > t.pool.bar()
}

// expand offers the children of a row that end, and stacks those that go on, the best on top.
func (p *prover) expand(t *task, row int) {
	b := t.live[row]
	done := p.visiting[row].done
	bottom := len(p.stack)
	t.merger.reset(t, nil)
	t.merger.add(row, 0)
	for {
		c, ok := t.merger.next()
		if !ok || !p.promising(t, b.node(), c.logProb) {
			break
		}
		if inSorted(done, c.token) {
			continue
		}
		if finished := b.finishes(c.token); finished || b.last() {
			if id := t.grow(b.node(), c.token, c.logProb, finished); id != deadEnd {
				t.offerNew(&t.pool, id)
			}
			continue
		}
		v := visit{parent: b.node(), token: c.token, logProb: c.logProb, row: row, step: t.result.Steps}
		if len(p.stack)-bottom == max(childrenAtOnce, len(done)) {
			v.done = slices.Clone(done)
			for _, child := range p.stack[bottom:] {
				v.done = append(v.done, child.token)
			}
			slices.Sort(v.done)
		}
		p.stack = append(p.stack, v)
		if v.done != nil {
			break
		}
	}
	slices.Reverse(p.stack[bottom:])
}

// salvage passes over the prefixes of the depth-first search, which would beat
// whole outputs only by being short.
func (p *prover) salvage(t *task) {
	if p.beam != nil || len(t.pool.entries) == 0 {
		t.offerLive()
	}
}
