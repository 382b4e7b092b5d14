package cli_test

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

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

// toys exercise the frame without any real command.
var toys = clitest.Program{
	{Name: "field", Run: runToyField},
	{Name: "text join", Args: "LEFT RIGHT\nFILE...", Summary: "join lines", Help: "Join pastes files.",
		Run: runToyJoin},
	{Name: "text warn", Summary: "complain", Run: runToyWarn},
}

func runToyField(ctx context.Context, e *cli.Env, args []string) error {
	name, asJSON := e.Flags.Field("article", "the text"), e.Flags.JSON()
	files, err := e.Flags.Parse(args)
	if err != nil {
		return err
	}
	in, err := e.In.OpenOne(ctx, files)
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
			fmt.Fprintln(e.Out, text)
		} else if err := e.Out.JSON(text); err != nil {
			return err
		}
	}
	return nil
}

func runToyJoin(ctx context.Context, e *cli.Env, args []string) error {
	separator := e.Flags.String("with", "", "the separator")
	files, err := e.Flags.Parse(args)
	if err != nil {
		return err
	}
	if !e.Flags.IsSet("with") {
		*separator = "+"
	}
	bar := e.Log.Progress("joining", 0)
	for row, err := range e.In.Aligned(ctx, cli.OrStdin(files)) {
		if err != nil {
			return err
		}
		fmt.Fprintln(e.Out, strings.Join(row, *separator))
		bar.Add(1)
	}
	return nil
}

func runToyWarn(_ context.Context, e *cli.Env, _ []string) error {
	e.Log.ByteProgress("fetching", 10).Set(5)
	e.Log.Warnf("%d%% is odd", 7)
	return nil
}

func TestFrameOutput(t *testing.T) {
	file := clitest.TempFile(t, "right.txt", "x\r\ny")
	for _, c := range []struct {
		stdin string
		args  []string
		want  clitest.Outcome
	}{
		{"a\nb\n", []string{"text", "join"}, clitest.Outcome{Stdout: "a\nb\n"}},
		{"a\nb\n", []string{"text", "join", "-", file}, clitest.Outcome{Stdout: "a+x\nb+y\n"}},
		{"a\nb\n", []string{"text", "join", "-with=", file, "-"}, clitest.Outcome{Stdout: "xa\nyb\n"}},
		{`{"body": "<a>"}`, []string{"field", "-article-field", "body", "-json"},
			clitest.Outcome{Stdout: `"<a>"` + "\n"}},
		{"", []string{"text", "warn"}, clitest.Outcome{Stderr: "plumb text warn: warning: 7% is odd\n"}},
	} {
		if got := toys.Run(t, c.stdin, c.args...); got != c.want {
			t.Errorf("%q gave %+v, want %+v", c.args, got, c.want)
		}
	}
}

func TestFrameFailures(t *testing.T) {
	for _, c := range []struct {
		args   string
		status int
		names  string
	}{
		{"", cli.ExitUsage, "field join warn"},
		{"text", cli.ExitUsage, "join warn"},
		{"txet", cli.ExitUsage, "txet field text"},
		{"text split", cli.ExitUsage, "split join warn"},
		{"field -x", cli.ExitUsage, "-x -h"},
		{"field a.json -json", cli.ExitUsage, "-json a.json"},
		{"field a.json b.json", cli.ExitUsage, "file"},
		{"text join - -", cli.ExitUsage, "standard input"},
		{"field -- -absent", cli.ExitFailure, "-absent"},
		{"field", cli.ExitFailure, `1 "article" "body" -article-field`},
	} {
		t.Run(c.args, func(t *testing.T) {
			toys.Run(t, `{"body": ""}`, strings.Fields(c.args)...).Exits(t, c.status, strings.Fields(c.names)...)
		})
	}
}

func TestFrameHelp(t *testing.T) {
	const usage = "Usage: plumb text join [flags] LEFT RIGHT\n       plumb text join [flags] FILE...\n\nJoin " +
		"pastes files.\n\nFlags:\n  -with"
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
		if got := toys.Run(t, "", strings.Fields(args)...).Succeeds(t); !strings.Contains(got, want) {
			t.Errorf("%s: output lacks %q:\n%s", args, want, got)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestFailedWriteIsReported(t *testing.T) {
	var stderr strings.Builder
	status := cli.Execute(t.Context(), toys, []string{"text", "join"}, strings.NewReader("a\nb\n"), fullDisk{}, &stderr)
	clitest.Outcome{Stderr: stderr.String(), Status: status}.Exits(t, cli.ExitFailure,
		"no space left")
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
		os.Args = []string{"plumb", "text", "join"}
		os.Exit(cli.Main(toys))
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

func (p *toyProcess) wait() clitest.Outcome {
	_ = p.cmd.Wait() // the status tells
	return clitest.Outcome{Stderr: p.stderr.String(), Status: p.cmd.ProcessState.ExitCode()}
}

func TestInterruptEndsAWaitForInput(t *testing.T) {
	p := startToyProcess(t)
	if err := p.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	p.wait().Exits(t, cli.ExitInterrupted)
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	p := startToyProcess(t)
	if err := p.stdout.Close(); err != nil {
		t.Fatal(err)
	}
	fmt.Fprintln(p.stdin, "second")
	if got := p.wait(); got != (clitest.Outcome{}) {
		t.Errorf("got %+v, want status 0 and no message", got)
	}
}
