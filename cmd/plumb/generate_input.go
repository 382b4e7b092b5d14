package main

import (
	"context"
	"os"
	"time"

	"github.com/plumb/plumb/internal/file/textio"
)

// An input is one line of the file, encoded.
type input struct {
	line   int   // from 1
	source []int // nil for an empty line
}

// An inputReader reads ahead of the search, so that it can tell when a pipe has
// no more to give for now.
type inputReader struct {
	file    *textio.Reader
	path    string // of a regular file, or else ""
	encode  func(line string) ([]int, error)
	arrived chan input
	err     error // why arrived was closed; nil at the end of the file
}

func newInputReader(file *textio.Reader, paths []string, encode func(string) ([]int, error)) *inputReader {
	r := &inputReader{file: file, encode: encode, arrived: make(chan input)}
	if path := orStdin(paths)[0]; path != "-" {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			r.path = path
		}
	}
	return r
}

// read runs on a goroutine of its own, until the file or ctx ends or a line is bad.
func (r *inputReader) read(ctx context.Context) {
	defer close(r.arrived)
	line := 0
	for text, err := range r.file.Lines() {
		if r.err = err; err != nil {
			return
		}
		line++
		in := input{line: line}
		if text != "" {
			if in.source, err = r.encode(text); err != nil {
				r.err = r.file.Errorf(line, "%w", err)
				return
			}
		}
		select {
		case r.arrived <- in:
		case <-ctx.Done():
			r.err = ctx.Err()
			return
		}
	}
}

// take returns the next n inputs, or fewer if a pipe or a terminal pauses: whoever
// writes there may be waiting for the answer. Before either, it waits for atLeast
// inputs that are not empty. An error comes after the inputs that precede it.
func (r *inputReader) take(ctx context.Context, n, atLeast int) (inputs []input, more bool, err error) {
	const pause = 50 * time.Millisecond
	for len(inputs) < n || atLeast > 0 {
		var paused <-chan time.Time
		if r.path == "" && len(inputs) > 0 && atLeast <= 0 {
			paused = time.After(pause)
		}
		select {
		case in, ok := <-r.arrived:
			if !ok {
				return inputs, false, r.err
			}
			if inputs = append(inputs, in); in.source != nil {
				atLeast--
			}
		case <-paused:
			return inputs, true, nil
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
	}
	return inputs, true, nil
}

// count returns the number of lines, or 0 if they cannot be read twice.
func (r *inputReader) count(ctx context.Context) (lines int64) {
	if r.path == "" {
		return 0
	}
	file, err := textio.Open(r.path)
	if err != nil {
		return 0
	}
	defer file.Close()
	for _, err := range file.Lines() {
		if err != nil || ctx.Err() != nil {
			return 0
		}
		lines++
	}
	return lines
}
