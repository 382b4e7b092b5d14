package generate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/internal/file/textio"
)

// A form is how a file is divided into prompts.
type form int

const (
	asLines form = iota
	asRecords
	asWhole
)

// inputFlags choose the form.
type inputFlags struct {
	env          *cli.Env
	field        *string
	lines, whole bool
}

func newInputFlags(e *cli.Env) *inputFlags {
	f := &inputFlags{env: e, field: e.Flags.Field("prompt", "the input")}
	e.Flags.BoolVar(&f.lines, "lines", false, "take each line as an input, even if the file looks like records")
	e.Flags.BoolVar(&f.whole, "whole", false, "take all of the file as one input")
	return f
}

// open opens the one file of a command line. The caller closes it.
func (f *inputFlags) open(ctx context.Context, paths []string) (*input, error) {
	flags := f.env.Flags
	err := cmp.Or(flags.Exclude("whole", "lines", "prompt-field"), flags.Exclude("lines", "prompt-field"))
	if err != nil {
		return nil, err
	}
	file, err := f.env.In.OpenOne(ctx, paths)
	if err != nil {
		return nil, err
	}
	in := &input{file: file, path: cli.OrStdin(paths)[0], field: *f.field}
	switch {
	case f.whole:
		in.form = asWhole
	case !f.lines && (flags.IsSet("prompt-field") || file.HoldsRecords()):
		in.form = asRecords
	}
	return in, nil
}

// An origin is where a prompt came from. It starts each line of -json.
type origin struct {
	Line int             `json:"line"`
	ID   json.RawMessage `json:"id,omitempty"` // of a record that has one
}

// An input is a file of prompts.
type input struct {
	file  *textio.Reader
	path  string
	form  form
	field string

	err error // why texts ended, once it has; nil at the end of the file

	// The library reads ahead of its results, and may do so on another goroutine.
	mu      sync.Mutex
	origins []origin // of the prompts that have no result yet
}

// texts yields each prompt.
func (in *input) texts(yield func(string) bool) {
	in.err = in.read(func(text string, from origin) bool {
		in.mu.Lock()
		in.origins = append(in.origins, from)
		in.mu.Unlock()
		return yield(text)
	})
}

// nextOrigin returns the origin of the first prompt that has no result yet, if there is one.
func (in *input) nextOrigin() origin {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.origins) == 0 {
		return origin{}
	}
	first := in.origins[0]
	in.origins = in.origins[1:]
	return first
}

// read calls take with each prompt, until it returns false.
func (in *input) read(take func(text string, from origin) bool) error {
	switch in.form {
	case asRecords:
		return in.readRecords(take)
	case asWhole:
		text, err := in.file.Text()
		if err == nil {
			take(text, origin{Line: 1})
		}
		return err
	}
	number := 0
	for line, err := range in.file.Lines() {
		number++
		if err != nil || !take(trimEnd(line), origin{Line: number}) {
			return err
		}
	}
	return nil
}

// trimEnd drops the spaces that end a line: nobody sees them, but a model would.
func trimEnd(line string) string { return strings.TrimRight(line, " \t") }

func (in *input) readRecords(take func(string, origin) bool) error {
	for record, err := range in.file.Records() {
		if err != nil {
			return err
		}
		text, err := record.Text(in.field)
		if err != nil {
			return fmt.Errorf("%w; -lines reads the file as text", err)
		}
		from := origin{Line: record.Line}
		if record.Has("id") {
			if err := record.Decode("id", &from.ID); err != nil {
				return err
			}
		}
		if !take(text, from) {
			break
		}
	}
	return nil
}

// count returns the number of prompts, or 0 if they cannot be read twice.
func (in *input) count(ctx context.Context) int64 {
	if info, err := os.Stat(in.path); in.path == "-" || err != nil || !info.Mode().IsRegular() {
		return 0
	}
	file, err := textio.OpenContext(ctx, in.path)
	if err != nil {
		return 0
	}
	defer file.Close()
	var prompts int64
	again := &input{file: file, form: in.form, field: in.field}
	_ = again.read(func(string, origin) bool { // the real reading reports a fault
		prompts++
		return true
	})
	return prompts
}
