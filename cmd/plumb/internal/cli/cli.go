// Package cli is the frame that every command of plumb runs in: its flags and
// help, its input and output, its messages and its exit status.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
)

// The exit statuses.
const (
	ExitOK          = 0
	ExitFailure     = 1
	ExitUsage       = 2
	ExitInterrupted = 130
)

// A Command is one thing that plumb does.
type Command struct {
	Name    string // one word, or two for a member of a group: "rouge", "study lead"
	Args    string // what follows the flags; one form a line
	Summary string // a short line in lower case, for the list of commands
	Help    string // paragraphs for -h, with an example

	// Run declares its flags on e.Flags, calls e.Flags.Parse before anything
	// else, and does the work. When ctx ends it keeps what is finished and returns
	// an error that wraps ctx.Err().
	Run func(ctx context.Context, e *Env, args []string) error
}

// An Env is what a running command sees of the world.
type Env struct {
	Flags *Flags
	In    *Input  // standard input and named files
	Out   *Output // standard output and the files that are written
	Log   *Log    // standard error
}

// A usageError is a fault in the command line rather than in the input.
type usageError struct{ error }

func (u usageError) Unwrap() error { return u.error }

// Usage marks err as a fault in the command line, which gives [ExitUsage].
func Usage(err error) error { return usageError{err} }

// Usagef is [Usage] of a formatted error.
func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }

// Execute runs the command that args name, reports how it ended, and returns the exit status.
func Execute(ctx context.Context, commands []Command, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	work, cancel := context.WithCancel(ctx)
	defer cancel()
	log := &Log{title: "plumb", w: stderr}
	e := &Env{
		Flags: newFlags(log, fileBehind(stdin), fileBehind(stdout)),
		In:    &Input{stdin: stdin, log: log},
		Out:   &Output{w: stdout, terminal: isTerminal(stdout), log: log, cancel: cancel},
		Log:   log,
	}

	err := dispatch(work, commands, e, args)
	log.EndProgress()
	if writeErr := e.Out.firstError(); writeErr != nil {
		if isClosedPipe(writeErr) && e.Out.abandoned == "" {
			return ExitOK // the reader has all that it wanted
		}
		err = fmt.Errorf("writing the results: %w", writeErr)
	}
	return report(ctx, e, err)
}

// report says why a command ended with err, and returns the exit status.
func report(ctx context.Context, e *Env, err error) int {
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return ExitOK
	}
	if _, badUsage := errors.AsType[usageError](err); badUsage {
		e.Log.Notef("%v\nRun '%s -h' for usage.", err, e.Log.title)
		return ExitUsage
	}
	var abandoned string
	if e.Out.abandoned != "" {
		abandoned = "; " + e.Out.abandoned + " was not written, as it would be incomplete"
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		e.Log.Notef("interrupted%s", abandoned)
		return ExitInterrupted
	}
	e.Log.Notef("%v%s%s", err, e.Flags.FieldHint(err), abandoned)
	return ExitFailure
}
