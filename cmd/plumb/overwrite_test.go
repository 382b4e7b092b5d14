package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// copier prints the lines of its input, and writes them to -out too.
var copier = commandSet{{name: "copy", run: func(ctx context.Context, e *env, args []string) error {
	out := e.flags.String("out", "", "the `file` to write")
	e.flags.Func("extra", "a `file` to read; repeatable", func(string) error { return nil })
	files, err := e.parse(args)
	if err != nil {
		return err
	}
	return e.writeOutput(ctx, *out, func(w io.Writer) error {
		for row, err := range e.aligned(ctx, orStdin(files)) {
			if err != nil {
				return err
			}
			fmt.Fprintln(w, row[0])
			fmt.Fprintln(e.stdout, row[0])
		}
		return nil
	})
}}}

func runCopier(t *testing.T, stdin io.Reader, stdout io.Writer, args ...string) outcome {
	t.Helper()
	var stderr strings.Builder
	status := copier.execute(t.Context(), append([]string{"copy"}, args...), stdin, stdout, &stderr)
	return outcome{stderr: stderr.String(), status: status}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestAnInputIsNeverAnOutput(t *testing.T) {
	path, other := tempFile(t, "in", "a\n"), tempFile(t, "other", "b\n")
	alias := filepath.Dir(path) + "/./in"
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	none := strings.NewReader("")
	runCopier(t, none, io.Discard, "-out", alias, other, path).fails(t, exitUsage, "-out would replace "+path+", which is also an input")
	runCopier(t, none, io.Discard, "-out", path, "-extra", path, "-extra", other, other).fails(t, exitUsage, "also an input")
	runCopier(t, file, io.Discard, "-out", path).fails(t, exitUsage, "would replace standard input")
	runCopier(t, none, file, "-out", other, path).fails(t, exitUsage, "standard output leads to "+path)
	wantContent(t, path, "a\n")

	runCopier(t, file, io.Discard, "-out", path, other).succeeds(t) // standard input is not read
	wantContent(t, path, "b\n")
}

func TestOnlyACompleteOutputReplacesAFile(t *testing.T) {
	out := tempFile(t, "out", "old\n")
	runCopier(t, strings.NewReader("a\n\x00 is no text at all, in any encoding"), io.Discard, "-out", out).fails(t, exitFailure, "NUL", out+" was not written")
	reader, closed, err := os.Pipe()
	if err != nil {
		t.Skip(err)
	}
	run := outcome{}
	if err = reader.Close(); err == nil {
		run = runCopier(t, strings.NewReader("a\n"), closed, "-out", out)
	}
	if err := errors.Join(err, closed.Close()); err != nil {
		t.Fatal(err)
	}
	run.fails(t, exitFailure, "writing the results", out+" was not written")
	wantContent(t, out, "old\n")
}
