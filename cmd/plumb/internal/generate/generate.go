// Package generate has the commands that run a model on each input: generate and estimate.
package generate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
)

// Command is plumb generate.
var Command = cli.Command{
	Name:    "generate",
	Args:    "-model NAME|DIR|URL [FILE]",
	Summary: "translate, summarize, answer or continue each line with a model",
	Help: `Runs a model on each line of FILE, or of standard input, and prints a line
for each, in the same order. An empty line gives an empty line. A setting of
the search that is left out is the model's own. A translator reads one sentence
at a time: for paragraphs and documents, use 'plumb translate'.

A model given by name is downloaded once, and then needs no network. A URL is a
llama.cpp or vLLM server, whose key is read from PLUMB_API_KEY.

  echo "The house is small." | plumb generate -model google-t5/t5-small -to de -width 4
  echo "Name a colour." | plumb generate -model HuggingFaceTB/SmolLM2-135M-Instruct -chat`,
	Run: runGenerate,
}

func runGenerate(ctx context.Context, e *cli.Env, args []string) error {
	checkpoint, source, search := model.NewFlags(e), model.NewSourceFlags(e), model.NewSearchFlags(e)
	output := newConstraintFlags(e)
	var score string
	e.Flags.InputVar(&score, "score", "do not search: print the log-probability of each line of this `file` as the output for the same line of input")
	stream := e.Flags.Bool("stream", false, "print each output piece by piece, as soon as a piece is certain")
	asJSON := e.Flags.JSON()
	files, err := e.Flags.Parse(args)
	if err != nil {
		return err
	}
	if err := search.Check(); err != nil {
		return err
	}
	in, err := openLines(ctx, e, files)
	if err != nil {
		return err
	}
	defer in.file.Close()
	fromFiles, err := output.read(ctx, e)
	if err != nil {
		return err
	}
	g, err := search.Open(ctx, checkpoint, slices.Concat(source.Options(), fromFiles)...)
	if err != nil {
		return err
	}

	p := &printer{env: e, json: *asJSON, lines: search.Outputs(), streams: *stream, tellDelta: search.AutoDelta}
	if score != "" {
		return p.score(ctx, g, in, score)
	}
	return p.run(ctx, in, g.GenerateAll(ctx, in.lines, model.When(*stream, plumb.Stream(p.printPiece))), p.printResult)
}

// constraintFlags are the files that say what an output may be.
type constraintFlags struct {
	plain           *model.OptionFlags
	choices, schema string
}

// constraintFlags declares generate's flags for what an output holds.
func newConstraintFlags(e *cli.Env) *constraintFlags {
	f := model.NewOptionFlags(e)
	f.String("start", "begin each output with this `text`", plumb.Start)
	f.Repeatable("require", "write this `text` somewhere in each output", func(text string) (plumb.Option, error) { return plumb.Require(text), nil })
	f.Repeatable("stop-at", "end each output before this `text`, in which \\n is a line end", func(text string) (plumb.Option, error) {
		if unquoted, err := strconv.Unquote(`"` + text + `"`); err == nil {
			text = unquoted
		}
		return plumb.StopAt(text), nil
	})
	f.Int("no-copy", "let no sequence of `n` tokens from the input occur in the output", plumb.NoCopy)
	f.String("regex", "let the whole of each output match this regular `expression`, in Go's syntax", plumb.Regexp)
	files, flags := &constraintFlags{plain: f}, e.Flags
	flags.InputVar(&files.schema, "schema", "let each output be JSON that is valid under the JSON Schema in this `file`")
	flags.InputVar(&files.choices, "choices", "let each output be one of the lines of this `file`")
	flags.Bool("keep-special", false, "print the special tokens that the model writes, such as T5's <extra_id_0>")
	return files
}

func (f *constraintFlags) read(ctx context.Context, e *cli.Env) (opts []plumb.Option, err error) {
	opts = f.plain.Options
	if f.choices != "" {
		lines, err := readLines(ctx, e, f.choices)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(lines, func(line string) bool { return line != "" }) {
			return nil, fmt.Errorf("-choices %s has no lines", f.choices)
		}
		opts = append(opts, plumb.Choices(lines...))
	}
	if e.Flags.IsSet("schema") {
		lines, err := readLines(ctx, e, f.schema)
		if err != nil {
			return nil, err
		}
		opts = append(opts, plumb.Schema([]byte(strings.Join(lines, "\n"))))
	}
	return append(opts, model.When(e.Flags.IsOn("keep-special"), plumb.KeepSpecial())), nil
}

// printPiece prints part of an output while its search goes on.
func (p *printer) printPiece(piece string) {
	if p.afterReturn && piece[0] == '\n' {
		piece = piece[1:] // the rest of a line end that is already a space
	}
	p.afterReturn = piece != "" && piece[len(piece)-1] == '\r'
	p.env.Out.Piece(oneLine.Replace(piece))
}
