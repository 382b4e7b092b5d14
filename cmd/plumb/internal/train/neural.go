package train

import (
	"context"
	"fmt"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/corpus"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/banditsum"
	"github.com/plumb/plumb/extractive/rnes"
)

const trainNeuralHelp = `

Each JSON record holds an article and its reference summary. The model is
written to -out, for 'plumb summarize -policy FILE'. A checkpoint is kept beside
it: the same command goes on from there after a stop, or with more epochs.

`

// BanditSum is plumb train banditsum.
var BanditSum = cli.Command{
	Name:    "train banditsum",
	Args:    "[TRAIN.jsonl[.gz]...]",
	Summary: "train a BanditSum summarizer",
	Help: "Trains BanditSum by policy gradient, with ROUGE as its reward." + trainNeuralHelp +
		"  plumb train banditsum -loss kl -validation val.jsonl -out my.model train.jsonl",
	Run: runTrainBanditSum,
}

// RNES is plumb train rnes.
var RNES = cli.Command{
	Name:    "train rnes",
	Args:    "[TRAIN.jsonl[.gz]...]",
	Summary: "train an RNES summarizer",
	Help: "Trains RNES on labels, then by policy gradient with ROUGE as its reward." + trainNeuralHelp +
		"  plumb train rnes -validation val.jsonl -out my.model train.jsonl",
	Run: runTrainRNES,
}

var auxiliaryLosses = map[string]extractive.Loss{
	"none": nil, "kl": extractive.KL, "entropy": extractive.NegativeEntropy,
}

func runTrainBanditSum(ctx context.Context, e *cli.Env, args []string) error {
	sizes, opts := banditsum.Defaults()
	t := newNeuralTraining(e, sizes, opts)
	loss := e.Flags.String("loss", "kl", "the auxiliary loss: kl, entropy or none")
	e.Flags.Float64Var(&t.opts.AuxiliaryWeight, "beta", t.opts.AuxiliaryWeight, "the weight of -loss")
	files, err := e.Flags.Parse(args)
	if err != nil {
		return err
	}
	var known bool
	t.opts.Auxiliary, known = auxiliaryLosses[*loss]
	if !known {
		return cli.Usagef("-loss is %q, want kl, entropy or none", *loss)
	}
	t.opts.Identity = "BanditSum with loss " + *loss
	return t.run(ctx, files, func(samples []extractive.Sample) (neuralModel, error) {
		return banditsum.New(samples, t.sizes)
	})
}

func runTrainRNES(ctx context.Context, e *cli.Env, args []string) error {
	sizes, opts := rnes.Defaults()
	t := newNeuralTraining(e, banditsum.Config(sizes), opts)
	e.Flags.IntVar(&t.opts.SupervisedEpochs, "supervised", t.opts.SupervisedEpochs,
		"how many of the first epochs learn from labels")
	e.Flags.BoolVar(&t.opts.FreeLength, "free-length", t.opts.FreeLength,
		"sample summaries of any length, as the paper does, and not of -n sentences")
	files, err := e.Flags.Parse(args)
	if err != nil {
		return err
	}
	t.opts.Identity = "RNES"
	return t.run(ctx, files, func(samples []extractive.Sample) (neuralModel, error) {
		return rnes.New(samples, rnes.Config(t.sizes))
	})
}

// A neuralTraining is the command line of either model.
type neuralTraining struct {
	env                      *cli.Env
	corpus                   corpus.Reader
	out, validation, vectors string
	sizes                    banditsum.Config // which has the fields of rnes.Config
	opts                     extractive.TrainOptions
}

