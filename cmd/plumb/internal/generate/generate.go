// Package generate has the commands that run a model on each input: generate and estimate.
package generate

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
)

// Command is plumb generate.
var Command = cli.Command{
	Name:    "generate",
	Args:    "-model NAME|DIR|URL [FILE]",
	Summary: "translate, summarize, answer or continue each input with a model",
	Help: `Runs a model on each line of FILE, or of standard input, and prints a line
for each, in the same order. An empty line gives an empty line. A setting of
the search that is left out is the model's own.

A prompt of several lines is the "prompt" of a record in JSON Lines, CSV or TSV,
or with -whole all of the input. Its output is printed with its line ends, and
a blank line comes between outputs.

A model given by name is downloaded once, and then needs no network. A URL is a
llama.cpp or vLLM server, whose key is read from PLUMB_API_KEY.

  echo "The house is small." | plumb generate -model google-t5/t5-small -to de -width 4
  echo "Name a colour." | plumb generate -model HuggingFaceTB/SmolLM2-135M-Instruct -chat
  plumb generate -model HuggingFaceTB/SmolLM2-135M-Instruct -chat -whole question.txt`,
	Run: func(ctx context.Context, e *cli.Env, args []string) error { return newGeneration(e).run(ctx, args) },
}

// A generation is the command line of plumb generate.
type generation struct {
	env         *cli.Env
	checkpoint  *model.Flags
	source      *model.SourceFlags
	search      *model.SearchFlags
	constraints *constraintFlags
	input       *inputFlags

	score    string // the file of outputs to score
	stream   bool
	lineEnds bool
	asJSON   *bool
}

func newGeneration(e *cli.Env) *generation {
	c := &generation{
		env:         e,
		checkpoint:  model.NewFlags(e),
		source:      model.NewSourceFlags(e),
		search:      model.NewSearchFlags(e),
		constraints: newConstraintFlags(e),
		input:       newInputFlags(e),
		asJSON:      e.Flags.JSON(),
	}
	e.Flags.InputVar(&c.score, "score",
		"do not search: print the log-probability of each line of this `file` as the output for its input")
	e.Flags.BoolVar(&c.stream, "stream", false, "print each output piece by piece, as soon as a piece is certain")
	e.Flags.BoolVar(&c.lineEnds, "line-ends", false,
		"print an output's line ends, in place of spaces (the default for records and -whole)")
	return c
}

func (c *generation) run(ctx context.Context, args []string) error {
	files, err := c.env.Flags.Parse(args)
	if err != nil {
		return err
	}
	if err := c.check(); err != nil {
		return err
	}
	in, err := c.input.open(ctx, files)
	if err != nil {
		return err
	}
	defer in.file.Close()
	constraints, err := c.constraints.options(ctx)
	if err != nil {
		return err
	}
	g, err := c.search.Open(ctx, c.checkpoint, slices.Concat(c.source.Options(), constraints)...)
	if err != nil {
		return err
	}

	switch {
	case c.score != "":
		return c.scoreAll(ctx, g, in)
	case *c.asJSON:
		return c.showAll(ctx, in, g.GenerateAll(ctx, in.texts), c.printJSON)
	}
	p := &textPrinter{env: c.env, outputs: c.search.Outputs(), streams: c.stream, lineEnds: in.form != asLines}
	if c.env.Flags.IsSet("line-ends") {
		p.lineEnds = c.lineEnds
	}
	return c.showAll(ctx, in, g.GenerateAll(ctx, in.texts, model.When(c.stream, plumb.Stream(p.piece))), p.print)
}

// check refuses the flags that would have no effect beside another.
func (c *generation) check() error {
	flags := c.env.Flags
	return cmp.Or(
		c.search.Check(),
		flags.Exclude("stream", "json", "n-best", "mbr", "batch"),
		flags.Exclude("regex", "schema"),
		flags.Exclude("score", "exact", "sample", "groups", "n-best", "mbr", "consensus", "stream", "start", "ban",
			"require", "bias", "choices", "no-copy", "no-repeat", "repetition-penalty", "regex", "schema", "stop-at",
			"keep-special"))
}

// showAll calls show with each result, and stops at the first input that fails.
func (c *generation) showAll(ctx context.Context, in *input, results iter.Seq2[plumb.Result, error],
	show func(origin, plumb.Result) error,
) error {
	log := c.env.Log
	var total int64
	if log.IsTerminal() {
		total = in.count(ctx)
	}
	bar := log.Progress("generating", total)
	warner := model.NewWarner(log)
	defer warner.Finish()
	tellDelta := c.search.AutoDelta
	for result, err := range results {
		if errors.Is(err, plumb.ErrOption) {
			return model.InFlags(err)
		}
		from := in.nextOrigin()
		if err != nil {
			return in.file.Errorf(from.Line, "%w", model.InFlags(err))
		}
		if tellDelta && len(result.Tokens) > 0 {
			log.Notef("-delta auto found %v", result.Delta)
			tellDelta = false
		}
		if err := show(from, result); err != nil {
			return err
		}
		for _, warning := range result.Warnings {
			warner.Warn(from.Line, warning)
		}
		bar.Add(1)
	}
	return in.err
}

// best returns up to n of a result's outputs.
func best(result plumb.Result, n int) []plumb.Result {
	outputs := append([]plumb.Result{result}, result.Alternatives...)
	return outputs[:min(len(outputs), n)]
}
