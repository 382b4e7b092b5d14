package main

import (
	"context"
	"io"
	"iter"

	"github.com/plumb/plumb/internal/file/textio"
)

// open opens the named file, or standard input for "-" and "". The caller closes it.
func (e *env) open(ctx context.Context, path string) (*textio.Reader, error) {
	file, err := e.openQuietly(ctx, path)
	if err == nil {
		file.OnEncoding(func(message string) { e.warnf("%s", message) })
	}
	return file, err
}

func (e *env) openQuietly(ctx context.Context, path string) (*textio.Reader, error) {
	if path != "-" && path != "" {
		return textio.OpenContext(ctx, path)
	}
	if e.stdinTaken {
		return nil, usagef("standard input can stand for one file only")
	}
	e.stdinTaken = true
	if isTerminal(e.stdin) {
		e.logf("%s: reading standard input; end it with Ctrl-D (on Windows, Ctrl-Z)", e.title())
	}
	return textio.NewReader("standard input", interruptible(ctx, e.stdin)), nil
}

// openOne opens the input of a command that takes one file, or none for standard input.
func (e *env) openOne(ctx context.Context, paths []string) (*textio.Reader, error) {
	switch len(paths) {
	case 0:
		return e.open(ctx, "-")
	case 1:
		return e.open(ctx, paths[0])
	}
	return nil, usagef("want at most one file, got %d", len(paths))
}

// aligned yields the lines of the named files in step, as [textio.Aligned] does.
func (e *env) aligned(ctx context.Context, paths []string) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		files := make([]*textio.Reader, 0, len(paths))
		defer func() {
			for _, f := range files {
				_ = f.Close()
			}
		}()
		for _, path := range paths {
			f, err := e.open(ctx, path)
			if err != nil {
				yield(nil, err)
				return
			}
			files = append(files, f)
		}
		for row, err := range textio.Aligned(files...) {
			if err == nil {
				err = ctx.Err()
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// orStdin returns paths, or "-" alone if there are none.
func orStdin(paths []string) []string {
	if len(paths) == 0 {
		return []string{"-"}
	}
	return paths
}

// interruptible returns a reader of r that stops waiting when ctx ends. A read
// of a terminal or a pipe cannot be called off, so it is left to a goroutine.
func interruptible(ctx context.Context, r io.Reader) io.Reader {
	out, in := io.Pipe()
	context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(in, r)
		in.CloseWithError(err)
	}()
	return out
}
