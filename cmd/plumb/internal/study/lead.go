package study

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/corpus"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
	"github.com/plumb/plumb/cmd/plumb/internal/study/lead"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
)

// Lead is plumb study lead.
var Lead = cli.Command{
	Name:    "study lead",
	Args:    "TRAIN.jsonl[.gz]...",
	Summary: "repeat the lead-bias paper's experiments",
	Help: `Trains BanditSum and RNES in each of the lead-bias paper's settings, and prints
its Tables 2 to 4. They are also written to the -out folder, with Figure 1 and
the models. Only what that folder lacks is computed, so the same command goes on
with a study that was stopped.

  plumb study lead -lines -out lead -validation val.jsonl.gz -test test.jsonl.gz train.jsonl.gz`,
	Run: runStudyLead,
}

func runStudyLead(ctx context.Context, e *cli.Env, args []string) error {
	c := lead.Default()
	input := corpus.NewReader(e)
	var validation, test string
	e.Flags.InputVar(&validation, "validation", "the `file` of validation documents (required)")
	e.Flags.InputVar(&test, "test", "the `file` of test documents (required)")
	e.Flags.OutputVar(&c.Dir, "out", "the `folder` for models, checkpoints and results (required)")
	e.Flags.IntVar(&c.Seeds, "seeds", c.Seeds, "runs each of BanditSum and BanditSum+KL")
	e.Flags.IntVar(&c.Jobs, "jobs", c.Jobs, "runs at a time, a core each")
	e.Flags.IntVar(&c.Epochs, "epochs", c.Epochs,
		"epochs of each run; pretraining and RNES's supervised stage take the first half")
	e.Flags.IntVar(&c.Hidden, "hidden", c.Hidden, "recurrent units, each way")
	e.Flags.IntVar(&c.EmbeddingSize, "embedding-size", c.EmbeddingSize, "values in a word's embedding")
	e.Flags.IntVar(&c.Vocabulary, "vocabulary", c.Vocabulary, "words that get an embedding")
	e.Flags.IntVar(&c.MaxSentences, "max-sentences", c.MaxSentences, "sentences read of a training document")
	e.Flags.IntVar(&c.MaxWords, "max-words", c.MaxWords, "words read of a sentence")
	e.Flags.BoolVar(&c.WordCounts, "word-counts", c.WordCounts,
		"tell the models how often the document uses each word, which the paper does not")
	e.Flags.Float64Var(&c.Rate, "rate", c.Rate, "Adam's learning rate")
	e.Flags.Float64Var(&c.EmbeddingRate, "embedding-rate", c.EmbeddingRate, "Adam's learning rate for embeddings")
	e.Flags.Float64Var(&c.Beta, "beta", c.Beta, "the weight of the KL and entropy losses")
	e.Flags.IntVar(&c.Average, "average", c.Average, "documents over which the weights are averaged; 0 for none")
	e.Flags.IntVar(&c.Samples, "samples", c.Samples, "summaries that BanditSum samples from each document")
	e.Flags.BoolVar(&c.NoPerturbed, "no-perturbed", false,
		"leave out the four runs on perturbed documents, and so most of Table 2")
	e.Flags.InputVar(&c.Vectors, "vectors", model.VectorsUsage)
	e.Flags.Func("curve", "also train BanditSum+KL on these `numbers` of documents, such as 5000,10000,20000",
		commaList(&c.Curve, strconv.Atoi))
	files, err := e.Flags.Parse(args)
	if err != nil {
		return err
	}
	if c.Dir == "" || validation == "" || test == "" {
		return cli.Usagef("-out, -validation and -test are required")
	}
	err = e.Flags.RequirePositive("hidden", "embedding-size", "vocabulary", "max-sentences", "max-words", "rate",
		"embedding-rate", "beta", "samples")
	if err != nil {
		return err
	}
	if err := c.Validate(); err != nil {
		return cli.Usage(err)
	}

	setVectors, err := model.WordVectors(ctx, e.Log, c.Vectors)
	if err != nil {
		return err
	}
	c.SetVectors = func(m lead.Model) error { return setVectors(m) }
	var data lead.Data
	data.Validation, err = input.Samples(ctx, validation)
	if err != nil {
		return err
	}
	data.Test, err = input.Samples(ctx, test)
	if err != nil {
		return err
	}
	data.Train, err = input.Samples(ctx, cli.OrStdin(files)...)
	if err != nil {
		return err
	}
	bar := e.Log.Progress("training", int64(c.Documents(data)))
	c.Progress = func(n int) { bar.Add(int64(n)) }
	c.Logf = e.Log.Printf
	tables, err := lead.Run(ctx, data, c)
	if err != nil {
		return err
	}
	e.Log.EndProgress()
	fmt.Fprint(e.Out, report.Markdown(tables...))
	e.Log.Printf("wrote %s and %s", filepath.Join(c.Dir, lead.TablesFile), filepath.Join(c.Dir, lead.FigureFile))
	return nil
}
