package beam

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/internal/compute/logits"
	"github.com/plumb/plumb/internal/compute/scratch"
)

// StateFuncs describe a model that remembers what it has read in a state of type S,
// such as a hidden state, a key-value cache, or the number of a sequence in a runtime.
//
// They are called one at a time. The slices that they are given are valid during the
// call, and the logits that they return are read only until the next call of any of them.
type StateFuncs[S any] struct {
	// Start returns a new state that has read tokens, and the logits of the token
	// that follows. Tokens is the prompt of the given input, and may go on with some
	// output where a search turns back. If Start fails, its state is not freed.
	Start func(ctx context.Context, input int, tokens []int) (S, []float32, error)
	// Advance has states[i] read tokens[i], by changing or replacing it, and returns
	// the logits of the token that follows each, row after row. No state comes twice.
	// They may be of different inputs and lengths. If Advance fails, the states
	// that it leaves in the slice are freed.
	Advance func(ctx context.Context, states []S, tokens []int) ([]float32, error)
	// Copy returns a state that can be advanced and freed without changing the
	// given one. It is called only where a hypothesis forks.
	Copy func(state S) (S, error)
	// Free, if set, is called exactly once for each state from Start or Copy.
	Free func(state S)
}

// Stateful returns a Scorer for a model that keeps a state for each hypothesis. It
// deals with parents that repeat, move, vanish and are -1, and a step of a search is
// one call of Advance.
//
// A search frees every state before it returns, after an error or a cancellation
// too, through any wrapper that passes on its context. The Scorer can then serve another.
func Stateful[S any](model StateFuncs[S]) *StatefulScorer[S] {
	return &StatefulScorer[S]{model: model}
}

// A StatefulScorer is the [Scorer] that [Stateful] returns. It serves one search at a time.
type StatefulScorer[S any] struct {
	model StateFuncs[S]
	vocab int // 0 until the first reply

	current, previous []rowState[S] // by row, of this call and the last
	parents           []int         // by row, the row in previous that it extends, or -1

	states []S // for Advance
	tokens []int
	reply  []float32
}

// A rowState is the state of one row.
type rowState[S any] struct {
	state S
	held  bool // whether state is yet to be freed or handed on

	input    int
	tokens   []int // what state has read
	children int   // the rows of the next call that still need state
}

// Score is for a search to call. After an error no state is left.
func (s *StatefulScorer[S]) Score(ctx context.Context, rows []Row) ([]float32, error) {
	if s.model.Start == nil || s.model.Advance == nil || s.model.Copy == nil {
		return nil, errors.New("a Stateful Scorer needs Start, Advance and Copy")
	}
	logits.Caller(ctx).CloseAtEnd(s)
	reply, err := s.score(ctx, rows)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return reply, nil
}

// Close frees the states that are left. Only a program that calls Score itself,
// outside a search, has to. Close returns nil, may be repeated, and leaves the Scorer usable.
func (s *StatefulScorer[S]) Close() error {
	for _, rows := range [][]rowState[S]{s.previous, s.current} {
		for i := range rows {
			s.free(&rows[i])
		}
	}
	return nil
}

func (s *StatefulScorer[S]) free(r *rowState[S]) {
	if !r.held {
		return
	}
	state := r.take()
	if s.model.Free != nil {
		s.model.Free(state)
	}
}

func (r *rowState[S]) hold(state S) {
	r.state = state
	r.held = true
}

func (r *rowState[S]) take() S {
	var none S
	state := r.state
	r.state = none
	r.held = false
	return state
}

func (s *StatefulScorer[S]) score(ctx context.Context, rows []Row) ([]float32, error) {
	s.match(rows)
	// Freeing comes first, so that there are never more states than the larger call has rows.
	for i := range s.previous {
		if s.previous[i].children == 0 {
			s.free(&s.previous[i])
		}
	}
	for i, row := range rows {
		var err error
		if s.parents[i] < 0 {
			err = s.start(ctx, i, row)
		} else {
			err = s.inherit(i)
		}
		if err != nil {
			return nil, err
		}
	}
	return s.advance(ctx, rows)
}

