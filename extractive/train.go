package extractive

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/plumb/plumb/extractive/internal/checkpoint"
	"github.com/plumb/plumb/internal/train/nn"
)

// A Learner is a [Policy] that [Train] can improve.
type Learner interface {
	Policy
	// Parameters returns the weights, which Train changes in place.
	Parameters() []*Parameters
	// Learn adds the gradient of one episode's loss to the Parameters. A model
	// that gives each sentence an affinity runs forward, asks
	// [Episode.Gradient], and runs backward.
	Learn(e *Episode) error
}

// Parameters are a run of a model's weights. Train clears Gradient and Touched
// after each update.
type Parameters struct {
	Values, Gradient []float32 // of one length
	// A positive RowSize marks a table of embeddings. Only the rows that Learn
	// appends to Touched are updated, so a step does not pay for the whole table.
	RowSize int
	Touched []int
}

// Progress is the state of a run after a document.
type Progress struct {
	Step, Steps int         // documents taken so far, and in the whole run
	Validation  *Validation // the one just made, or nil
}

// TrainResult says what a run did, before a checkpoint as well as after it.
type TrainResult struct {
	Steps   int          `json:"steps"`   // documents taken, over all epochs
	Skipped int          `json:"skipped"` // samples that could not be used, each counted once
	Curve   []Validation `json:"curve"`
}

// Train improves the learner with Adam, one document an update, in a new order
// each epoch. It ends with the weights of the last Validation marked Best, or
// without validation samples with the last weights.
//
// It skips a sample that has no more sentences than a summary, or, under the
// default reward, no word in common with its reference. If ctx is cancelled,
// Train writes the checkpoint, and returns the result so far with an error that
// wraps ctx.Err(). Nothing else may use the learner while Train runs.
func Train(ctx context.Context, learner Learner, samples []Sample, opts TrainOptions) (TrainResult, error) {
	t, err := newTrainer(learner, samples, opts)
	if err != nil {
		return TrainResult{}, fmt.Errorf("extractive: %w", err)
	}
	if err := t.run(ctx); err != nil {
		return t.TrainResult, fmt.Errorf("extractive: training stopped after %d of %d documents: %w", t.Steps,
			t.total(), err)
	}
	t.setWeights(t.average)
	t.setWeights(t.best)
	return t.TrainResult, nil
}

type trainer struct {
	TrainResult
	opts       TrainOptions
	learner    Learner
	samples    []Sample // cut to MaxSentences
	blocks     []*nn.Block
	adam       *nn.Adam
	best       [][]float32 // the weights at the last Best validation
	average    [][]float32 // their moving average, if the options ask for one
	randomness *rand.PCG
	episode    Episode
	checkpoint checkpoint.Run[position]
}

// The streams of randomness that come from one seed.
const (
	episodeStream = 1 + iota
	validationStream
	firstOrderStream // and one more for each further epoch
)

func newTrainer(learner Learner, samples []Sample, opts TrainOptions) (*trainer, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	if learner == nil || len(samples) == 0 {
		return nil, errors.New("training needs a learner and at least one sample")
	}
	t := &trainer{opts: opts, learner: learner, randomness: rand.NewPCG(opts.Seed, episodeStream)}
	t.samples = firstSentences(samples, opts.MaxSentences)
	t.opts.Validation = firstSentences(opts.Validation, opts.MaxSentences)
	t.episode = Episode{Samples: opts.Samples, Rand: rand.New(t.randomness), opts: &t.opts}
	if !opts.FreeLength {
		t.episode.Sentences = opts.Sentences
	}
	for i, p := range learner.Parameters() {
		if p == nil || len(p.Gradient) != len(p.Values) || p.RowSize < 0 ||
			p.RowSize > 0 && len(p.Values)%p.RowSize != 0 {
			return nil, fmt.Errorf("the learner's Parameters %d need a Gradient as long as their Values, in whole rows", i)
		}
		t.blocks = append(t.blocks, (*nn.Block)(p))
	}
	t.adam = nn.NewAdam(t.blocks,
		nn.AdamOptions{Rate: opts.Rate, TableRate: opts.EmbeddingRate, Beta1: opts.Momentum, Clip: opts.Clip})
	if opts.Average > 0 {
		t.average = t.weights()
	}
	return t, t.resume()
}

