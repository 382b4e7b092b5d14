package beam

import (
	"context"
	"fmt"
)

// A Lookahead is a [Scorer] for which several rows of one hypothesis cost little more
// than one, as they do for a transformer whose speed is bound by reading its weights.
//
// Greedy search, and sampling of one output, then guess the next tokens and ask for
// those prefixes in the same call. They keep what the model confirms, so the output is
// the same and takes fewer calls. A guessed row has the Parent -1, and extends the row
// before it by one token. If a call with such rows fails, it is made again without them.
//
// The Scorers of package debias pass these methods on. Under any other wrapper that
// lacks them, a Scorer is given no guesses.
type Lookahead interface {
	Scorer
	// CheapRows returns how many rows the next call may have, if each after the first
	// is to cost at most about a fifth as much. It is asked before each call, so it
	// can fall to 0 while other callers keep the model busy.
	CheapRows() int
	// Source returns what the model has read for an input beside the prompt, such as
	// an encoder's tokens, or nil. Guesses are copied from it, the prompt and the output.
	Source(input int) []int
}

// leastChance is the chance of being right below which a guessed row does not repay its cost.
const leastChance = 0.25

// A draft is the guessed continuation of a task's only hypothesis.
type draft struct {
	predictor *predictor
	branches  []*branch // storage; each extends the one before it
	rows      int       // how many of them are in the current call
	guesses   []guess   // the token after the live branch, and after each branch in the call
}

// guessesAhead reports whether t follows one hypothesis, and so can use guessed rows.
// MaxCalls would last longer with them, which would change the result.
func (t *task) guessesAhead() bool {
	return t.mostRows() == 1 && t.MaxCalls == 0 && !t.follows()
}

// spareRows returns how many guessed rows each active task may add to the next call.
func (b *batch) spareRows() int {
	if b.lookahead == nil || b.vocab == 0 { // until the first reply, no guess can be checked
		return 0
	}
	needed, guessing := 0, 0
	for _, t := range b.active {
		needed += len(t.live)
		if t.guessesAhead() {
			guessing++
		}
	}
	if guessing == 0 {
		return 0
	}
	return (b.lookahead.CheapRows() - needed) / guessing
}

// appendDraft adds to b.rows at most spare guessed rows, which follow the row of t.
func (b *batch) appendDraft(t *task, spare int) {
	d := &t.draft
	d.rows, d.guesses = 0, d.guesses[:0]
	if spare <= 0 || !t.guessesAhead() {
		return
	}
	if d.predictor == nil {
		d.predictor = newPredictor(b.lookahead.Source(t.input))
	}
	last := t.live[0]
	d.predictor.read(last.tokens)
	for chance := 1.0; ; d.rows++ {
		g := d.predictor.predict(last, b.vocab)
		d.guesses = append(d.guesses, g)
		chance *= d.predictor.chance(g)
		if chance < leastChance || d.rows == spare || last.last() || t.isEOS(g.token) {
			return
		}
		id := t.grow(last.node(), g.token, 0, false)
		if id == deadEnd {
			return
		}
		if d.rows == len(d.branches) {
			d.branches = append(d.branches, newBranch(t))
		}
		last = d.branches[d.rows]
		last.guessed = true
		last.parent = -1
		last.notes = notes{}
		last.moveTo(id)
		b.rows = append(b.rows, t.row(last))
	}
}

// scoreWithoutDrafts repeats a call that has failed, since the fault may lie in a row
// that the search would never have reached, such as one beyond the model's context.
func (b *batch) scoreWithoutDrafts(ctx context.Context) error {
	b.lookahead = nil
	for _, t := range b.active {
		for _, live := range t.live {
			live.parent, live.notes = -1, notes{}
		}
	}
	b.gatherRows()
	return b.score(ctx)
}

// hasDrafts reports whether the current call has guessed rows.
func (b *batch) hasDrafts() bool {
	for _, t := range b.active {
		if t.draft.rows > 0 {
			return true
		}
	}
	return false
}

// followDraft is called once t has taken a token. If that was the guessed one, the next
// row is already scored, so t takes another, and so on until a guess is wrong.
func (b *batch) followDraft(ctx context.Context, t *task) error {
	d := &t.draft
	for i, g := range d.guesses {
		if t.result.Reason != 0 {
			break
		}
		taken := t.live[0].node()
		right := t.nodes[taken].token == g.token
		d.predictor.learn(g, right)
		if !right || i == d.rows {
			break
		}
		if err := ctx.Err(); err != nil { // Stream or Done may have cancelled it
			return err
		}
		// The guessed branch has the same tokens, and holds their scores.
		t.live[0], d.branches[i] = d.branches[i], t.live[0]
		t.live[0].guessed = false
		t.live[0].moveTo(taken)
		t.firstRow++
		if err := b.prepareBranch(t.live[0], 0); err != nil {
			return fmt.Errorf("row %d: %w", t.firstRow, err)
		}
		t.advance()
	}
	return nil
}
