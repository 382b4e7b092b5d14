package generate

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
)

// constraintFlags say what an output may be.
type constraintFlags struct {
	env             *cli.Env
	plain           *model.OptionFlags
	choices, schema string // files
	keepSpecial     bool
}

func newConstraintFlags(e *cli.Env) *constraintFlags {
	f := &constraintFlags{env: e, plain: model.NewOptionFlags(e)}
	f.plain.String("start", "begin each output with this `text`", plumb.Start)
	f.plain.Repeatable("require", "write this `text` somewhere in each output", requireOption)
	f.plain.Repeatable("stop-at", "end each output before this `text`, in which \\n is a line end", stopOption)
	f.plain.Int("no-copy", "let no sequence of `n` tokens from the input occur in the output", plumb.NoCopy)
	f.plain.String("regex", "let the whole of each output match this regular `expression`, in Go's syntax",
		plumb.Regexp)
	e.Flags.InputVar(&f.schema, "schema", "let each output be JSON that is valid under the JSON Schema in this `file`")
	e.Flags.InputVar(&f.choices, "choices", "let each output be one of the lines of this `file`")
	e.Flags.BoolVar(&f.keepSpecial, "keep-special", false,
		"print the special tokens that the model writes, such as T5's <extra_id_0>")
	return f
}

func requireOption(text string) (plumb.Option, error) { return plumb.Require(text), nil }

func stopOption(text string) (plumb.Option, error) {
	if unquoted, err := strconv.Unquote(`"` + text + `"`); err == nil {
		return plumb.StopAt(unquoted), nil
	}
	return plumb.StopAt(text), nil
}

// options reads the files, and returns what the flags ask for.
func (f *constraintFlags) options(ctx context.Context) ([]plumb.Option, error) {
	opts := append(slices.Clone(f.plain.Options), model.When(f.keepSpecial, plumb.KeepSpecial()))
	if f.choices != "" {
		lines, err := readList(ctx, f.env.In, f.choices)
		if err != nil {
			return nil, err
		}
		if len(lines) == 0 {
			return nil, fmt.Errorf("-choices %s has no lines", f.choices)
		}
		opts = append(opts, plumb.Choices(lines...))
	}
	if f.env.Flags.IsSet("schema") {
		schema, err := readText(ctx, f.env.In, f.schema)
		if err != nil {
			return nil, err
		}
		opts = append(opts, plumb.Schema([]byte(schema)))
	}
	return opts, nil
}

func readText(ctx context.Context, in *cli.Input, path string) (string, error) {
	file, err := in.Open(ctx, path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return file.Text()
}

// maxListBytes bounds the files of -choices and -score, which are held in memory.
const maxListBytes = 256 << 20

// readList returns the lines of a file, without the spaces that end them.
func readList(ctx context.Context, in *cli.Input, path string) ([]string, error) {
	file, err := in.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	const stringHeader = 16
	var lines []string
	size := 0
	for line, err := range file.Lines() {
		if err != nil {
			return nil, err
		}
		lines = append(lines, trimEnd(line))
		size += stringHeader + len(line)
		if size > maxListBytes {
			return nil, file.Errorf(len(lines), "the file takes more than the limit of %d MiB", maxListBytes>>20)
		}
	}
	return lines, nil
}
