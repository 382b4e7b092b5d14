package hub

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	defaultAttempts = 5
	longestPause    = 5*time.Minute + time.Second // the hub's rate limits last that long
)

// firstPause doubles after each failure. Tests shorten it.
var firstPause = 500 * time.Millisecond

// A transientError may not happen again.
type transientError struct {
	error
	retryAfter time.Duration // what the server asked for, if anything
}

func (t transientError) Unwrap() error { return t.error }

// A retrier counts failures in a row.
type retrier struct{ attempts, failures int }

// pause waits and returns nil if another attempt should follow the one that
// ended in failure. Otherwise it returns the error to report.
func (r *retrier) pause(ctx context.Context, failure error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	transient, ok := errors.AsType[transientError](failure)
	if !ok {
		return failure
	}
	wait := firstPause << r.failures
	if r.failures++; r.failures >= r.attempts {
		return fmt.Errorf("gave up after %d attempts: %w", r.failures, failure)
	}
	if transient.retryAfter > longestPause {
		return fmt.Errorf("%w, and asks to wait %v", failure, transient.retryAfter)
	}
	return sleep(ctx, max(wait+rand.N(wait/4), transient.retryAfter))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
