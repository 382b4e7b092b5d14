package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb"
)

func init() {
	register(command{
		name:    "generate",
		args:    "-model NAME|DIR|URL [FILE]",
		summary: "translate, summarize, answer or continue each line with a model",
		help: `Runs a model on each line of FILE, or of standard input, and prints a line
for each, in the same order. An empty line gives an empty line. A setting of
the search that is left out is the model's own. A translator reads one sentence
at a time: for paragraphs and documents, use 'plumb translate'.

A model given by name is downloaded once, and then needs no network. A URL is a
llama.cpp or vLLM server, whose key is read from PLUMB_API_KEY.

  echo "The house is small." | plumb generate -model google-t5/t5-small -to de -width 4
  echo "Name a colour." | plumb generate -model HuggingFaceTB/SmolLM2-135M-Instruct -chat`,
		run: runGenerate,
	})
}

func runGenerate(ctx context.Context, e *env, args []string) error {
	model, source, search := e.modelFlags(), e.sourceFlags(), e.searchFlags()
	output := search.constraintFlags()
	score := e.flags.String("score", "", "do not search: print the log-probability of each line of this `file` as the output for the same line of input")
	stream := e.flags.Bool("stream", false, "print each output piece by piece, as soon as a piece is certain")
	asJSON := e.jsonFlag()
	files, err := e.parse(args)
	if err != nil {
		return err
	}
	if err := search.check(); err != nil {
		return err
	}
	in, err := e.openLines(ctx, files)
	if err != nil {
		return err
	}
	defer in.file.Close()
	fromFiles, err := output.read(ctx, e)
	if err != nil {
		return err
	}
	g, err := search.open(ctx, model, slices.Concat(source.options(), fromFiles)...)
	if err != nil {
		return err
	}

	p := &printer{env: e, json: *asJSON, lines: search.given.NBest, streams: *stream, tellDelta: search.autoDelta}
	if e.isSet("mbr") || e.uses("consensus") {
		p.lines = 1
	}
	if *score != "" {
		return p.score(ctx, g, in, *score)
	}
	return p.run(ctx, in, g.GenerateAll(ctx, in.lines, when(*stream, plumb.Stream(p.printPiece))), p.printResult)
}

// constraintFlags are the files that say what an output may be.
type constraintFlags struct{ choices, schema string }

// constraintFlags declares generate's flags for what an output holds.
func (f *searchFlags) constraintFlags() *constraintFlags {
	textFlag := func(name, usage string, option func(string) plumb.Option) {
		f.flag(name, usage, func(text string) (plumb.Option, error) { return option(text), nil })
	}
	textFlag("start", "begin each output with this `text`", plumb.Start)
	textFlag("require", "write this `text` somewhere in each output; repeatable", func(text string) plumb.Option { return plumb.Require(text) })
	f.flag("stop-at", "end each output before this `text`, in which \\n is a line end; repeatable", func(text string) (plumb.Option, error) {
		if unquoted, err := strconv.Unquote(`"` + text + `"`); err == nil {
			text = unquoted
		}
		return plumb.StopAt(text), nil
	})
	f.intFlag("no-copy", "let no sequence of `n` tokens from the input occur in the output", plumb.NoCopy)
	textFlag("regex", "let the whole of each output match this regular `expression`, in Go's syntax", plumb.Regexp)
	files, flags := new(constraintFlags), f.env.flags
	flags.StringVar(&files.schema, "schema", "", "let each output be JSON that is valid under the JSON Schema in this `file`")
	flags.StringVar(&files.choices, "choices", "", "let each output be one of the lines of this `file`")
	flags.Bool("keep-special", false, "print the special tokens that the model writes, such as T5's <extra_id_0>")
	return files
}

func (f *constraintFlags) read(ctx context.Context, e *env) (opts []plumb.Option, err error) {
	if f.choices != "" {
		lines, err := e.readLines(ctx, f.choices)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(lines, func(line string) bool { return line != "" }) {
			return nil, fmt.Errorf("-choices %s has no lines", f.choices)
		}
		opts = append(opts, plumb.Choices(lines...))
	}
	if e.isSet("schema") {
		lines, err := e.readLines(ctx, f.schema)
		if err != nil {
			return nil, err
		}
		opts = append(opts, plumb.Schema([]byte(strings.Join(lines, "\n"))))
	}
	return append(opts, when(e.uses("keep-special"), plumb.KeepSpecial())), nil
}

// printPiece prints part of an output while its search goes on.
func (p *printer) printPiece(piece string) {
	if isTerminal(p.env.stdout) {
		p.env.endProgress() // it would wipe the unfinished line
	}
	if p.afterReturn && piece[0] == '\n' {
		piece = piece[1:] // the rest of a line end that is already a space
	}
	p.afterReturn = piece != "" && piece[len(piece)-1] == '\r'
	_, _ = io.WriteString(p.env.stdout, oneLine.Replace(piece)) // a failure cancels the command
}
