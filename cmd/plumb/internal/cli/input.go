package cli

import (
	"context"
	"io"
	"iter"

	"github.com/plumb/plumb/internal/file/textio"
)

const stdinName = "standard input"

// Input opens what a command reads. Reading stops when the context ends, even on a pipe.
type Input struct {
	stdin      io.Reader
	stdinTaken bool
	log        *Log
}

// Open opens the named file, or standard input for "-" and "". The caller closes it.
func (in *Input) Open(ctx context.Context, path string) (*textio.Reader, error) {
	if path != "-" && path != "" {
		return textio.OpenContext(ctx, path)
	}
	if in.stdinTaken {
		return nil, Usagef("standard input can stand for one file only")
	}
	in.stdinTaken = true
	if isTerminal(in.stdin) {
		in.log.Notef("reading standard input; end it with Ctrl-D (on Windows, Ctrl-Z)")
	}
	return textio.NewReader(stdinName, Interruptible(ctx, in.stdin)), nil
}

// OpenOne opens the input of a command that takes one file, or none for standard input.
func (in *Input) OpenOne(ctx context.Context, paths []string) (*textio.Reader, error) {
	if len(paths) > 1 {
		return nil, Usagef("want at most one file, got %d", len(paths))
	}
	return in.Open(ctx, OrStdin(paths)[0])
}

// OpenAll opens every file, or none. The caller closes them with [CloseAll].
func (in *Input) OpenAll(ctx context.Context, paths []string) ([]*textio.Reader, error) {
	var files []*textio.Reader
	for _, path := range paths {
		file, err := in.Open(ctx, path)
		if err != nil {
			CloseAll(files)
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// CloseAll closes files that have only been read.
func CloseAll(files []*textio.Reader) {
	for _, file := range files {
		_ = file.Close()
	}
}

// Aligned yields the lines of the named files in step, as [textio.Aligned] does.
func (in *Input) Aligned(ctx context.Context, paths []string) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		files, err := in.OpenAll(ctx, paths)
		if err != nil {
			yield(nil, err)
			return
		}
		defer CloseAll(files)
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

// Pairs reads two aligned files whole. No files give no lines.
func (in *Input) Pairs(ctx context.Context, paths []string) (first, second []string, err error) {
	for row, err := range in.Aligned(ctx, paths) {
		if err != nil {
			return nil, nil, err
		}
		first = append(first, row[0])
		second = append(second, row[1])
	}
	return first, second, nil
}

// OrStdin returns paths, or "-" alone if there are none.
func OrStdin(paths []string) []string {
	if len(paths) == 0 {
		return []string{"-"}
	}
	return paths
}

// Interruptible returns a reader of r that stops waiting when ctx ends. A read
// of a terminal or a pipe cannot be called off, so it is left to a goroutine.
func Interruptible(ctx context.Context, r io.Reader) io.Reader {
	out, in := io.Pipe()
	context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(in, r)
		in.CloseWithError(err)
	}()
	return out
}
