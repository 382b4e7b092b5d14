package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/file/atomicfile"
	"github.com/plumb/plumb/internal/file/store"
)

// outputFlags name a file to write, in whichever command has them.
var outputFlags = []string{"out", "html", "figure", "export", "save"}

// checkOutputsAreNoInputs refuses to write, by a flag or through standard output,
// a file that the command reads: one of files, or what a flag for a `file` names.
func (e *env) checkOutputsAreNoInputs(files []string) error {
	inputs, outputs := slices.Clone(orStdin(files)), map[string]fs.FileInfo{"standard output leads to": e.stdoutFile}
	e.flags.Visit(func(f *flag.Flag) {
		if kind, _ := flag.UnquoteUsage(f); slices.Contains(outputFlags, f.Name) {
			outputs["-"+f.Name+" would replace"], _ = os.Stat(f.Value.String())
		} else if kind == "file" {
			inputs = append(inputs, e.flagValues[f.Name]...)
		}
	})
	for _, path := range inputs {
		input, _ := os.Stat(path)
		if path == "-" {
			path, input = "standard input", fileBehind(e.stdin)
		}
		for harm, output := range outputs {
			if input != nil && input.Mode().IsRegular() && os.SameFile(input, output) {
				return usagef("%s %s, which is also an input; write to another file", harm, path)
			}
		}
	}
	return nil
}

// fileBehind describes the file of a standard stream, or returns nil.
func fileBehind(stream any) fs.FileInfo {
	file, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, _ := file.Stat()
	return info
}

// writeOutput gives path what write produces, if that is complete: write succeeds,
// and ctx does not end meanwhile, as it does when standard output is closed.
// Otherwise path is as it was, and the command fails and says so.
func (e *env) writeOutput(ctx context.Context, path string, write func(io.Writer) error) error {
	var workErr error
	err := atomicfile.Write(path, func(w io.Writer) error {
		workErr = cmp.Or(write(w), ctx.Err())
		return workErr
	})
	if workErr != nil {
		e.unwritten = "; " + path + " was not written, as it would be incomplete"
	}
	return cmp.Or(workErr, err)
}

// checkOutput finds out, before the work is done, whether its result can go to
// the path that a flag names. It lets a file be replaced only by another of its
// kind: with the name forgotten, as in "-out *.jsonl", the path is an input's.
func checkOutput(flag, path, kind string, isOfKind func(path string) bool) error {
	switch info, err := os.Stat(path); {
	case err != nil:
	case info.IsDir():
		return usagef("%s names a file, but %s is a folder", flag, path)
	case !info.Mode().IsRegular():
		return nil
	case info.Size() > 0 && !isOfKind(path):
		return usagef("%s would replace %s, which is not %s; give another name, or remove the file", flag, path, kind)
	}
	trial, err := os.CreateTemp(filepath.Dir(path), ".plumb-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	_ = trial.Close()
	return os.Remove(trial.Name())
}

func checkModelOutput(path string) error {
	return checkOutput("-out", path, "a model", func(path string) bool {
		kind, _ := store.KindOf(path)
		return strings.HasSuffix(kind, " model")
	})
}

func checkPageOutput(path string) error {
	return checkOutput("-html", path, "a page of plumb's", func(path string) bool {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		head, _ := io.ReadAll(io.LimitReader(file, int64(len(pageMark))))
		return string(head) == pageMark
	})
}

// checkFigureOutput goes by the name, since no input is an image.
func checkFigureOutput(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".svg" && ext != ".png" {
		return usagef("-figure %s: want a name that ends in .svg or .png", path)
	}
	return checkOutput("-figure", path, "a figure", func(string) bool { return true })
}
