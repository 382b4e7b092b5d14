// Package retry sends a request again when it has failed for a passing reason.
package retry

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// A TransientError is a failure that may not happen again.
type TransientError struct {
	Err error
	// Wait is the pause that the server asked for, or 0.
	Wait time.Duration
	// Progressed says that the attempt got further than any before it. The count of attempts then starts anew.
	Progressed bool
}

func (t TransientError) Error() string { return t.Err.Error() }
func (t TransientError) Unwrap() error { return t.Err }

// A Policy says how often to try, and how long to pause in between.
type Policy struct {
	// Attempts counts the first one too.
	Attempts int
	// FirstPause doubles after each failure, up to half of LongestPause, and has up to a quarter added at random.
	FirstPause time.Duration
	// LongestPause is the most that a server may ask for. If it asks for more, Do gives up.
	LongestPause time.Duration
}

// Do calls attempt until it returns anything but a [TransientError], or ctx is done.
// If it gives up, its error wraps the last TransientError.
func (p Policy) Do(ctx context.Context, attempt func() error) error {
	failures := 0
	pause := p.FirstPause
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		transient, ok := errors.AsType[TransientError](err)
		if !ok {
			return err
		}
		if transient.Progressed {
			failures = 0
			pause = p.FirstPause
		}
		failures++
		switch {
		case transient.Wait > p.LongestPause:
			return fmt.Errorf("%w, and asks to wait %v", err, transient.Wait)
		case p.Attempts <= 1:
			return err
		case failures >= p.Attempts:
			return fmt.Errorf("%w (gave up after %d attempts)", err, failures)
		}
		if err := Sleep(ctx, max(pause+rand.N(pause/4+1), transient.Wait)); err != nil {
			return err
		}
		pause = min(2*pause, p.LongestPause/2)
	}
}

// After reads a Retry-After header, which holds a number of seconds or a date. It returns 0 for anything else.
func After(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(0, time.Until(date).Round(time.Second))
	}
	return 0
}

// Sleep waits for d, or returns the error of ctx once that is done.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
