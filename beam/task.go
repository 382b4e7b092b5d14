package beam

import (
	"cmp"
	"fmt"
	"slices"
)

// A strategy is what sets one kind of search apart from another.
type strategy interface {
	// choose reads the scores of t.live. It adds the hypotheses that end to
	// t.pool and those to score next to t.next, or gives a reason to stop.
	choose(t *task) Reason
}

// A task is the search for one prompt.
type task struct {
	*rules
	input    int
	prompt   []int
	strategy strategy
	reserved int // the length that a new branch has room for

	nodes    []node
	progress []int        // for each node, the tokens that it has of each required phrase
	states   []Constraint // for each node, if there is a Constraint
	pool     pool

	live, spare []*branch
	next        []successor
	heirs       []*branch // storage for moveOn
	firstRow    int       // the place of live[0] in the last call
	merger      merger
	stream      stream
	draft       draft

	result  Result
	failure string // why there is no hypothesis
}

// A successor is a node to score next, and the index in live of its parent, or -1.
type successor struct{ node, row int }

// newTask starts at the root, with room for at most reserve tokens in all its hypotheses.
func newTask(input int, prompt []int, r *rules, reserve int) *task {
	t := &task{rules: r, input: input, prompt: prompt, reserved: min(r.MaxLen, reserve/r.Width)}
	t.nodes = make([]node, 1, 1+t.reserved*r.Width)
	t.progress = make([]int, len(r.phrases))
	if r.Constraint != nil {
		t.states = append(make([]Constraint, 0, cap(t.nodes)), r.Constraint)
	}
	t.pool.size = r.poolSize(r.Width)
	t.next = append(t.next, successor{root, -1})
	t.moveOn()
	return t
}

// checkVocab reports a token that the caller gave and the model does not have.
func (t *task) checkVocab(vocab int) error {
	if f, ok := t.strategy.(*follower); ok {
		if err := inVocab("the output", vocab, f.output); err != nil {
			return err
		}
	}
	return t.checkTokens(vocab)
}

// mostRows returns how many rows t may have in one call.
func (t *task) mostRows() int {
	if t.Sampling != nil {
		return t.NBest
	}
	return t.Width
}

// follows reports whether t scores a given output, and does not search.
func (t *task) follows() bool {
	_, ok := t.strategy.(*follower)
	return ok
}

// appendRows appends a row for each live hypothesis.
func (t *task) appendRows(rows []Row) []Row {
	start := len(rows)
	for _, b := range t.live {
		rows = append(rows, t.row(b))
	}
	t.firstRow = start
	return rows
}

// row returns the Row of a branch, and asks the constraints what may follow it.
func (t *task) row(b *branch) Row {
	row := Row{Input: t.input, Parent: -1, Tokens: slices.Clip(b.tokens), branch: b, generated: cmp.Or(b.length(), -1)}
	if b.parent >= 0 {
		row.Parent = t.firstRow + b.parent
	}
	b.list(row)
	b.askMask()
	return row
}

// advance takes one step, once the live hypotheses have their scores.
func (t *task) advance() {
	for _, b := range t.live {
		t.takeNotes(b)
	}
	t.next = t.next[:0]
	if reason := t.strategy.choose(t); reason != 0 {
		t.finish(reason)
		return
	}
	t.moveOn()
	if t.result.Steps == t.MaxCalls {
		t.cutShort(OutOfCalls)
	} else if t.Stream != nil {
		t.stream.sendAgreed(t)
	}
}

// grow adds a node and returns its index, or deadEnd.
func (t *task) grow(parent, token int, logProb float64, finished bool) int {
	var state Constraint
	if t.states != nil && t.states[parent] != nil && !t.isEOS(token) {
		state = t.states[parent].Next(token)
		if state == nil {
			return deadEnd
		}
	}
	return t.addNode(parent, token, logProb, finished, state)
}

func (t *task) addNode(parent, token int, logProb float64, finished bool, state Constraint) int {
	if len(t.nodes) == cap(t.nodes) {
		t.nodes = slices.Grow(t.nodes, len(t.nodes)) // append's smaller steps would copy five times as much
	}
	p := &t.nodes[parent]
	t.nodes = append(t.nodes, node{
		parent: parent, token: token, length: p.length + 1,
		tokenLogProb: logProb, logProb: p.logProb + logProb,
		bound: p.bound, finished: finished,
	})
	for i, phrase := range t.phrases {
		t.progress = append(t.progress, phrase.after(t.matched(parent)[i], token))
	}
	if t.states != nil {
		t.states = append(t.states, state)
	}
	return len(t.nodes) - 1
}

