package beam_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/beamtest"
	"github.com/plumb/plumb/debias"
)

// A ledger is a runtime whose states are numbers. It fails the test if one is used after it is freed.
type ledger struct {
	t      *testing.T
	model  randomModel
	live   map[int][]int // by state, what it has read
	made   int
	buffer []float32 // shared by Start and Advance

	starts, copies, most int
	event                func() error // called before each function that can fail
}

func newLedger(t *testing.T, m randomModel) *ledger {
	return &ledger{t: t, model: m, live: map[int][]int{}, event: func() error { return nil }}
}

func (l *ledger) add(tokens []int) int {
	l.made++
	l.live[l.made] = tokens
	l.most = max(l.most, len(l.live))
	return l.made
}

func (l *ledger) remove(state int) []int {
	tokens, ok := l.live[state]
	if !ok {
		l.t.Fatalf("state %d is used after it was freed", state)
	}
	delete(l.live, state)
	return tokens
}

func (l *ledger) scorer() *beam.StatefulScorer[int] {
	return beam.Stateful(beam.StateFuncs[int]{
		Start: func(_ context.Context, _ int, tokens []int) (int, []float32, error) {
			if err := l.event(); err != nil {
				return 0, nil, err
			}
			l.starts++
			l.buffer = append(l.buffer[:0], l.model.logits(tokens)...)
			return l.add(slices.Clone(tokens)), l.buffer, nil
		},
		Advance: func(_ context.Context, states, tokens []int) ([]float32, error) {
			l.buffer = l.buffer[:0]
			for i, state := range states {
				if err := l.event(); err != nil {
					return nil, err
				}
				states[i] = l.add(append(l.remove(state), tokens[i]))
				l.buffer = append(l.buffer, l.model.logits(l.live[states[i]])...)
			}
			return l.buffer, nil
		},
		Copy: func(state int) (int, error) {
			if err := l.event(); err != nil {
				return 0, err
			}
			l.copies++
			l.live[state] = l.remove(state)
			return l.add(slices.Clone(l.live[state])), nil
		},
		Free: func(state int) { l.remove(state) },
	})
}

func TestStatefulEqualsStateless(t *testing.T) {
	prompts := [][]int{{1}, {}, {1, 1, 1}, {1}}
	for seed := range seeds(200) {
		p := randomProblem(seed, 6, 6)
		search := beam.SearchBatch
		switch seed % 4 {
		case 1:
			search = beam.ExactBatch
		case 2:
			p.opts.Sampling = &beam.Sampling{Seed: seed}
		case 3:
			p.opts.MaxRows = 2 * p.opts.Width
		}
		l := newLedger(t, p.model)
		scorer := opaque(debias.New(p.model.delta).Wrap(l.scorer()))
		want, _ := search(t.Context(), p.model.unfused(t), prompts, p.opts)
		for range 2 {
			got, _ := search(t.Context(), scorer, prompts, p.opts)
			if !reflect.DeepEqual(got, want) || len(l.live) > 0 {
				t.Fatalf("%v: %d states are left;\n got %v\nwant %v", p, len(l.live), got, want)
			}
		}
	}
}

func TestStatefulCopiesOnlyAtForks(t *testing.T) {
	l := newLedger(t, randomModel{seed: 3, vocab: 9, spread: 1})
	scorer, forks := l.scorer(), 0
	counting := beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
		parents := map[int]bool{}
		for _, row := range rows {
			parents[row.Parent] = true
		}
		forks += len(rows) - len(parents)
		return scorer.Score(ctx, rows)
	})
	if _, err := beam.Search(t.Context(), counting, []int{1, 2}, beam.Options{Width: 5, MaxLen: 20}); err != nil {
		t.Fatal(err)
	}
	if l.starts != 1 || l.copies != forks || l.most != 5 {
		t.Errorf("%d starts, %d copies and %d states at once, want 1, %d and 5", l.starts, l.copies, l.most, forks)
	}
}

func TestStatefulFreesEverythingHoweverASearchEnds(t *testing.T) {
	failure := errors.New("out of memory")
	for after := range 40 {
		for _, want := range []error{failure, context.Canceled} {
			ctx, cancel := context.WithCancel(t.Context())
			l, events := newLedger(t, randomModel{seed: 3, vocab: 9, spread: 1}), 0
			l.event = func() error {
				events++
				if events <= after {
					return nil
				}
				if errors.Is(want, failure) {
					return failure
				}
				cancel()
				return nil
			}
			_, err := beam.SearchBatch(ctx, l.scorer(), [][]int{{1}, {2}}, beam.Options{Width: 3, MaxLen: 20})
			cancel()
			if !errors.Is(err, want) || len(l.live) > 0 {
				t.Fatalf("after %d events: got %v and %d states, want %v and none", after, err, len(l.live), want)
			}
		}
	}
}

func TestStatefulKeepsTheContract(t *testing.T) {
	l := newLedger(t, randomModel{seed: 3, vocab: 9, spread: 1})
	newScorer := func() (beam.Scorer, error) { return l.scorer(), nil }
	if err := beamtest.TestScorer(t.Context(), newScorer, [][]int{{}, {1, 2}}, beamtest.Options{}); err != nil {
		t.Fatal(err)
	}
	if len(l.live) > 0 {
		t.Errorf("%d states are left", len(l.live))
	}
	_, err := beam.Search(t.Context(), beam.Stateful(beam.StateFuncs[int]{}), nil, beam.Options{})
	expectError(t, err, "needs Start, Advance and Copy")
}
