package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/document/page"
	"github.com/plumb/plumb/internal/testkit/dense"
	"github.com/plumb/plumb/internal/translate"
)

var jobNames = []string{"summarize", "query", "translate"}

func (t trial) source() string {
	source := dense.Inputs[t.Input].Source(int(t.Share * float64(t.Size)))
	return source + strings.Repeat(" ", max(0, t.Size-len(source)))
}

func (t trial) do(ctx context.Context, source string) (err error) {
	format := document.FormatOf(dense.Inputs[t.Input].File())
	switch t.Job {
	case "summarize":
		_, err = plumb.Summarize(ctx, source, plumb.SummaryOptions{Format: format})
	case "query":
		_, err = plumb.Summarize(ctx, source, plumb.SummaryOptions{Format: format, Query: "a council go", Words: 60})
	case "translate":
		err = translateWith(ctx, shifter{}, source, format)
	}
	return err
}

// densestShare returns, to a sixteenth of itself, the greatest share at which the trial is not too dense.
func (t trial) densestShare() float64 {
	accepted, refused := 0.0, 1.0
	for range 12 {
		t.Share = (accepted + refused) / 2
		if t.isRefused() {
			refused = t.Share
		} else {
			accepted = t.Share
		}
		if refused-accepted < accepted/16 {
			break
		}
	}
	return accepted
}

// isRefused reports whether the trial is too dense, without waiting for a model or a policy.
func (t trial) isRefused() bool {
	format := document.FormatOf(dense.Inputs[t.Input].File())
	var err error
	switch {
	case t.Job == "translate":
		err = translateWith(context.Background(), quitter{}, t.source(), format)
	case format == document.HTML:
		_, err = page.Parse(t.source())
	default:
		_, err = document.Parse(t.source(), format)
	}
	return errors.Is(err, document.ErrTooDense)
}

func translateWith(ctx context.Context, model translate.Model, source string, format document.Format) (err error) {
	sources := []translate.Source{{Text: source, Format: format}}
	for _, failure := range translate.All(ctx, model, sources, translate.Options{To: "de", Batch: 16}) {
		err = failure
	}
	return err
}

// A quitter is a model that fails at once.
type quitter struct{ shifter }

func (quitter) Translate(context.Context, []translate.Request, func(int, translate.Reply)) error {
	return errors.ErrUnsupported
}

// measure runs the trial in this process.
func (t trial) measure() outcome {
	source := t.source()
	idle := peakResident()
	ctx := &watched{Context: context.Background()}
	start := time.Now()
	done := make(chan error)
	go func() { done <- t.do(ctx, source) }()

	var o outcome
	heard := start
	ticks := time.Tick(10 * time.Millisecond)
	for {
		select {
		case now := <-ticks:
			o.Deaf = max(o.Deaf, now.Sub(heard).Seconds())
			if ctx.asked.Swap(false) || ctx.awaited.Load() {
				heard = now
			}
		case err := <-done:
			o.Seconds = time.Since(start).Seconds()
			o.Peak = peakResident() - idle
			o.TooDense = errors.Is(err, document.ErrTooDense)
			if err != nil {
				o.Error = err.Error()
			}
			return o
		}
	}
}

// A watched context notes that it was asked whether it is done, or is being waited on.
type watched struct {
	context.Context
	asked, awaited atomic.Bool
}

func (w *watched) Err() error {
	w.asked.Store(true)
	w.awaited.Store(false)
	return nil
}

func (w *watched) Done() <-chan struct{} {
	w.awaited.Store(true)
	return nil
}

func peakResident() float64 {
	status, err := os.ReadFile("/proc/self/status")
	check(err)
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(line, &kibibytes)
	check(err)
	return 1024 * kibibytes
}

// A shifter is a model that costs nothing: it shifts each small letter by one.
type shifter struct{}

func (shifter) Translate(ctx context.Context, requests []translate.Request, answer func(int, translate.Reply)) error {
	shift := func(r rune) rune {
		if 'a' <= r && r < 'z' {
			return r + 1
		}
		return r
	}
	for i, request := range requests {
		answer(i, translate.Reply{Text: strings.Map(shift, request.Text), Confidence: 1})
	}
	return ctx.Err()
}

func (shifter) Unreadable(context.Context, string) []string { return nil }
func (shifter) Unwritable(context.Context, string) []string { return nil }
func (shifter) Fits(_ context.Context, text string) bool    { return len(text) <= 2000 }