// moveOn makes t.next the live hypotheses. A first child takes over its parent's
// branch. The others take the branches that are left, in order, since those lie
// near them in the beam and so mostly differ in few tokens.
func (t *task) moveOn() {
	t.heirs = t.heirs[:0]
	for _, s := range t.next {
		var b *branch
		if s.row >= 0 {
			b, t.live[s.row] = t.live[s.row], nil
		}
		t.heirs = append(t.heirs, b)
	}
	for _, b := range slices.Backward(t.live) {
		if b != nil {
			t.spare = append(t.spare, b)
		}
	}
	t.live, t.heirs = t.heirs, t.live
	for i, s := range t.next {
		if t.live[i] == nil {
			t.live[i] = t.spareBranch()
		}
		t.live[i].parent = s.row
		t.live[i].moveTo(s.node)
	}
}

func (t *task) spareBranch() *branch {
	if len(t.spare) == 0 {
		return newBranch(t)
	}
	b := t.spare[len(t.spare)-1]
	t.spare = t.spare[:len(t.spare)-1]
	return b
}

// cutShort ends the search with the live hypotheses competing as they are.
func (t *task) cutShort(reason Reason) {
	t.failure = fmt.Sprintf("none met the constraints within %d calls", t.result.Steps)
	if s, ok := t.strategy.(interface{ salvage(*task) }); ok {
		s.salvage(t)
	} else {
		t.offerLive()
	}
	t.finish(reason)
}

func (t *task) offerLive() {
	for _, b := range t.live {
		if b.node() != root {
			t.offerNew(&t.pool, b.node())
		}
	}
}

func (t *task) finish(reason Reason) {
	t.result.Reason = reason
	best := t.pool.entries[:min(t.NBest, len(t.pool.entries))]
	t.result.Hypotheses = slices.Grow(t.result.Hypotheses, len(best))
	for _, e := range best {
		t.result.Hypotheses = append(t.result.Hypotheses, t.hypothesis(e.node))
		t.result.ErrorBound = max(t.result.ErrorBound, t.nodes[e.node].bound)
	}
	if len(best) == 0 && t.failure == "" {
		t.failure = t.explain(t.live[0])
	}
	if len(best) > 0 && t.Stream != nil {
		t.stream.send(t, t.result.Hypotheses[0].Tokens)
	}
	// The rest of the batch may go on for long.
	t.live, t.spare, t.heirs = nil, nil, nil
	t.draft = draft{}
}

func (t *task) hypothesis(id int) Hypothesis {
	end := t.nodes[id]
	h := Hypothesis{Tokens: make([]int, end.length), TokenLogProbs: make([]float64, end.length), LogProb: end.logProb}
	if id != root {
		h.Score, h.Finished = t.score(end.logProb, end.length), end.finished
	}
	for n := end; n.length > 0; n = t.nodes[n.parent] {
		h.Tokens[n.length-1], h.TokenLogProbs[n.length-1] = n.token, n.tokenLogProb
	}
	return h
}

// explain says why b, the best of the last hypotheses, led nowhere.
func (t *task) explain(b *branch) string {
	cause := "the Scorer gives every token probability zero"
	b.scores.Reset(b.scores.reply)
	best := b.scores.Next()
	switch _, forced := t.forced(b.length()); {
	case forced && t.Constraint != nil && (t.phrases == nil || b.masked && !b.inMask(t.EOS[0])):
		cause = "Constraint rules out the forced token"
	case forced:
		cause = "the forced tokens leave no room for Required"
	case b.listed && len(b.allowed) == 0:
		cause = "Allow permits no token"
	case b.masked && !slices.ContainsFunc(b.mask, func(word uint64) bool { return word != 0 }):
		cause = "Constraint permits no token"
	case best >= 0 && b.objection(b.scores.token(best)) == "":
		cause = "every token that may follow leads to a dead end"
	case best >= 0:
		cause = b.objection(b.scores.token(best)) + " rules out the likeliest token, and no other may follow"
	case b.listed:
		cause = "the Scorer gives probability zero to all that Allow permits"
	}
	if t.result.Unscored > 0 {
		cause += "; the Scorer's lists left permitted tokens unscored"
	}
	if missing := t.missingPhrase(b.node()); missing != nil {
		cause += fmt.Sprintf("; the required phrase %v is missing", missing)
	}
	return fmt.Sprintf("after %d tokens, %s", b.length(), cause)
}
