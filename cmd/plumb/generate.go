package main

import (
	"cmp"
	"context"

	"github.com/plumb/plumb/beam"
)

func init() {
	register(command{
		name:    "generate",
		args:    "-model NAME|DIR [FILE]",
		summary: "translate or summarize each line with a T5, BART or Marian checkpoint",
		help: `Runs a checkpoint on each line of FILE, or of standard input, and prints a line
for each, in the same order. An empty line gives an empty line. A setting of
the search that is left out is the checkpoint's own.

A model given by name is downloaded once, and then needs no network.

  echo "The house is small." | plumb generate -model google-t5/t5-small \
      -prefix "translate English to German: " -width 4 -delta 1/V`,
		run: runGenerate,
	})
}

func runGenerate(ctx context.Context, e *env, args []string) error {
	modelFlags, sourceFlags, searchFlags, features := e.modelFlags(), e.sourceFlags(), e.searchFlags(), e.featureFlags()
	json := e.jsonFlag()
	files, err := e.parse(args)
	if err != nil {
		return err
	}
	if err := cmp.Or(searchFlags.check(e), features.check(e)); err != nil {
		return err
	}
	file, err := e.openOne(ctx, files)
	if err != nil {
		return err
	}
	defer file.Close()
	e.adviseOnProse(file.Name())
	model, err := modelFlags.load(ctx, e)
	if err != nil {
		return err
	}

	g := newGenerator(e, model)
	g.json, g.batch = *json, searchFlags.batch
	g.delta, g.autoDelta = searchFlags.delta.of(model.VocabSize()), searchFlags.delta.auto
	if g.delta >= 1 {
		return usagef("-delta %s is %g for this model, want less than 1", &searchFlags.delta, g.delta)
	}
	if err := searchFlags.override(e, &g.options); err != nil {
		return err
	}
	features.precision = modelFlags.precision
	if err := features.apply(ctx, e, g); err != nil {
		return err
	}
	if most := maxStepLogits / model.VocabSize(); g.rowsPerInput() > most/g.batchSize() {
		return usagef("%d hypotheses in a batch of %d are above this model's limit of %d in all", g.rowsPerInput(), g.batchSize(), most)
	}
	encode := func(line string) ([]int, error) { return sourceFlags.encode(model, line) }
	if err := g.run(ctx, newInputReader(file, files, encode)); err != nil {
		return err
	}
	return features.finish()
}

// searchFlags are the settings that every search has.
type searchFlags struct {
	width, minLen, maxLen, noRepeat int
	lengthPenalty                   float64
	delta                           deltaValue
	batch                           int
}

func (e *env) searchFlags() *searchFlags {
	f := new(searchFlags)
	e.flags.IntVar(&f.width, "width", 0, "keep `n` hypotheses at each step")
	e.flags.IntVar(&f.minLen, "min-len", 0, "generate at least `n` tokens, the end token included")
	e.flags.IntVar(&f.maxLen, "max-len", 0, "generate at most `n` tokens, the end token included")
	e.flags.IntVar(&f.noRepeat, "no-repeat", 0, "let no sequence of `n` tokens occur twice; 0 allows it")
	e.flags.Float64Var(&f.lengthPenalty, "length-penalty", 0, "rank by log-probability over the length to this `power`; 0 ignores length")
	e.flags.Var(&f.delta, "delta", "undo label smoothing with this `threshold`: a number such as 3e-5, a multiple of 1/V, or auto (default 0, off)")
	e.flags.IntVar(&f.batch, "batch", 0, "search `n` inputs at once; it changes speed and memory, not the output (default by width and length)")
	return f
}

// check finds what is wrong whatever the model is, so that no download comes first.
func (f *searchFlags) check(e *env) error {
	for _, flag := range []struct {
		name         string
		value, least int
	}{
		{"width", f.width, 1},
		{"min-len", f.minLen, 0},
		{"max-len", f.maxLen, 1},
		{"no-repeat", f.noRepeat, 0},
		{"batch", f.batch, 1},
	} {
		if e.isSet(flag.name) && flag.value < flag.least {
			return usagef("-%s is %d, want at least %d", flag.name, flag.value, flag.least)
		}
	}
	switch {
	case f.batch > maxBatch:
		return usagef("-batch is %d, the limit is %d", f.batch, maxBatch)
	case e.isSet("max-len") && f.minLen > f.maxLen:
		return usagef("-min-len %d is above -max-len %d", f.minLen, f.maxLen)
	}
	return nil
}

// override replaces the checkpoint's settings with those that the command line gives.
func (f *searchFlags) override(e *env, opts *beam.Options) error {
	if e.isSet("width") {
		opts.Width = f.width
	}
	if e.isSet("max-len") {
		opts.MinLen, opts.MaxLen = min(opts.MinLen, f.maxLen), f.maxLen
	}
	if e.isSet("min-len") {
		opts.MinLen = f.minLen
	}
	if e.isSet("no-repeat") {
		opts.NoRepeat = f.noRepeat
	}
	if e.isSet("length-penalty") {
		opts.LengthPenalty = f.lengthPenalty
	}
	if opts.MinLen > opts.MaxLen {
		return usagef("-min-len %d is above the checkpoint's limit of %d tokens: give -max-len too", opts.MinLen, opts.MaxLen)
	}
	return nil
}
