package train

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/corpus"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/anytext"
	"github.com/plumb/plumb/extractive/news"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/shuffle"
	"github.com/plumb/plumb/summarize"
)

const trainRankerHelp = `
A tenth of them, at most 1,500, is held out for the report. The model is written
to -out, for 'plumb summarize -policy FILE'. Until then a checkpoint is kept
beside it, from which the same command goes on after a stop.
`

// News is plumb train news.
var News = cli.Command{
	Name:    "train news",
	Args:    "[TRAIN.jsonl[.gz]...]",
	Summary: "train a summarizer that learns the words of your own documents",
	Help: "Each JSON record holds a document and its reference summary, in any one language." + trainRankerHelp +
		"On English it starts from the built-in model, so that a few dozen examples can help,\n" +
		"and without -schedule it then takes up to ten epochs over a small set.\n" +
		"An epoch takes two to three milliseconds for each news article, on one core.\n\n" +
		"  plumb train news -out my.model train.jsonl",
	Run: runTrainNews,
}

// AnyText is plumb train anytext.
var AnyText = cli.Command{
	Name:    "train anytext",
	Args:    "[TRAIN.jsonl[.gz]...]",
	Summary: "train a summarizer without a vocabulary, for any language",
	Help: "Each JSON record holds a document and its reference summary, in any mix of languages." + trainRankerHelp +
		"\n  plumb train anytext -out my.model train.jsonl",
	Run: runTrainAnyText,
}

func runTrainNews(ctx context.Context, e *cli.Env, args []string) error {
	t := newRankerTraining(e, news.DefaultSchedule())
	var opts news.TrainOptions
	var from string
	e.Flags.InputVar(&from, "from", "start from the model in this `file` (default the built-in one, for English)")
	e.Flags.BoolVar(&opts.Fresh, "fresh", false, "start from nothing")
	e.Flags.BoolVar(&opts.Unicode, "unicode", false, "reward by ROUGE's Unicode profile, for text that is not English")
	vectors := e.Flags.String("vectors", "",
		"start afresh, from the word vectors of this encoder's folder or `name`, such as "+model.UsualEncoder)
	files, err := t.parse(args)
	if err != nil {
		return err
	}
	if from != "" && (opts.Fresh || *vectors != "") {
		return cli.Usagef("-from does not go with -fresh or -vectors")
	}
	if from != "" {
		opts.From, err = news.Load(from)
	}
	if *vectors != "" {
		opts.Vectors, err = loadVectors(ctx, e, *vectors)
	}
	if err != nil {
		return err
	}
	if e.Flags.IsSet("schedule") {
		opts.Schedule = t.schedule
	}
	opts.Seed = t.seed
	opts.Checkpoint, opts.Progress = t.checkpoint(), t.progress
	return t.run(ctx, files, func(samples []extractive.Sample) (savedModel, news.TrainResult, error) {
		return news.Train(ctx, samples, opts)
	})
}

func loadVectors(ctx context.Context, e *cli.Env, name string) (extractive.Embedder, error) {
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return nil, cli.Usagef("-vectors: %s is a file, and this model learns only from an encoder, such as %s",
			name, model.UsualEncoder)
	}
	encoder, err := model.LoadEncoder(ctx, e.Log, name)
	if err != nil {
		return nil, fmt.Errorf("-vectors: %w", err)
	}
	return encoder, nil
}

func runTrainAnyText(ctx context.Context, e *cli.Env, args []string) error {
	t := newRankerTraining(e, anytext.DefaultSchedule())
	disguise := e.Flags.Bool("disguise", false,
		"make English documents stand for other languages too, as for the built-in model")
	files, err := t.parse(args)
	if err != nil {
		return err
	}
	return t.run(ctx, files, func(samples []extractive.Sample) (savedModel, news.TrainResult, error) {
		model, result, err := anytext.Train(ctx, samples, anytext.TrainOptions{
			Schedule: t.schedule, Seed: t.seed, Disguise: *disguise, Checkpoint: t.checkpoint(), Progress: t.progress,
		})
		return model, news.TrainResult(result), err
	})
}

type savedModel interface{ Save(path string) error }

// A rankerTraining is the command line of either of the built-in kinds of model.
type rankerTraining struct {
	env      *cli.Env
	corpus   corpus.Reader
	asJSON   *bool
	out      string
	schedule shuffle.Schedule
	seed     uint64
	bar      *cli.Bar
}

func newRankerTraining(e *cli.Env, schedule shuffle.Schedule) *rankerTraining {
	t := &rankerTraining{env: e, corpus: corpus.NewReader(e), asJSON: e.Flags.JSON()}
	e.Flags.OutputVar(&t.out, "out", "the model's `file` (required)")
	e.Flags.TextVar(&t.schedule, "schedule", schedule, "`stages` of perturbation:epochs, such as random:2,original:2")
	e.Flags.Uint64Var(&t.seed, "seed", 0,
		"the `number` that fixes the first weights, the held-out documents and the order")
	return t
}

// checkpoint returns the file beside the model's, or none if that is a device or a pipe.
func (t *rankerTraining) checkpoint() string {
	if info, err := os.Stat(t.out); err == nil && !info.Mode().IsRegular() {
		return ""
	}
	return t.out + ".checkpoint"
}

func (t *rankerTraining) progress(done, total int) {
	if t.bar == nil {
		t.bar = t.env.Log.Progress("training", int64(total))
	}
	t.bar.Set(int64(done))
}

// parse reads the command line, checks -out, and returns the files to train on.
func (t *rankerTraining) parse(args []string) ([]string, error) {
	files, err := t.env.Flags.Parse(args)
	if err != nil {
		return nil, err
	}
	if t.out == "" {
		return nil, cli.Usagef("-out is required")
	}
	return files, checkModelOutput(t.out)
}

// plainCheckpoint is the format of a run whose articles were cut by [extractive.Split].
var plainCheckpoint = store.Format{Kind: "ranker checkpoint", Version: 1}

// samples reads articles as the model will be shown them, with their speakers and
// headings, unless the run under way began with them read as plain text.
func (t *rankerTraining) samples(ctx context.Context, files []string) ([]extractive.Sample, error) {
	reader := t.corpus
	if _, err := plainCheckpoint.Load(t.checkpoint()); err != nil {
		reader.Split = func(ctx context.Context, text string) (extractive.Document, error) {
			return summarize.Read(ctx, summarize.Source{Text: text}, summarize.Options{})
		}
	}
	return reader.Samples(ctx, cli.OrStdin(files)...)
}

type trainFunc func([]extractive.Sample) (savedModel, news.TrainResult, error)

func (t *rankerTraining) run(ctx context.Context, files []string, train trainFunc) error {
	e := t.env
	samples, err := t.samples(ctx, files)
	if err != nil {
		return err
	}
	model, result, err := train(samples)
	if err != nil {
		if ctx.Err() != nil && t.bar != nil && t.checkpoint() != "" {
			e.Log.Printf("the same command goes on from %s", t.checkpoint())
		}
		return err
	}
	if err := model.Save(t.out); err != nil {
		return err
	}
	// The rate has fallen to zero, so the run cannot be given more epochs.
	if err := os.Remove(t.checkpoint()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if *t.asJSON {
		return e.Out.JSON(result)
	}
	fmt.Fprintf(e.Out, "Trained on %d documents and skipped %d. On %d held out, mean ROUGE is %.2f, and the lead's is %.2f.\n",
		result.Trained, result.Skipped, result.HeldOut, 100*result.Reward, 100*result.LeadReward)
	return nil
}
