package translator

import (
	"context"
	"fmt"
	"math"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/smoothing"
)

// Command is plumb train translator.
var Command = cli.Command{
	Name:    "train translator",
	Args:    "SOURCES TARGETS [VALID-SOURCES VALID-TARGETS]",
	Summary: "train a small translation model, with or without label smoothing",
	Help: `Learns a subword vocabulary and a Marian-shaped Transformer from aligned text, one
sentence a line, on one core. The folder can be given to -model, or loaded by
transformers. Repeat the command to resume a run that was stopped.

  plumb train translator -alpha 0.1 -out smoothed train.en train.de val.en val.de`,
	Run: runCommand,
}

func runCommand(ctx context.Context, e *cli.Env, args []string) error {
	opts := DefaultOptions()
	var out string
	e.Flags.OutputVar(&out, "out", "the `folder` for the model and the state of the run (required)")
	e.Flags.Float64Var(&opts.Alpha, "alpha", opts.Alpha, "label smoothing; 0 for none")
	e.Flags.IntVar(&opts.Layers, "layers", opts.Layers, "layers of the encoder, and of the decoder")
	e.Flags.IntVar(&opts.Width, "dim", opts.Width, "size of a token's vector")
	e.Flags.IntVar(&opts.Heads, "heads", opts.Heads, "attention heads")
	e.Flags.IntVar(&opts.FeedForward, "feed-forward", opts.FeedForward, "size of the feed-forward layers")
	e.Flags.IntVar(&opts.Pieces, "vocab", opts.Pieces, "subword pieces, shared by both languages")
	e.Flags.IntVar(&opts.MaxTokens, "max-len", opts.MaxTokens, "skip pairs with a side of more `tokens`")
	e.Flags.IntVar(&opts.Epochs, "epochs", opts.Epochs, "passes over the text")
	e.Flags.IntVar(&opts.Batch, "batch", opts.Batch, "target `tokens` an update")
	e.Flags.IntVar(&opts.Warmup, "warmup", opts.Warmup, "`updates` over which the learning rate rises")
	e.Flags.Float64Var(&opts.Rate, "rate", opts.Rate, "peak learning rate")
	e.Flags.Float64Var(&opts.Dropout, "dropout", opts.Dropout, "dropout rate")
	e.Flags.Uint64Var(&opts.Seed, "seed", opts.Seed, "random seed")
	files, err := e.Flags.Parse(args)
	switch {
	case err != nil:
		return err
	case len(files) != 2 && len(files) != 4:
		return cli.Usagef("want 2 files, or 4 with validation text; got %d", len(files))
	case out == "":
		return cli.Usagef("-out is required")
	}
	if err := opts.Check(); err != nil {
		return cli.Usage(err)
	}

	var train, valid Corpus
	train.Sources, train.Targets, err = e.In.Pairs(ctx, files[:2])
	if err != nil {
		return err
	}
	valid.Sources, valid.Targets, err = e.In.Pairs(ctx, files[2:])
	if err != nil {
		return err
	}
	trainer, err := Open(ctx, out, train, valid, smoothing.Scheme{Alpha: opts.Alpha}.Loss, opts)
	if err != nil {
		return err
	}
	logCounts := func(name string, c Counts) {
		e.Log.Printf("%s: %d pairs; skipped %d with an empty side and %d over %d tokens", name, c.Kept, c.Empty,
			c.Overlong, opts.MaxTokens)
	}
	logCounts("training", trainer.Training)
	if len(files) == 4 {
		logCounts("validation", trainer.Validation)
	}
	return runEpochs(ctx, e, trainer, opts.Epochs, out)
}

func runEpochs(ctx context.Context, e *cli.Env, trainer *Trainer, epochs int, dir string) error {
	done, total := trainer.Steps()
	if done > 0 {
		e.Log.Printf("resuming after update %d of %d", done, total)
	}
	bar := e.Log.Progress("training", int64(total))
	sum, updates := 0.0, 0.0
	err := trainer.Run(ctx, func(p Progress) {
		bar.Set(int64(p.Step))
		sum += p.Loss
		updates++
		if p.Step%(total/epochs) != 0 {
			return
		}
		line := fmt.Sprintf("epoch %d of %d: loss %.3f", p.Epoch, epochs, sum/updates)
		if !math.IsNaN(p.Validation) {
			line += fmt.Sprintf(", validation %.3f", p.Validation)
		}
		e.Log.Printf("%s", line)
		sum, updates = 0, 0
	})
	if err != nil {
		if ctx.Err() != nil {
			e.Log.Printf("the model in %s is not fully trained; the same command goes on with it", dir)
		}
		return fmt.Errorf("%w; whatever was last saved in %s is kept", err, dir)
	}
	e.Log.EndProgress()
	fmt.Fprintln(e.Out, "saved the model in", dir)
	return nil
}
