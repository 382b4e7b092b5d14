// Plumb generates text with debiased beam search, scores it with ROUGE and BLEU,
// and picks summaries out of documents.
//
// Usage:
//
//	plumb COMMAND [flags] [files]
//
// "plumb help" lists the commands, and "plumb help COMMAND" gives the flags of one.
//
// Results go to standard output, progress and warnings to standard error. Flags
// come before files, and "-" stands for standard input. The exit status is 1 for
// bad input, 2 for bad usage and 130 after an interrupt.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

const (
	exitOK          = 0
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() {
	ignoreClosedPipeSignal()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt kills at once
	os.Exit(commands.execute(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// execute runs the command that args name, reports how it ended, and returns the exit status.
func (set commandSet) execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	work, cancel := context.WithCancel(ctx)
	defer cancel()
	out := &output{w: stdout, failed: cancel}
	e := &env{stdin: stdin, stdout: out, stdoutFile: fileBehind(stdout), stderr: stderr}
	if isTerminal(stdout) {
		out.around = e.aboveProgress
	}

	err := set.dispatch(work, e, args)
	e.endProgress()
	if writeErr := out.firstError(); writeErr != nil {
		if isClosedPipe(writeErr) && e.unwritten == "" {
			return exitOK // the reader has all that it wanted
		}
		err = fmt.Errorf("writing the results: %w", writeErr)
	}

	_, badUsage := errors.AsType[usageError](err)
	switch {
	case err == nil, errors.Is(err, flag.ErrHelp):
		return exitOK
	case badUsage:
		fmt.Fprintf(stderr, "%s: %v\nRun '%[1]s -h' for usage.\n", e.title(), err)
		return exitUsage
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fmt.Fprintf(stderr, "%s: interrupted%s\n", e.title(), e.unwritten)
		return exitInterrupted
	}
	fmt.Fprintf(stderr, "%s: %v%s%s\n", e.title(), err, e.fieldHint(err), e.unwritten)
	return exitFailure
}
