package budget

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/plumb/plumb/internal/testkit"
)

func TestALargeNeedIsNotPassedByLaterOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(10)
		first := testkit.Must(b.Acquire(t.Context(), 4))
		large := make(chan *Lease)
		go func() { large <- testkit.Must(b.Acquire(t.Context(), 99)) }()
		synctest.Wait()
		tryOne := func() error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			l, err := b.Acquire(ctx, 1)
			if err == nil {
				l.Release()
			}
			return err
		}
		if err := tryOne(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("while the first is at work, a later need gets %v", err)
		}
		first.Pause(func() {
			if err := tryOne(); err != nil {
				t.Errorf("while the first is paused, a later need gets %v", err)
			}
		})
		first.Release()
		(<-large).Release()
		if b.held != 0 || b.paused != 0 || len(b.waiting) != 0 {
			t.Errorf("%d bytes are held, %d paused, and %d callers wait", b.held, b.paused, len(b.waiting))
		}
	})
}
