package main

import (
	"context"
	"fmt"

	"github.com/plumb/plumb/extractive/news"
	"github.com/plumb/plumb/shuffle"
)

func init() {
	register(command{
		name:    "train news",
		args:    "[TRAIN.jsonl[.gz]...]",
		summary: "train a summarizer of the built-in kind on your own documents",
		help: `Each JSON record holds a document and its reference summary, in any one language.
A tenth of them, at most 1,500, is held out for calibration and for the report.
The model is written to -out at the end, for 'plumb summarize -policy FILE'.
An epoch takes about two milliseconds for each news article, on one core.

  plumb train news -out my.model train.jsonl`,
		run: runTrainNews,
	})
}

func runTrainNews(ctx context.Context, e *env, args []string) error {
	var opts news.TrainOptions
	corpus, asJSON := e.corpusFlags(), e.jsonFlag()
	out := e.flags.String("out", "", "the model's `file` (required)")
	e.flags.TextVar(&opts.Schedule, "schedule", shuffle.Schedule{{Epochs: 4}}, "`stages` of perturbation:epochs, such as random:1,original:3")
	e.flags.BoolVar(&opts.Unicode, "unicode", false, "reward by ROUGE's Unicode profile, for text that is not English")
	e.flags.Uint64Var(&opts.Seed, "seed", 0, "the `number` that fixes the first weights, the held-out documents and the order")
	files, err := e.parse(args)
	if err != nil {
		return err
	}
	if *out == "" {
		return usagef("-out is required")
	}
	if err := checkModelOutput(*out); err != nil {
		return err
	}
	samples, err := corpus.read(ctx, orStdin(files)...)
	if err != nil {
		return err
	}

	var bar *progressBar
	opts.Progress = func(done, total int) {
		if bar == nil {
			bar = e.progress("training", int64(total))
		}
		bar.set(int64(done))
	}
	model, result, err := news.Train(ctx, samples, opts)
	if err != nil {
		return err
	}
	if err := model.Save(*out); err != nil {
		return err
	}
	if *asJSON {
		return e.printJSON(result)
	}
	fmt.Fprintf(e.stdout, "Trained on %d documents and skipped %d. On %d held out, mean ROUGE is %.2f, and the lead's is %.2f.\n",
		result.Trained, result.Skipped, result.HeldOut, 100*result.Reward, 100*result.LeadReward)
	return nil
}
