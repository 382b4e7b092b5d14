package beam

import (
	"slices"
	"sync/atomic"
)

// A node is a hypothesis: its parent's tokens and one more. A search keeps its
// nodes in one slice and knows them by index, so none is ever copied.
type node struct {
	parent, token, length int
	tokenLogProb, logProb float64
}

// root is the node with nothing generated.
const root = 0

// A branch is a live hypothesis spelled out, as a Scorer and the constraints
// need it. It moves to another node by rewriting only the tokens that differ,
// which keeps the cost of a step from growing with the length.
type branch struct {
	task   *task
	parent int // the index among the task's rows of the last call, or -1

	path          []int // the nodes from the root on
	tokens        []int // the prompt, then what was generated
	repeats, seen gramIndex

	listed  bool  // whether Options.Allow was asked
	allowed []int // its answer, sorted

	scores      scores
	unrectified atomic.Bool // a wrapped Scorer may set it from any goroutine
}

func (b *branch) node() int      { return b.path[len(b.path)-1] }
func (b *branch) length() int    { return len(b.path) - 1 }
func (b *branch) total() float64 { return b.task.nodes[b.node()].logProb }
func (b *branch) output() []int  { return b.tokens[len(b.task.prompt):] }

// start puts b at the root of a task.
func (b *branch) start(t *task) {
	const usualLength = 64
	room := min(t.MaxLen, usualLength)
	b.task = t
	b.path = append(slices.Grow(b.path[:0], 1+room), root)
	b.tokens = append(slices.Grow(b.tokens[:0], len(t.prompt)+room), t.prompt...)
	b.repeats.reset(t.NoRepeat, b.tokens)
	if t.RepetitionPenalty != 1 {
		b.seen.reset(1, b.tokens)
	} else {
		b.seen.reset(0, nil)
	}
}

// moveTo makes b spell out another node.
func (b *branch) moveTo(target int) {
	nodes := b.task.nodes
	oldLength, length := b.length(), nodes[target].length
	b.path = slices.Grow(b.path, max(0, length-oldLength))[:length+1]
	shared := length
	for id := target; shared > oldLength || b.path[shared] != id; id = nodes[id].parent {
		b.path[shared] = id
		shared--
	}

	indexed := b.repeats.n > 0 || b.seen.n > 0
	kept := len(b.task.prompt) + shared
	for end := len(b.tokens); indexed && end > kept; end-- {
		b.repeats.pop(b.tokens[:end])
		b.seen.pop(b.tokens[:end])
	}
	b.tokens = b.tokens[:kept]
	for _, id := range b.path[shared+1:] {
		b.tokens = append(b.tokens, nodes[id].token)
		if indexed {
			b.repeats.push(b.tokens)
			b.seen.push(b.tokens)
		}
	}
}
