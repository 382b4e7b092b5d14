package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/plumb/plumb/internal/file/store"
)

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
