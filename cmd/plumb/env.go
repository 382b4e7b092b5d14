package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
)

// An env is what a running command sees of the world.
type env struct {
	command    command
	flags      *flag.FlagSet
	flagValues map[string][]string // by name: all that the command line gives a flag

	stdin      io.Reader // commands read it through open
	stdinTaken bool
	// stdout is not buffered, so what is printed is kept. A write that fails
	// cancels the command's context and is reported when the command returns.
	stdout     io.Writer
	stdoutFile fs.FileInfo // what it leads to, or nil
	stderr     io.Writer

	unwritten string // what the last message adds about a file that writeOutput gave up

	mu  sync.Mutex   // guards bar and stderr
	bar *progressBar // the one on show, or nil

	warned sync.Map // the formats that warnOnce has had
}

func (e *env) begin(c command) {
	e.command = c
	e.flags = flag.NewFlagSet(e.title(), flag.ContinueOnError)
	e.flags.SetOutput(io.Discard)
}

// title returns the words that start the command's messages.
func (e *env) title() string { return strings.TrimSpace("plumb " + e.command.name) }

// printJSON prints v as one line of JSON.
func (e *env) printJSON(v any) error {
	encoder := json.NewEncoder(e.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// logf prints a line on standard error. It is safe for concurrent use.
func (e *env) logf(format string, args ...any) {
	e.aboveProgress(func() { fmt.Fprintf(e.stderr, format+"\n", args...) })
}

// warnf reports something that the user should know and that does not stop the work.
func (e *env) warnf(format string, args ...any) {
	e.logf("%s: warning: %s", e.title(), fmt.Sprintf(format, args...))
}

// warnOnce is warnf for the first call with a format, and silent after.
func (e *env) warnOnce(format string, args ...any) {
	if _, again := e.warned.LoadOrStore(format, true); !again {
		e.warnf(format, args...)
	}
}

// An output remembers the first write that failed, and makes no more.
type output struct {
	w      io.Writer
	failed func()
	around func(write func()) // if set, runs each write

	mu  sync.Mutex
	err error
}

func (o *output) Write(p []byte) (n int, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return 0, o.err
	}
	write := func() { n, o.err = o.w.Write(p) }
	if o.around != nil {
		o.around(write)
	} else {
		write()
	}
	if o.err != nil {
		o.failed()
	}
	return n, o.err
}

func (o *output) firstError() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.err
}
