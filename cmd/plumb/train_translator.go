package main

import (
	"context"
	"fmt"
	"math"

	"github.com/plumb/plumb/cmd/plumb/internal/translator"
	"github.com/plumb/plumb/smoothing"
)

func init() {
	register(command{
		name:    "train translator",
		args:    "SOURCES TARGETS [VALID-SOURCES VALID-TARGETS]",
		summary: "train a small translation model, with or without label smoothing",
		help: `Learns a subword vocabulary and a Marian-shaped Transformer from aligned text, one
sentence a line, on one core. The folder can be given to -model, or loaded by
transformers. Repeat the command to resume a run that was stopped.

  plumb train translator -alpha 0.1 -out smoothed train.en train.de val.en val.de`,
		run: runTrainTranslator,
	})
}

func runTrainTranslator(ctx context.Context, e *env, args []string) error {
	opts := translator.DefaultOptions()
	out := e.flags.String("out", "", "the `folder` for the model and the state of the run (required)")
	e.flags.Float64Var(&opts.Alpha, "alpha", opts.Alpha, "label smoothing; 0 for none")
	e.flags.IntVar(&opts.Layers, "layers", opts.Layers, "layers of the encoder, and of the decoder")
	e.flags.IntVar(&opts.Width, "dim", opts.Width, "size of a token's vector")
	e.flags.IntVar(&opts.Heads, "heads", opts.Heads, "attention heads")
	e.flags.IntVar(&opts.FeedForward, "feed-forward", opts.FeedForward, "size of the feed-forward layers")
	e.flags.IntVar(&opts.Pieces, "vocab", opts.Pieces, "subword pieces, shared by both languages")
	e.flags.IntVar(&opts.MaxTokens, "max-len", opts.MaxTokens, "skip pairs with a side of more `tokens`")
	e.flags.IntVar(&opts.Epochs, "epochs", opts.Epochs, "passes over the text")
	e.flags.IntVar(&opts.Batch, "batch", opts.Batch, "target `tokens` an update")
	e.flags.IntVar(&opts.Warmup, "warmup", opts.Warmup, "`updates` over which the learning rate rises")
	e.flags.Float64Var(&opts.Rate, "rate", opts.Rate, "peak learning rate")
	e.flags.Float64Var(&opts.Dropout, "dropout", opts.Dropout, "dropout rate")
	e.flags.Uint64Var(&opts.Seed, "seed", opts.Seed, "random seed")
	files, err := e.parse(args)
	switch {
	case err != nil:
		return err
	case len(files) != 2 && len(files) != 4:
		return usagef("want 2 files, or 4 with validation text; got %d", len(files))
	case *out == "":
		return usagef("-out is required")
	}
	if err := opts.Check(); err != nil {
		return usageError{err}
	}

	var train, valid translator.Corpus
	if train.Sources, train.Targets, err = e.readPairs(ctx, files[:2]); err != nil {
		return err
	}
	if valid.Sources, valid.Targets, err = e.readPairs(ctx, files[2:]); err != nil {
		return err
	}
	trainer, err := translator.Open(ctx, *out, train, valid, smoothing.Scheme{Alpha: opts.Alpha}.Loss, opts)
	if err != nil {
		return err
	}
	logCounts := func(name string, c translator.Counts) {
		e.logf("%s: %d pairs; skipped %d with an empty side and %d over %d tokens", name, c.Kept, c.Empty, c.Overlong, opts.MaxTokens)
	}
	if logCounts("training", trainer.Training); len(files) == 4 {
		logCounts("validation", trainer.Validation)
	}
	return trainTranslator(ctx, e, trainer, opts.Epochs, *out)
}

func trainTranslator(ctx context.Context, e *env, trainer *translator.Trainer, epochs int, dir string) error {
	done, total := trainer.Steps()
	if done > 0 {
		e.logf("resuming after update %d of %d", done, total)
	}
	bar := e.progress("training", int64(total))
	sum, updates := 0.0, 0.0
	err := trainer.Run(ctx, func(p translator.Progress) {
		bar.set(int64(p.Step))
		if sum, updates = sum+p.Loss, updates+1; p.Step%(total/epochs) != 0 {
			return
		}
		line := fmt.Sprintf("epoch %d of %d: loss %.3f", p.Epoch, epochs, sum/updates)
		if !math.IsNaN(p.Validation) {
			line += fmt.Sprintf(", validation %.3f", p.Validation)
		}
		e.logf("%s", line)
		sum, updates = 0, 0
	})
	if err != nil {
		if ctx.Err() != nil {
			e.logf("the model in %s is not fully trained; the same command goes on with it", dir)
		}
		return fmt.Errorf("%w; whatever was last saved in %s is kept", err, dir)
	}
	e.endProgress()
	fmt.Fprintln(e.stdout, "saved the model in", dir)
	return nil
}

// readPairs reads two aligned files whole. No files give no lines.
func (e *env) readPairs(ctx context.Context, files []string) (first, second []string, err error) {
	if len(files) == 0 {
		return nil, nil, nil
	}
	for row, err := range e.aligned(ctx, files) {
		if err != nil {
			return nil, nil, err
		}
		first, second = append(first, row[0]), append(second, row[1])
	}
	return first, second, nil
}
