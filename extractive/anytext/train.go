package anytext

import (
	"context"
	"fmt"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/ranker"
	"github.com/plumb/plumb/shuffle"
)

// TrainOptions set up [Train]. The built-in model's are the zero value with Disguise.
type TrainOptions struct {
	// Schedule is the epochs, and how each perturbs the documents. Nil means [DefaultSchedule].
	Schedule shuffle.Schedule
	// Seed fixes the first weights, the held-out documents and every draw.
	Seed uint64
	// Disguise is for English documents, from which a model is to learn for all
	// languages. Most are then given made-up inflection or a script without spaces,
	// some have sentences run together, and some have their opening sentence taken
	// out and made the reference.
	Disguise bool
	// Checkpoint is a file that is replaced atomically at the start, after each 10,000
	// documents, at the end and on cancellation. If it exists, the run goes on from it, to
	// the model of an unbroken run. The samples and the other options must be the same.
	Checkpoint string
	// Progress, if set, is called after each document of each epoch.
	Progress func(done, total int)
}

// DefaultSchedule returns "random:1,original:3". The first epoch is on shuffled
// sentences, so that the model learns from their words before it sees their order.
func DefaultSchedule() shuffle.Schedule {
	return shuffle.Schedule{{Perturbation: shuffle.Random, Epochs: 1}, {Perturbation: shuffle.Original, Epochs: 3}}
}

// A TrainResult says what [Train] did with the samples.
type TrainResult struct {
	Trained int `json:"trained"`
	HeldOut int `json:"held_out"`
	// Skipped counts those with fewer than two sentences or more than 10,000, more
	// than 25,000 words, or no word in common with the reference.
	Skipped int `json:"skipped"`
	// Reward is the mean reward of the model's three sentences on the held-out
	// documents, and LeadReward is that of the first three.
	Reward     float64 `json:"reward"`
	LeadReward float64 `json:"lead_reward"`
}

// Train makes a model from documents with reference summaries, in any mix of
// languages, with ROUGE's Unicode profile as its reward. It needs 20, and holds
// out a tenth of them, at most 1,500, to fill the result.
//
// It uses one goroutine, and the same samples and options give the same model on
// the same kind of processor. If ctx ends first there is no model.
func Train(ctx context.Context, samples []extractive.Sample, opts TrainOptions) (*Model, TrainResult, error) {
	run := ranker.Options{
		Schedule: opts.Schedule, Seed: opts.Seed, Unicode: true, Singles: true, Checkpoint: opts.Checkpoint, Progress: opts.Progress,
		Identity: fmt.Sprintf("%s with Disguise %t", format.Kind, opts.Disguise),
	}
	if run.Schedule == nil {
		run.Schedule = DefaultSchedule()
	}
	if opts.Disguise {
		run.Vary = disguise
	}
	m := new(Model)
	t, err := ranker.NewTrainer(ctx, samples, run)
	if err == nil {
		m.core = t.Random(network, shapes{})
		err = t.Fit(ctx, m.core)
	}
	if err == nil {
		err = t.Assess(ctx, nil)
	}
	if err != nil {
		return nil, TrainResult(t.Result), fmt.Errorf("anytext: %w", err)
	}
	return m, TrainResult(t.Result), nil
}
