package budget

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/plumb/plumb/internal/testkit"
)

// tryAcquire returns nil if the bytes cannot be had while all else stands still.
func tryAcquire(t *testing.T, b *Budget, bytes int64) *Lease {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	l, _ := b.Acquire(ctx, bytes)
	return l
}

func TestLaterNeedsTakeOnlyWhatAWaitingOneLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(16)
		first := tryAcquire(t, b, 4)
		large := make(chan *Lease)
		go func() { large <- testkit.Must(b.Acquire(t.Context(), 99)) }()
		synctest.Wait()
		if tryAcquire(t, b, 3) != nil {
			t.Fatal("a later need took bytes that the large one waits for")
		}
		first.Pause(func() { tryAcquire(t, b, 3).Release() })
		small := tryAcquire(t, b, 2)
		if small == nil || tryAcquire(t, b, 1) != nil {
			t.Fatal("later needs must get the 2 bytes that the large one leaves, and no more")
		}
		first.Release()
		(<-large).Release()
		small.Release()
		if b.held != 0 || b.paused != 0 || len(b.leases) != 0 {
			t.Errorf("%d bytes are held, %d paused, and %d leases are left", b.held, b.paused, len(b.leases))
		}
	})
}

func TestEveryNeedIsMetWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(64)
		var inUse atomic.Int64
		var wg sync.WaitGroup
		for caller := range uint64(16) {
			wg.Go(func() {
				random := rand.New(rand.NewPCG(caller, 0))
				for range 100 {
					bytes := 1 + random.Int64N(b.Largest())>>random.IntN(5)
					l := testkit.Must(b.Acquire(t.Context(), bytes))
					if now := inUse.Add(bytes); now > b.Total() {
						t.Errorf("%d bytes are in use", now)
					}
					time.Sleep(time.Duration(random.IntN(9)))
					l.Pause(func() { time.Sleep(time.Duration(random.IntN(2))) })
					inUse.Add(-bytes)
					l.Release()
				}
			})
		}
		wg.Wait() // synctest reports a caller that would wait for ever
	})
}