func firstSentences(samples []Sample, n int) []Sample {
	samples = slices.Clone(samples)
	for i := range samples {
		doc := &samples[i].Document
		doc.Sentences = doc.Sentences[:min(n, len(doc.Sentences))]
	}
	return samples
}

func (t *trainer) total() int { return t.opts.Schedule.Epochs() * len(t.samples) }

// run takes the documents that are left. If ctx ends, it saves where it stands.
func (t *trainer) run(ctx context.Context) error {
	err := t.runEpochs(ctx)
	if err != nil && errors.Is(err, ctx.Err()) {
		return errors.Join(err, t.save())
	}
	return err
}

func (t *trainer) runEpochs(ctx context.Context) error {
	if t.validationDue() { // the run before this one was cancelled during it
		if err := t.finishStep(ctx); err != nil {
			return err
		}
	}
	size := len(t.samples)
	for epoch := t.Steps / size; epoch < t.opts.Schedule.Epochs(); epoch++ {
		order := rand.New(rand.NewPCG(t.opts.Seed, firstOrderStream+uint64(epoch))).Perm(size)
		for _, i := range order[t.Steps%size:] {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := t.learn(epoch, i); err != nil {
				return err
			}
			if err := t.finishStep(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// atInterval reports whether an Interval or an epoch has just ended.
func (t *trainer) atInterval() bool {
	return t.Steps > 0 && t.Steps%len(t.samples)%t.opts.Interval == 0
}

func (t *trainer) validationDue() bool {
	done := len(t.Curve) > 0 && t.Curve[len(t.Curve)-1].Step == t.Steps
	return len(t.opts.Validation) > 0 && t.atInterval() && !done
}

// finishStep validates and saves where that is due, and reports progress.
func (t *trainer) finishStep(ctx context.Context) error {
	progress := Progress{Step: t.Steps, Steps: t.total()}
	if t.validationDue() {
		v, err := t.validate(ctx)
		if err != nil {
			return err
		}
		progress.Validation = &v
	}
	if t.atInterval() {
		if err := t.save(); err != nil {
			return err
		}
	}
	if t.opts.Progress != nil {
		t.opts.Progress(progress)
	}
	return nil
}

// learn takes the step for sample i.
func (t *trainer) learn(epoch, i int) error {
	e := &t.episode
	sample, _ := perturb(t.samples, i, t.opts.Schedule.At(epoch), e.Rand)
	e.Document, e.Reward, e.Supervised = sample.Document, t.reward(sample), epoch < t.opts.SupervisedEpochs
	switch {
	case len(t.samples[i].Document.Sentences) > t.opts.Sentences && (t.opts.Reward != nil || e.rewarding()):
		err := t.learner.Learn(e)
		if err == nil {
			err = t.adam.Step()
		}
		if err != nil {
			return fmt.Errorf("sample %d: %w", i, err)
		}
	case epoch > 0: // it was counted in the first
	case t.Skipped+1 == len(t.samples):
		return fmt.Errorf("no sample can be used: each needs more than %d sentences, and a reference that shares words with them", t.opts.Sentences)
	default:
		t.Skipped++
	}
	t.Steps++
	t.updateAverage()
	return nil
}

// rewarding reports whether any sentence earns a reward alone.
func (e *Episode) rewarding() bool {
	for i := range e.Document.Sentences {
		if e.rewardOf([]int{i}) > 0 {
			return true
		}
	}
	return false
}

func (t *trainer) reward(sample Sample) Reward {
	if t.opts.Reward != nil {
		return t.opts.Reward(sample)
	}
	scored := prepareWith(scorerFor(t.opts.Unicode), sample)
	return func(indices []int) float64 { return scored.MeanF(indices...) }
}
