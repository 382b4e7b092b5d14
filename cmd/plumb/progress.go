package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A progressBar shows how far long work has come. It draws nothing unless
// standard error is a terminal. Its methods are safe for concurrent use.
type progressBar struct {
	env *env
	bar *progressbar.ProgressBar // nil if there is no terminal
}

// progress starts a bar that counts to total, or without an end if total is not
// positive. It replaces the bar before it, and goes when the command returns.
func (e *env) progress(label string, total int64) *progressBar {
	return e.startProgress(label, total, progressbar.OptionShowIts())
}

// byteProgress is like progress, for a count of bytes.
func (e *env) byteProgress(label string, total int64) *progressBar {
	return e.startProgress(label, total, progressbar.OptionShowBytes(true))
}

func (e *env) startProgress(label string, total int64, unit progressbar.Option) *progressBar {
	e.endProgress()
	p := &progressBar{env: e}
	if !isTerminal(e.stderr) {
		return p
	}
	if total <= 0 {
		total = -1
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	p.bar = progressbar.NewOptions64(total, unit,
		progressbar.OptionSetWriter(e.stderr),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionSetSpinnerChangeInterval(0), // draw only when called, under e.mu
		progressbar.OptionThrottle(100*time.Millisecond))
	e.bar = p
	return p
}

// add counts n more things as done.
func (p *progressBar) add(n int64) { p.update(func() error { return p.bar.Add64(n) }) }

// set counts n things as done in all.
func (p *progressBar) set(n int64) { p.update(func() error { return p.bar.Set64(n) }) }

// update changes the bar if it is on show. A bar that cannot be drawn is no reason to stop.
func (p *progressBar) update(change func() error) {
	if p.bar == nil {
		return
	}
	p.env.mu.Lock()
	defer p.env.mu.Unlock()
	if p.env.bar == p {
		_ = change()
	}
}

// endProgress takes the bar, if any, off the terminal.
func (e *env) endProgress() {
	e.aboveProgress(func() { e.bar = nil })
}

// aboveProgress wipes the bar and calls write. The bar's next step draws it again.
func (e *env) aboveProgress(write func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.bar != nil {
		_ = e.bar.bar.Clear()
	}
	write()
}

// isTerminal reports whether stream, a reader or a writer, is a terminal.
func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
