package parallel

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func checkOnce(t *testing.T, n int) {
	counts := make([]int, n)
	Do(n, Func(func(i int) { counts[i]++ }))
	for i, count := range counts {
		if count != 1 {
			t.Errorf("item %d of %d ran %d times", i, n, count)
		}
	}
}

func TestEveryItemRunsOnce(t *testing.T) {
	for _, goroutines := range []int{1, 2, 8} {
		var wg sync.WaitGroup
		for range goroutines {
			wg.Go(func() {
				for n := range 500 {
					checkOnce(t, n%50)
				}
			})
		}
		wg.Wait()
	}
}

func TestNested(t *testing.T) {
	Do(8, Func(func(i int) { checkOnce(t, 10*i) }))
}

func TestHelpersJoinAndLeave(t *testing.T) {
	if Cores() < 2 {
		t.Skip("needs two cores")
	}
	var running atomic.Int32
	var overlapped atomic.Bool
	for deadline := time.Now().Add(10 * time.Second); !overlapped.Load(); {
		if time.Now().After(deadline) {
			t.Fatal("no two items ever ran at once")
		}
		Do(4, Func(func(int) {
			if running.Add(1) > 1 {
				overlapped.Store(true)
			}
			time.Sleep(time.Millisecond)
			running.Add(-1)
		}))
	}
	for deadline := time.Now().Add(10 * time.Second); helpers.Load() > 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("helpers outlive their work")
		}
	}
}
