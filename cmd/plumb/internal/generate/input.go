package generate

import (
	"context"
	"os"
	"strings"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/internal/file/textio"
)

// A lineInput is a file of inputs, one a line.
type lineInput struct {
	file *textio.Reader
	path string // of a regular file, or else ""
	err  error  // why lines ended, once it has; nil at the end of the file
}

func openLines(ctx context.Context, e *cli.Env, paths []string) (*lineInput, error) {
	file, err := e.In.OpenOne(ctx, paths)
	if err != nil {
		return nil, err
	}
	in := &lineInput{file: file}
	if path := cli.OrStdin(paths)[0]; path != "-" {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			in.path = path
		}
	}
	return in, nil
}

// lines drops the spaces that end a line: nobody sees them, but BART would.
func (in *lineInput) lines(yield func(string) bool) {
	for line, err := range in.file.Lines() {
		if in.err = err; err != nil || !yield(strings.TrimRight(line, " \t")) {
			return
		}
	}
}

// count returns the number of lines, or 0 if they cannot be read twice.
func (in *lineInput) count(ctx context.Context) (lines int64) {
	if in.path == "" {
		return 0
	}
	file, err := textio.Open(in.path)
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

// maxListBytes bounds the files of -choices and -score, which are held in memory.
const maxListBytes = 256 << 20

func readLines(ctx context.Context, e *cli.Env, path string) (lines []string, err error) {
	file, err := e.In.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	total := 0
	for line, err := range file.Lines() {
		if err != nil {
			return nil, err
		}
		const header = 16 // of a string
		if lines, total = append(lines, line), total+header+len(line); total > maxListBytes {
			return nil, file.Errorf(len(lines), "the file takes more than the limit of %d MiB", maxListBytes>>20)
		}
	}
	return lines, nil
}