// match finds each row's parent, and gives the row a place in s.current.
func (s *StatefulScorer[S]) match(rows []Row) {
	s.previous, s.current = s.current, s.previous
	s.current = slices.Grow(s.current[:0], len(rows))[:len(rows)]
	s.parents = s.parents[:0]
	for i, row := range rows {
		parent := row.Parent
		if parent < 0 || parent >= len(s.previous) || !s.previous[parent].precedes(row) {
			parent = slices.IndexFunc(s.previous, func(r rowState[S]) bool { return r.precedes(row) })
		}
		if parent >= 0 {
			s.previous[parent].children++
		}
		s.parents = append(s.parents, parent)
		s.current[i] = rowState[S]{input: row.Input, tokens: append(s.current[i].tokens[:0], row.Tokens...)}
	}
}

// precedes reports whether r has read all but the last token of row.
func (r *rowState[S]) precedes(row Row) bool {
	return r.held && r.input == row.Input && len(row.Tokens) > 0 &&
		slices.Equal(r.tokens, row.Tokens[:len(row.Tokens)-1])
}

// start gives row i a new state, and puts its logits in s.reply.
func (s *StatefulScorer[S]) start(ctx context.Context, i int, row Row) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	state, values, err := s.model.Start(ctx, row.Input, row.Tokens)
	if err != nil {
		return err
	}
	s.current[i].hold(state)
	s.vocab, err = logits.Vocab(values, 1, s.vocab)
	if err != nil {
		return fmt.Errorf("in Start: %w", err)
	}
	s.reply = scratch.Sized(s.reply, len(s.current)*s.vocab)
	copy(s.reply[i*s.vocab:], values)
	return nil
}

// inherit gives row i its parent's state if it is the last child, and otherwise a copy.
func (s *StatefulScorer[S]) inherit(i int) error {
	parent := &s.previous[s.parents[i]]
	parent.children--
	if parent.children == 0 {
		s.current[i].hold(parent.take())
		return nil
	}
	state, err := s.model.Copy(parent.state)
	if err != nil {
		return err
	}
	s.current[i].hold(state)
	return nil
}

// advance has the rows with a parent read their last token, and returns the whole reply.
func (s *StatefulScorer[S]) advance(ctx context.Context, rows []Row) ([]float32, error) {
	s.states, s.tokens = s.states[:0], s.tokens[:0]
	for i := range s.withParent {
		s.states = append(s.states, s.current[i].state)
		s.tokens = append(s.tokens, rows[i].Tokens[len(rows[i].Tokens)-1])
	}
	if len(s.states) == 0 {
		return s.reply[:len(rows)*s.vocab], nil
	}

	defer s.takeBack()
	values, err := s.model.Advance(ctx, s.states, s.tokens)
	if err != nil {
		return nil, err
	}
	if _, err := logits.Vocab(values, len(s.states), s.vocab); err != nil {
		return nil, fmt.Errorf("in Advance: %w", err)
	}
	if len(s.states) == len(rows) {
		return values, nil
	}
	for i := range s.withParent {
		copy(s.reply[i*s.vocab:], values[:s.vocab])
		values = values[s.vocab:]
	}
	return s.reply, nil
}

// takeBack returns to their rows the states that Advance may have replaced.
func (s *StatefulScorer[S]) takeBack() {
	next := 0
	for i := range s.withParent {
		s.current[i].state = s.states[next]
		next++
	}
	clear(s.states)
}

// withParent yields the rows that have a parent.
func (s *StatefulScorer[S]) withParent(yield func(row int) bool) {
	for i, parent := range s.parents {
		if parent >= 0 && !yield(i) {
			return
		}
	}
}
