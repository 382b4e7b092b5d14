package cli

import (
	"time"

	"github.com/schollz/progressbar/v3"
)

// A Bar shows how far long work has come. It draws nothing unless standard
// error is a terminal. Its methods are safe for concurrent use.
type Bar struct {
	log   *Log
	drawn *progressbar.ProgressBar // nil if there is no terminal
}

// Progress starts a bar that counts to total, or without an end if total is not
// positive. It replaces the bar before it, and goes when the command returns.
func (l *Log) Progress(label string, total int64) *Bar {
	return l.startBar(label, total, progressbar.OptionShowIts())
}

// ByteProgress is like [Log.Progress], for a count of bytes.
func (l *Log) ByteProgress(label string, total int64) *Bar {
	return l.startBar(label, total, progressbar.OptionShowBytes(true))
}

func (l *Log) startBar(label string, total int64, unit progressbar.Option) *Bar {
	l.EndProgress()
	b := &Bar{log: l}
	if !l.IsTerminal() {
		return b
	}
	if total <= 0 {
		total = -1
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	b.drawn = progressbar.NewOptions64(total, unit,
		progressbar.OptionSetWriter(l.w),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionSetSpinnerChangeInterval(0), // draw only when called, under l.mu
		progressbar.OptionThrottle(100*time.Millisecond))
	l.bar = b
	return b
}

// EndProgress takes the bar, if any, off the terminal.
func (l *Log) EndProgress() {
	l.aboveBar(func() { l.bar = nil })
}

// aboveBar wipes the bar and calls write. The bar's next step draws it again.
func (l *Log) aboveBar(write func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bar != nil {
		_ = l.bar.drawn.Clear()
	}
	write()
}

// Add counts n more things as done.
func (b *Bar) Add(n int64) { b.update(func() error { return b.drawn.Add64(n) }) }

// Set counts n things as done in all.
func (b *Bar) Set(n int64) { b.update(func() error { return b.drawn.Set64(n) }) }

// update changes the bar if it is on show. A bar that cannot be drawn is no reason to stop.
func (b *Bar) update(change func() error) {
	if b.drawn == nil {
		return
	}
	b.log.mu.Lock()
	defer b.log.mu.Unlock()
	if b.log.bar == b {
		_ = change()
	}
}
