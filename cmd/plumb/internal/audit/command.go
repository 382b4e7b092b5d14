package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/file/textio"
)

const (
	// exitGrace is how long a command may take to exit after its last answer.
	exitGrace = 10 * time.Second
	// pipeGrace is how long what a command started may hold its pipes open after it has ended.
	pipeGrace = 3 * time.Second
)

var errSilent = errors.New("the command is silent")

// askCommand runs a program once, and has it answer the open cases. They are
// written while answers are read, so it may answer each in turn or read them all first.
func askCommand(ctx context.Context, sheet *answerSheet, program []string, timeout time.Duration) error {
	run, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var cases []extractive.Case
	for _, i := range sheet.open() {
		cases = append(cases, sheet.cases[i])
	}

	cmd := exec.CommandContext(run, program[0], program[1:]...)
	answers, stdout := io.Pipe()
	var stderr tail
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, &stderr, pipeGrace
	cancelWithChildren(cmd)
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("cannot run the command: %w", err)
	}
	go func() {
		_ = writeCases(stdin, cases) // a command that stops reading is known by the answers that it lacks
		_ = stdin.Close()
	}()
	exited := make(chan error, 1)
	go func() {
		exited <- cmd.Wait()
		_ = stdout.Close()
	}()

	badAnswer := takeAnswers(sheet, answers, timeout, func() { stop(errSilent) })
	endedItself := len(exited) > 0 && run.Err() == nil
	if badAnswer != nil {
		stop(nil)
	}
	_ = answers.Close()
	exit := <-exited
	if exit != nil {
		_ = cmd.Cancel() // for what it has left running
	}

	_, failed := errors.AsType[*exec.ExitError](exit)
	silent := errors.Is(context.Cause(run), errSilent)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case silent && sheet.left == 0:
		sheet.env.Log.Warnf("the command did not exit after its last answer, and was stopped")
		return nil
	case silent:
		err = fmt.Errorf("the command gave no answer for %v, and was stopped: %s. One that answers only at its end needs a -timeout for the whole run", timeout, sheet.gap())
	case badAnswer != nil && failed && endedItself:
		err = fmt.Errorf("the command failed (%w): %w", exit, badAnswer)
	case badAnswer != nil:
		err = badAnswer
	case failed && sheet.left > 0:
		err = fmt.Errorf("the command failed (%w): %s", exit, sheet.gap())
	case failed:
		err = fmt.Errorf("the command failed (%w) after its last answer", exit)
	case sheet.left > 0:
		err = fmt.Errorf("the command ended, but %s", sheet.gap())
	default:
		return nil
	}
	return stderr.explain(err)
}

// takeAnswers reads a command's output to its end or its first fault, and calls silent if a wait is too long.
func takeAnswers(sheet *answerSheet, output io.Reader, timeout time.Duration, silent func()) error {
	if timeout == 0 {
		timeout = 1<<63 - 1
	}
	timer := time.AfterFunc(timeout, silent)
	defer timer.Stop()
	for record, err := range textio.NewReader("the command's output", output).Records() {
		if err != nil {
			err = fmt.Errorf("%w; standard output is for answers alone, and standard error for logs", err)
			if sheet.left > 0 {
				err = fmt.Errorf("%w. So far %s", err, sheet.gap())
			}
			return err
		}
		if err := sheet.take(record); err != nil {
			return err
		}
		if sheet.left == 0 {
			timeout = min(timeout, exitGrace)
		}
		timer.Reset(timeout)
	}
	return nil
}

// A tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	const most = 4096
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-most):]
	return len(p), nil
}

// explain adds the last lines of a command's standard error to err.
func (t *tail) explain(err error) error {
	const most = 15
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(t.kept), ""), func(r rune) bool {
		return r == '\n' || r == '\r'
	})
	if len(lines) == 0 {
		return err
	}
	return fmt.Errorf("%w\nIts standard error ends:\n  %s", err, strings.Join(lines[max(0, len(lines)-most):], "\n  "))
}
