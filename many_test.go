package plumb_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
)

// row is about what a hypothesis of a scripted model needs: its scores, and the record of 400 tokens.
const row = 4*(scriptedEnd+1) + 400*128

func TestGenerateAllKeepsOrderAndGoesOnAfterABadText(t *testing.T) {
	model := shouting()
	model.maxInput = 20
	texts := []string{"a longer text", "", "b", strings.Repeat("c", 21), "dead end", "e"}
	noEnd := plumb.Tune(func(o *beam.Options) {
		o.Allow = func(r beam.Row, dst []int) []int {
			for token := 0; token <= scriptedEnd && model.Decode(r.Output()) != "DEAD"; token++ {
				dst = append(dst, token)
			}
			return dst
		}
	})
	var got []string
	for r, err := range must(plumb.New(model)).GenerateAll(t.Context(), slices.Values(texts), noEnd) {
		switch {
		case errors.Is(err, plumb.ErrTooLong):
			r.Text = "too long"
		case errors.Is(err, beam.ErrNoHypothesis):
			r.Text = "none"
		}
		got = append(got, r.Text)
	}
	if want := []string{"A LONGER TEXT", "", "B", "too long", "none", "E"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBatchesAreSizedByMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		texts := slices.Repeat([]string{"wall"}, 100)
		for budget, want := range map[int64]int{1 << 30: 50, 21 * row: 10} {
			model := shouting()
			for _, err := range must(plumb.New(model, plumb.Memory(budget))).GenerateAll(t.Context(), slices.Values(texts), plumb.Batch(50)) {
				if err != nil {
					t.Fatal(err)
				}
			}
			if got := len(model.batches[0]); got != want {
				t.Errorf("with %d bytes a batch has %d texts, want %d", budget, got, want)
			}
		}
	})
}

func TestCallersWaitForMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model, release := shouting(), make(chan struct{})
		model.onStep = func() { <-release }
		g := must(plumb.New(model, plumb.Memory(3*row/2))) // for one search
		var wg sync.WaitGroup
		wg.Go(func() { must(g.Generate(t.Context(), "first")) })
		synctest.Wait()
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := g.Generate(impatient, "second"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a caller over the budget got %v", err)
		}
		wg.Go(func() { must(g.Generate(t.Context(), "third")) })
		close(release)
		wg.Wait()
		if got := model.inputs(); !slices.Equal(got, []string{"first", "third"}) {
			t.Errorf("the model saw %q", got)
		}
	})
}

func TestLeavingTheLoopLeavesNoGoroutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		endless := func(yield func(string) bool) {
			for more := true; more; {
				more = yield("wall")
			}
		}
		for r := range must(plumb.New(shouting())).GenerateAll(t.Context(), endless) {
			if r.Text != "WALL" {
				t.Errorf("got %q", r.Text)
			}
			break
		}
	})
}

func TestManyCallersGetTheirOwnOutputsInFlatMemory(t *testing.T) {
	const callers, rounds = 16, 4
	requests := 10_000
	if testing.Short() {
		requests = 640
	}
	g := tiny(t, "t5", plumb.Width(2), plumb.MaxLen(4))
	var texts []string
	var want []float64
	for i := range 7 {
		texts = append(texts, fmt.Sprint("the wall", strings.Repeat(" gate", i)))
		want = append(want, must(g.Generate(t.Context(), texts[i])).LogProb)
	}
	var live []int64
	for range rounds {
		var wg sync.WaitGroup
		for caller := range callers {
			wg.Go(func() {
				for i := caller; i < requests/rounds; i += callers {
					ctx, cancel := context.WithCancel(t.Context())
					if i%10 == 0 {
						time.AfterFunc(time.Duration(i%700)*time.Microsecond, cancel)
					}
					got, err := g.Generate(ctx, texts[i%len(texts)])
					if (i%10 != 0 || !errors.Is(err, context.Canceled)) && (err != nil || got.LogProb != want[i%len(texts)]) {
						t.Errorf("request %d got %v and %v, want %v", i, got.LogProb, err, want[i%len(texts)])
					}
					cancel()
				}
			})
		}
		wg.Wait()
		runtime.GC()
		runtime.GC() // the second empties the pools
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		live = append(live, int64(stats.HeapAlloc))
	}
	if growth := live[rounds-1] - live[0]; growth > 256<<10 {
		t.Errorf("live bytes after each round: %d", live)
	}
}

// A rowCounter notes the most rows in a call of its Scorers.
type rowCounter struct {
	*scripted
	most *int
}

func (m rowCounter) Begin(inputs [][]int) (beam.Scorer, [][]int, error) {
	s, prompts, err := m.scripted.Begin(inputs)
	return beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
		*m.most = max(*m.most, len(rows))
		return s.Score(ctx, rows)
	}), prompts, err
}

func TestFitStaysWithinTheBudget(t *testing.T) {
	most := 0
	g := must(plumb.New(rowCounter{shouting(), &most}, plumb.Memory(20*row)))
	if _, estimate, err := g.Fit(t.Context(), slices.Repeat([]string{"wall"}, 100)); err != nil || estimate.Rows != 500 || most > 20 {
		t.Errorf("read %d rows, %d at once, with the error %v", estimate.Rows, most, err)
	}
}
