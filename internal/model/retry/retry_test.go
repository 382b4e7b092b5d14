package retry

import (
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

func TestDo(t *testing.T) {
	busy := TransientError{Err: io.EOF}
	progressed := TransientError{Err: io.EOF, Progressed: true}
	for name, c := range map[string]struct {
		results []error       // of each attempt that must be made
		paused  time.Duration // in all, before the random part
	}{
		"success":          {[]error{nil}, 0},
		"lasting":          {[]error{busy, io.ErrClosedPipe}, time.Second},
		"gives up":         {[]error{busy, busy, busy}, 3 * time.Second},
		"progress":         {[]error{busy, busy, progressed, busy, nil}, 6 * time.Second},
		"asked to wait":    {[]error{TransientError{Err: io.EOF, Wait: time.Minute}, nil}, time.Minute},
		"asked for an age": {[]error{TransientError{Err: io.EOF, Wait: time.Hour}}, 0},
	} {
		synctest.Test(t, func(t *testing.T) { // the clock is simulated
			start, made := time.Now(), 0
			err := Policy{Attempts: 3, FirstPause: time.Second, LongestPause: time.Minute}.Do(t.Context(), func() error {
				made++
				return c.results[made-1]
			})
			paused := time.Since(start)
			if made != len(c.results) || !errors.Is(err, c.results[made-1]) || paused < c.paused || paused > c.paused*5/4 {
				t.Errorf("%s: error %v after %d attempts and %v", name, err, made, paused)
			}
		})
	}
}
