package cli_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

// copier prints the lines of its input, and writes them to -out too.
var copier = clitest.Program{{Name: "copy", Run: func(ctx context.Context, e *cli.Env, args []string) error {
	var out string
	e.Flags.OutputVar(&out, "out", "the `file` to write")
	e.Flags.InputsVar(new([]string), "extra", "more to read")
	files, err := e.Flags.Parse(args)
	if err != nil {
		return err
	}
	return e.Out.WriteFile(ctx, out, func(w io.Writer) error {
		for row, err := range e.In.Aligned(ctx, cli.OrStdin(files)) {
			if err != nil {
				return err
			}
			fmt.Fprintln(w, row[0])
			fmt.Fprintln(e.Out, row[0])
		}
		return nil
	})
}}}

func runCopier(t *testing.T, stdin io.Reader, stdout io.Writer, args ...string) clitest.Outcome {
	t.Helper()
	var stderr strings.Builder
	status := cli.Execute(t.Context(), copier, append([]string{"copy"}, args...), stdin, stdout, &stderr)
	return clitest.Outcome{Stderr: stderr.String(), Status: status}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestAnInputIsNeverAnOutput(t *testing.T) {
	path, other := clitest.TempFile(t, "in", "a\n"), clitest.TempFile(t, "other", "b\n")
	alias := filepath.Dir(path) + "/./in"
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	none := strings.NewReader("")
	runCopier(t, none, io.Discard, "-out", alias, other, path).Exits(t, cli.ExitUsage, "-out", path)
	runCopier(t, none, io.Discard, "-out", path, "-extra", path, "-extra", other, other).Exits(t, cli.ExitUsage, path)
	runCopier(t, file, io.Discard, "-out", path).Exits(t, cli.ExitUsage, "-out", "standard input")
	runCopier(t, none, file, "-out", other, path).Exits(t, cli.ExitUsage, "standard output", path)
	wantContent(t, path, "a\n")

	runCopier(t, file, io.Discard, "-out", path, other).Succeeds(t) // standard input is not read
	wantContent(t, path, "b\n")
}

func TestOnlyACompleteOutputReplacesAFile(t *testing.T) {
	out := clitest.TempFile(t, "out", "old\n")
	runCopier(t, strings.NewReader("a\n\x00 is no text at all, in any encoding"), io.Discard, "-out", out).Exits(t,
		cli.ExitFailure, "NUL", out)
	reader, closed, err := os.Pipe()
	if err != nil {
		t.Skip(err)
	}
	run := clitest.Outcome{}
	err = reader.Close()
	if err == nil {
		run = runCopier(t, strings.NewReader("a\n"), closed, "-out", out)
	}
	if err := errors.Join(err, closed.Close()); err != nil {
		t.Fatal(err)
	}
	run.Exits(t, cli.ExitFailure, out)
	wantContent(t, out, "old\n")
}
