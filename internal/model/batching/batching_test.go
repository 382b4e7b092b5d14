package batching

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"
)

// A stepped queue shows each batch to the test, and ends the run with the error that the test sends.
type stepped struct {
	*Queue[int]
	batches chan []int
	results chan error
}

var errPanic = errors.New("panic")

func newStepped(limit int) stepped {
	s := stepped{batches: make(chan []int), results: make(chan error)}
	s.Queue = New(limit, func(ctx context.Context, batch []int) error {
		s.batches <- slices.Clone(batch)
		err := <-s.results
		if errors.Is(err, errPanic) {
			panic(err)
		}
		return errors.Join(err, ctx.Err())
	})
	return s
}

// start has a new caller bring work of that size, and returns once it is in line or running.
func (s stepped) start(ctx context.Context, work int) <-chan error {
	arrived := func() int {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.runs + len(s.line)
	}
	before, done := arrived(), make(chan error, 1)
	go func() {
		defer func() {
			if recover() != nil {
				done <- errPanic
			}
		}()
		done <- s.Do(ctx, new(Caller[int]), work, work)
	}()
	for arrived() == before {
		runtime.Gosched()
	}
	return done
}

func (s stepped) expect(t *testing.T, want ...int) {
	t.Helper()
	if got := <-s.batches; !slices.Equal(got, want) {
		t.Fatalf("the batch is %v, want %v", got, want)
	}
}

func wantResult(t *testing.T, done <-chan error, want error) {
	t.Helper()
	if err := <-done; !errors.Is(err, want) {
		t.Errorf("a caller got %v, want %v", err, want)
	}
}

func TestBatchesKeepTheirOrderAndLimit(t *testing.T) {
	s := newStepped(10)
	var done []<-chan error
	for _, work := range []int{1, 4, 6, 2, 30, 3} {
		done = append(done, s.start(t.Context(), work))
	}
	failure := errors.New("failure")
	for i, batch := range [][]int{{1}, {4, 6}, {2}, {30}, {3}} {
		s.expect(t, batch...)
		s.results <- map[int]error{1: failure}[i]
	}
	for i, want := range []error{nil, failure, failure, nil, nil, nil} {
		wantResult(t, done[i], want)
	}
	if s.led || s.size != 0 || s.asleep != 0 {
		t.Errorf("an idle queue is %+v", s.Queue)
	}
}

func TestCancelledCallersDisturbNobody(t *testing.T) {
	s := newStepped(10)
	aloneCtx, cancelAlone := context.WithCancel(t.Context())
	waitingCtx, cancelWaiting := context.WithCancel(t.Context())
	leaderCtx, cancelLeader := context.WithCancel(t.Context())
	alone, waiting, leader, other := s.start(aloneCtx, 1), s.start(waitingCtx, 2), s.start(leaderCtx, 3), s.start(t.Context(), 4)
	s.expect(t, 1)
	cancelWaiting()
	wantResult(t, waiting, context.Canceled) // while the run goes on
	cancelAlone()
	s.results <- nil
	wantResult(t, alone, context.Canceled)

	s.expect(t, 3, 4)
	cancelLeader()
	s.results <- nil
	wantResult(t, other, nil)
	wantResult(t, leader, nil)
}

func TestACallerThatWithdrewMayComeBack(t *testing.T) {
	s, again := newStepped(10), new(Caller[int])
	first := s.start(t.Context(), 1)
	s.expect(t, 1)
	ctx, cancel := context.WithCancel(t.Context())
	if cancel(); !errors.Is(s.Do(ctx, again, 2, 2), context.Canceled) {
		t.Fatal("a cancelled caller stays in line")
	}
	s.results <- nil
	wantResult(t, first, nil)
	go func() { <-s.batches; s.results <- nil }()
	if err := s.Do(t.Context(), again, 2, 2); err != nil || again.away != 0 {
		t.Errorf("its first whole step gives %v, and it counts as away for %v", err, again.away)
	}
}

func TestAPanicLeavesNobodyWaiting(t *testing.T) {
	s := newStepped(5)
	first, leader, sharer, later := s.start(t.Context(), 1), s.start(t.Context(), 2), s.start(t.Context(), 3), s.start(t.Context(), 4)
	s.expect(t, 1)
	s.results <- nil
	s.expect(t, 2, 3)
	s.results <- errPanic
	s.expect(t, 4)
	s.results <- nil
	wantResult(t, first, nil)
	wantResult(t, leader, errPanic)
	wantResult(t, sharer, errPanicked)
	wantResult(t, later, nil)
}
