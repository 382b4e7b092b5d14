package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

// toys exercise the frame without any real command.
var toys = commandSet{
	{name: "field", run: runToyField},
	{name: "text join", args: "LEFT RIGHT\nFILE...", summary: "join lines", help: "Join pastes files.", run: runToyJoin},
	{name: "text warn", summary: "complain", run: runToyWarn},
}

func runToyField(ctx context.Context, e *env, args []string) error {
	name, asJSON := e.fieldFlag("article", "the text"), e.jsonFlag()
	files, err := e.parse(args)
	if err != nil {
		return err
	}
	in, err := e.openOne(ctx, files)
	if err != nil {
		return err
	}
	defer in.Close()
	for record, err := range in.Records() {
		if err != nil {
			return err
		}
		text, err := record.Text(*name)
		if err != nil {
			return err
		}
		if !*asJSON {
			fmt.Fprintln(e.stdout, text)
		} else if err := e.printJSON(text); err != nil {
			return err
		}
	}
	return nil
}

func runToyJoin(ctx context.Context, e *env, args []string) error {
	separator := e.flags.String("with", "", "the separator")
	files, err := e.parse(args)
	if err != nil {
		return err
	}
	if !e.isSet("with") {
		*separator = "+"
	}
	bar := e.progress("joining", 0)
	for row, err := range e.aligned(ctx, orStdin(files)) {
		if err != nil {
			return err
		}
		fmt.Fprintln(e.stdout, strings.Join(row, *separator))
		bar.add(1)
	}
	return nil
}

func runToyWarn(_ context.Context, e *env, _ []string) error {
	e.byteProgress("fetching", 10).set(5)
	e.warnf("%d%% is odd", 7)
	return nil
}

func TestFrameOutput(t *testing.T) {
	file := tempFile(t, "right.txt", "x\r\ny")
	for _, c := range []struct {
		stdin string
		args  []string
		want  outcome
	}{
		{"a\nb\n", []string{"text", "join"}, outcome{stdout: "a\nb\n"}},
		{"a\nb\n", []string{"text", "join", "-", file}, outcome{stdout: "a+x\nb+y\n"}},
		{"a\nb\n", []string{"text", "join", "-with=", file, "-"}, outcome{stdout: "xa\nyb\n"}},
		{`{"body": "<a>"}`, []string{"field", "-article-field", "body", "-json"}, outcome{stdout: `"<a>"` + "\n"}},
		{"", []string{"text", "warn"}, outcome{stderr: "plumb text warn: warning: 7% is odd\n"}},
	} {
		if got := runSet(t, toys, c.stdin, c.args...); got != c.want {
			t.Errorf("%q gave %+v, want %+v", c.args, got, c.want)
		}
	}
}

func TestFrameFailures(t *testing.T) {
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"", exitUsage, "text join   join lines"},
		{"text", exitUsage, "plumb text: no command given"},
		{"txet", exitUsage, `unknown command "txet"; the commands are field, text`},
		{"text split", exitUsage, `plumb text: unknown command "split"; the commands are join, warn`},
		{"field -x", exitUsage, "-x\nRun 'plumb field -h' for usage."},
		{"field a.json -json", exitUsage, "flags come before files: move -json in front of a.json"},
		{"field a.json b.json", exitUsage, "at most one file"},
		{"text join - -", exitUsage, "standard input can stand for one file only"},
		{"field -- -absent", exitFailure, "plumb field: -absent: "},
		{"field", exitFailure, `standard input: line 1: no field "article"; the record has "body" (-article-field names another)`},
	} {
		t.Run(c.args, func(t *testing.T) {
			runSet(t, toys, `{"body": ""}`, strings.Fields(c.args)...).fails(t, c.status, c.want)
		})
	}
}

func TestFrameHelp(t *testing.T) {
	const usage = "Usage: plumb text join [flags] LEFT RIGHT\n       plumb text join [flags] FILE...\n\nJoin pastes files.\n\nFlags:\n  -with"
	for args, want := range map[string]string{
		"help":             "text warn   complain",
		"--help":           "text warn   complain",
		"help text":        "\n  warn   complain",
		"help text join":   usage,
		"text join -h":     usage,
		"text join x -h":   usage,
		"version":          "plumb ",
		"field -json -h x": "-article-field field",
	} {
		if got := runSet(t, toys, "", strings.Fields(args)...).succeeds(t); !strings.Contains(got, want) {
			t.Errorf("%s: output lacks %q:\n%s", args, want, got)
		}
	}
}

func TestEveryCommandExplainsItself(t *testing.T) {
	list := runPlumb(t, "", "help").succeeds(t)
	for _, c := range commands {
		if c.summary == "" || !strings.Contains(list, c.summary) {
			t.Errorf("%s has no summary in the list of commands", c.name)
		}
		words := strings.Fields(c.name)
		if help := runPlumb(t, "", append(words, "-h")...).succeeds(t); !strings.HasPrefix(help, "Usage: plumb "+c.name) {
			t.Errorf("%s -h printed:\n%s", c.name, help)
		}
		runPlumb(t, "", append(words, "-no-such-flag")...).fails(t, exitUsage, "-no-such-flag")
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestFailedWriteIsReported(t *testing.T) {
	var stderr strings.Builder
	status := toys.execute(t.Context(), []string{"text", "join"}, strings.NewReader("a\nb\n"), fullDisk{}, &stderr)
	outcome{stderr: stderr.String(), status: status}.fails(t, exitFailure, "writing the results: no space left")
}

// toyProcess is a real process that copies lines, and has copied its first.
type toyProcess struct {
	cmd    *exec.Cmd
	stdin  io.Writer
	stdout io.Closer
	stderr strings.Builder
}

func startToyProcess(t *testing.T) *toyProcess {
	t.Helper()
	const marker = "PLUMB_TEST_TOY_PROCESS"
	if os.Getenv(marker) != "" {
		commands, os.Args = toys, []string{"plumb", "text", "join"}
		main()
	}
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("needs Unix signals")
	}

	p := &toyProcess{cmd: exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")}
	p.cmd.Env, p.cmd.Stderr = append(os.Environ(), marker+"=1"), &p.stderr
	stdin, inErr := p.cmd.StdinPipe()
	stdout, outErr := p.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, p.cmd.Start()); err != nil {
		t.Fatal(err)
	}
	p.stdin, p.stdout = stdin, stdout

	fmt.Fprintln(stdin, "first")
	if line, err := bufio.NewReader(stdout).ReadString('\n'); line != "first\n" {
		t.Fatalf("got %q, %v; want the first line before the input ends", line, err)
	}
	return p
}

func (p *toyProcess) wait() outcome {
	_ = p.cmd.Wait() // the status tells
	return outcome{stderr: p.stderr.String(), status: p.cmd.ProcessState.ExitCode()}
}

func TestInterruptEndsAWaitForInput(t *testing.T) {
	p := startToyProcess(t)
	if err := p.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	p.wait().fails(t, exitInterrupted, "plumb text join: interrupted")
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	p := startToyProcess(t)
	if err := p.stdout.Close(); err != nil {
		t.Fatal(err)
	}
	fmt.Fprintln(p.stdin, "second")
	if got := p.wait(); got != (outcome{}) {
		t.Errorf("got %+v, want status 0 and no message", got)
	}
}
