package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/plumb/plumb/cmd/plumb/internal/study/lead"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
)

func init() {
	register(command{
		name:    "study lead",
		args:    "TRAIN.jsonl[.gz]...",
		summary: "repeat the lead-bias paper's experiments",
		help: `Trains BanditSum and RNES in each of the lead-bias paper's settings, and prints
its Tables 2 to 4. They are also written to the -out folder, with Figure 1 and
the models. Only what that folder lacks is computed, so the same command goes on
with a study that was stopped.

  plumb study lead -lines -out lead -validation val.jsonl.gz -test test.jsonl.gz train.jsonl.gz`,
		run: runStudyLead,
	})
}

func runStudyLead(ctx context.Context, e *env, args []string) error {
	c := lead.Default()
	corpus := e.corpusFlags()
	validation := e.flags.String("validation", "", "the `file` of validation documents (required)")
	test := e.flags.String("test", "", "the `file` of test documents (required)")
	e.flags.StringVar(&c.Dir, "out", "", "the `folder` for models, checkpoints and results (required)")
	e.flags.IntVar(&c.Seeds, "seeds", c.Seeds, "runs each of BanditSum and BanditSum+KL")
	e.flags.IntVar(&c.Jobs, "jobs", c.Jobs, "runs at a time, a core each")
	e.flags.IntVar(&c.Epochs, "epochs", c.Epochs, "epochs of each run; pretraining and RNES's supervised stage take the first half")
	e.flags.IntVar(&c.Hidden, "hidden", c.Hidden, "recurrent units, each way")
	e.flags.IntVar(&c.EmbeddingSize, "embedding-size", c.EmbeddingSize, "values in a word's embedding")
	e.flags.IntVar(&c.Vocabulary, "vocabulary", c.Vocabulary, "words that get an embedding")
	e.flags.IntVar(&c.MaxSentences, "max-sentences", c.MaxSentences, "sentences read of a training document")
	e.flags.IntVar(&c.MaxWords, "max-words", c.MaxWords, "words read of a sentence")
	e.flags.BoolVar(&c.WordCounts, "word-counts", c.WordCounts, "tell the models how often the document uses each word, which the paper does not")
	e.flags.Float64Var(&c.Rate, "rate", c.Rate, "Adam's learning rate")
	e.flags.Float64Var(&c.EmbeddingRate, "embedding-rate", c.EmbeddingRate, "Adam's learning rate for embeddings")
	e.flags.Float64Var(&c.Beta, "beta", c.Beta, "the weight of the KL and entropy losses")
	e.flags.IntVar(&c.Average, "average", c.Average, "documents over which the weights are averaged; 0 for none")
	e.flags.IntVar(&c.Samples, "samples", c.Samples, "summaries that BanditSum samples from each document")
	e.flags.BoolVar(&c.NoPerturbed, "no-perturbed", false, "leave out the four runs on perturbed documents, and so most of Table 2")
	e.flags.StringVar(&c.Vectors, "vectors", "", vectorsUsage)
	e.flags.Func("curve", "also train BanditSum+KL on these `numbers` of documents, such as 5000,10000,20000", func(list string) error {
		for digits := range strings.SplitSeq(list, ",") {
			n, err := strconv.Atoi(strings.TrimSpace(digits))
			if err != nil {
				return fmt.Errorf("%q is not a whole number", digits)
			}
			c.Curve = append(c.Curve, n)
		}
		return nil
	})
	files, err := e.parse(args)
	if err != nil {
		return err
	}
	if c.Dir == "" || *validation == "" || *test == "" {
		return usagef("-out, -validation and -test are required")
	}
	if err := e.requirePositive("hidden", "embedding-size", "vocabulary", "max-sentences", "max-words", "rate", "embedding-rate", "beta", "samples"); err != nil {
		return err
	}
	if err := c.Validate(); err != nil {
		return usageError{err}
	}

	if c.SetVectors, err = e.wordVectors(ctx, c.Vectors); err != nil {
		return err
	}
	var data lead.Data
	if data.Validation, err = corpus.read(ctx, *validation); err != nil {
		return err
	}
	if data.Test, err = corpus.read(ctx, *test); err != nil {
		return err
	}
	if data.Train, err = corpus.read(ctx, orStdin(files)...); err != nil {
		return err
	}
	bar := e.progress("training", int64(c.Documents(data)))
	c.Progress, c.Logf = func(n int) { bar.add(int64(n)) }, e.logf
	tables, err := lead.Run(ctx, data, c)
	if err != nil {
		return err
	}
	e.endProgress()
	fmt.Fprint(e.stdout, report.Markdown(tables...))
	e.logf("wrote %s and %s", filepath.Join(c.Dir, lead.TablesFile), filepath.Join(c.Dir, lead.FigureFile))
	return nil
}
