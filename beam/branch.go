package beam

import "slices"

// A node is a hypothesis: its parent's tokens and one more. A search keeps its
// nodes in one slice and knows them by index, so none is ever copied.
type node struct {
	parent, token, length int
	tokenLogProb, logProb float64
	bound                 float64 // on the error of logProb, and once the node is scored of its children's
	finished              bool
}

const (
	root    = 0  // the node with nothing generated
	deadEnd = -1 // in place of a node that Options.Constraint refused
)

// A branch is a live hypothesis spelled out, as a Scorer and the constraints
// need it. It moves to another node by rewriting only the tokens that differ,
// which keeps the cost of a step from growing with the length.
type branch struct {
	task    *task
	parent  int  // the index among the task's rows of the last call, or -1
	guessed bool // whether it is part of a draft, and so may never be read

	path          []int // the nodes from the root on
	tokens        []int // the prompt, then what was generated
	repeats, seen gramIndex

	listed  bool  // whether Options.Allow was asked
	allowed []int // its answer, sorted

	masked    bool     // whether Options.Constraint was asked
	mask      []uint64 // its answer
	maskSpace []uint64 // what it is offered to write in

	scores scores
	notes  notes
}

func (b *branch) node() int      { return b.path[len(b.path)-1] }
func (b *branch) length() int    { return len(b.path) - 1 }
func (b *branch) total() float64 { return b.task.nodes[b.node()].logProb }
func (b *branch) output() []int  { return b.tokens[len(b.task.prompt):] }

// constraint returns the state of Options.Constraint, or nil.
func (b *branch) constraint() Constraint {
	if b.task.states == nil {
		return nil
	}
	return b.task.states[b.node()]
}

// forced reports whether the next token is.
func (b *branch) forced() bool {
	_, forced := b.task.forced(b.length())
	return forced
}

// last reports whether the next token is the last that MaxLen permits.
func (b *branch) last() bool { return b.length()+1 == b.task.MaxLen }

// finishes reports whether token would end the hypothesis as finished.
func (b *branch) finishes(token int) bool {
	t := b.task
	if t.isEOS(token) || t.Done == nil || b.length() < len(t.Prefix) {
		return t.isEOS(token)
	}
	longer := append(b.tokens, token)
	b.tokens = longer[:len(b.tokens)]
	return t.Done(Row{Input: t.input, Parent: -1, Tokens: slices.Clip(longer), generated: b.length() + 1})
}

// newBranch returns a branch at the root.
func newBranch(t *task) *branch {
	b := &branch{task: t, path: make([]int, 1, 1+t.reserved)}
	b.tokens = append(make([]int, 0, len(t.prompt)+t.reserved), t.prompt...)
	b.repeats = newGramIndex(t.NoRepeat, b.tokens, cap(b.tokens))
	if t.RepetitionPenalty != 1 {
		b.seen = newGramIndex(1, b.tokens, cap(b.tokens))
	}
	return b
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