func newNeuralTraining(e *cli.Env, sizes banditsum.Config, opts extractive.TrainOptions) *neuralTraining {
	t := &neuralTraining{env: e, corpus: corpus.NewReader(e), sizes: sizes, opts: opts}
	f := e.Flags
	f.OutputVar(&t.out, "out", "the model's `file` (required)")
	f.InputVar(&t.validation, "validation", "a `file` of documents on which the best weights are chosen")
	f.InputVar(&t.vectors, "vectors", model.VectorsUsage)
	f.IntVar(&t.sizes.Hidden, "hidden", t.sizes.Hidden, "recurrent units, each way")
	f.IntVar(&t.sizes.EmbeddingSize, "embedding-size", t.sizes.EmbeddingSize, "values in a word's embedding")
	f.IntVar(&t.sizes.Vocabulary, "vocabulary", t.sizes.Vocabulary, "words that get an embedding")
	f.IntVar(&t.sizes.MaxSentences, "max-sentences", t.sizes.MaxSentences, "sentences read of a document")
	f.IntVar(&t.sizes.MaxWords, "max-words", t.sizes.MaxWords, "words read of a sentence")
	f.BoolVar(&t.sizes.WordCounts, "word-counts", t.sizes.WordCounts,
		"tell the model how often the document uses each word, which the paper does not")
	f.TextVar(&t.opts.Schedule, "schedule", t.opts.Schedule,
		"`stages` of perturbation:epochs, such as random:2,original:2")
	f.IntVar(&t.opts.Sentences, "n", t.opts.Sentences, "sentences in a summary")
	f.IntVar(&t.opts.Samples, "samples", t.opts.Samples, "summaries sampled from each document")
	f.Float64Var(&t.opts.Rate, "rate", t.opts.Rate, "Adam's learning rate")
	f.Float64Var(&t.opts.EmbeddingRate, "embedding-rate", t.opts.EmbeddingRate, "Adam's learning rate for embeddings")
	f.IntVar(&t.opts.Average, "average", t.opts.Average, "documents over which the weights are averaged; 0 for none")
	f.IntVar(&t.opts.Interval, "interval", t.opts.Interval, "documents between validations and checkpoints")
	f.BoolVar(&t.opts.Unicode, "unicode", t.opts.Unicode,
		"reward by ROUGE's Unicode profile, for text that is not English")
	f.Uint64Var(&t.opts.Seed, "seed", t.opts.Seed,
		"the `number` that fixes the first weights, the order of documents and the sampling")
	return t
}

func (t *neuralTraining) run(
	ctx context.Context, files []string, newModel func([]extractive.Sample) (neuralModel, error),
) error {
	if t.out == "" {
		return cli.Usagef("-out is required")
	}
	if err := checkModelOutput(t.out); err != nil {
		return err
	}
	if err := t.env.Flags.RequirePositive("hidden", "embedding-size", "vocabulary", "max-sentences", "max-words", "n", "samples", "rate", "embedding-rate", "interval", "beta"); err != nil {
		return err
	}
	pretrain, err := model.WordVectors(ctx, t.env.Log, t.vectors)
	if err != nil {
		return err
	}
	samples, err := t.corpus.Samples(ctx, cli.OrStdin(files)...)
	if err != nil {
		return err
	}
	if t.validation != "" {
		if t.opts.Validation, err = t.corpus.Samples(ctx, t.validation); err != nil {
			return err
		}
	}
	t.sizes.Seed = t.opts.Seed
	model, err := newModel(samples)
	if err != nil {
		return err
	}
	if err := pretrain(model); err != nil {
		return err
	}
	return t.train(ctx, model, samples)
}

func (t *neuralTraining) train(ctx context.Context, model neuralModel, samples []extractive.Sample) error {
	e, opts := t.env, t.opts
	opts.MaxSentences, opts.Checkpoint = t.sizes.MaxSentences, t.out+".checkpoint"
	opts.Identity += fmt.Sprintf(", -hidden %d -embedding-size %d -vocabulary %d -max-words %d -word-counts=%t, vectors %t",
		t.sizes.Hidden, t.sizes.EmbeddingSize, t.sizes.Vocabulary, t.sizes.MaxWords, t.sizes.WordCounts, t.vectors != "")
	bar := e.Log.Progress("training", int64(opts.Schedule.Epochs())*int64(len(samples)))
	started := false
	opts.Progress = func(p extractive.Progress) {
		if !started && p.Step > 1 && t.vectors != "" {
			e.Log.Warnf("going on from the weights in %s, so -vectors has no effect; delete it to start from %s",
				opts.Checkpoint, t.vectors)
		}
		started = true
		bar.Set(int64(p.Step))
		if v := p.Validation; v != nil {
			e.Log.Printf("%d of %d documents: mean ROUGE %.2f, %+.2f over the lead, %.0f%% lead overlap",
				p.Step, p.Steps, 100*v.Reward, 100*(v.Reward-v.LeadReward), 100*v.LeadOverlap)
		}
	}
	result, err := extractive.Train(ctx, model, samples, opts)
	e.Log.EndProgress()
	if result.Skipped > 0 && err == nil {
		e.Log.Warnf("skipped %d of %d documents, which have at most %d sentences or no word of their reference",
			result.Skipped, len(samples), opts.Sentences)
	}
	if err != nil {
		if ctx.Err() != nil {
			e.Log.Printf("the same command goes on from %s", opts.Checkpoint)
		}
		return err
	}
	if err := model.Save(t.out); err != nil {
		return err
	}
	fmt.Fprintf(e.Out, "wrote %s after %d documents%s\n", t.out, result.Steps, describeBest(result.Curve))
	return nil
}

// describeBest says which point of the curve the model's weights are from.
func describeBest(curve []extractive.Validation) (text string) {
	for _, v := range curve {
		if v.Best {
			text = fmt.Sprintf(", with the weights from document %d: mean ROUGE %.2f on validation, where the lead has %.2f",
				v.Step, 100*v.Reward, 100*v.LeadReward)
		}
	}
	return text
}
