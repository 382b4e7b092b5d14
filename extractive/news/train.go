package news

import (
	"context"
	"errors"
	"fmt"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/ranker"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/rouge"
	"github.com/plumb/plumb/shuffle"
)

// TrainOptions set up [Train]. With the zero value, training on English starts from the built-in
// model, and training on another language starts from nothing.
type TrainOptions struct {
	// From, if set, is the model to start from. It is not changed.
	From *Model
	// Fresh starts from nothing, whatever the language.
	Fresh bool
	// Vectors, if set, starts afresh and gives each word of the vocabulary a pretrained vector, from
	// which the model learns its own. The trained model does not need it.
	Vectors extractive.Embedder
	// Rate is the highest learning rate. 0 means 0.005.
	Rate float64
	// Validation, if set, is held out in place of a tenth of the samples.
	Validation []extractive.Sample
	// Schedule is the epochs, and how each perturbs the documents. Nil means [DefaultSchedule],
	// or up to ten such epochs where a model is adapted to a few hundred samples or fewer.
	Schedule shuffle.Schedule
	// Seed fixes the first weights, the held-out documents and every draw.
	Seed uint64
	// Unicode rewards with ROUGE's Unicode profile, for text that is not English.
	// The default is the Perl profile with stemming, which reads only ASCII.
	Unicode bool
	// Progress, if set, is called after each document of each epoch.
	Progress func(done, total int)
	// Checkpoint is a file that is replaced atomically at the start, after each 10,000
	// documents, at the end and on cancellation. If it exists, the run goes on from it, to
	// the model of an unbroken run. The samples and the other options must be the same.
	Checkpoint string
}

// DefaultSchedule returns "original:4".
func DefaultSchedule() shuffle.Schedule {
	return shuffle.Schedule{{Perturbation: shuffle.Original, Epochs: 4}}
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

// Train makes a model from documents with reference summaries, in any one
// language. It holds out a tenth of them, at most 1,500, to calibrate
// [Summary.LeadEnough] and to fill the result. It needs 20, and gains from tens of thousands.
// To give a document more weight, repeat its sample, and set Validation.
//
// In any epoch a fifth of the documents are shuffled, so that the model learns to go by
// the words where the order is of no help, and to read an unordered document.
//
// It uses one goroutine, and the same samples and options give the same model on
// the same kind of processor. If ctx ends first there is no model.
func Train(ctx context.Context, samples []extractive.Sample, opts TrainOptions) (*Model, TrainResult, error) {
	from, err := opts.start(samples)
	if err != nil {
		return nil, TrainResult{}, err
	}
	run, shape := opts.run(from, len(samples))
	t, err := ranker.NewTrainer(ctx, samples, run)
	m := new(Model)
	if err == nil {
		err = m.begin(ctx, t, from, shape, opts.Vectors)
	}
	if err == nil {
		err = m.fit(ctx, t, opts.Unicode)
	}
	if err != nil {
		return nil, TrainResult(t.Result), fmt.Errorf("news: %w", err)
	}
	return m, TrainResult(t.Result), nil
}

// plainRun is the identity of a checkpoint whose run trains the plain network, from nothing.
const plainRun = "news model"

// start returns the model that training starts from, or nil for none.
func (o TrainOptions) start(samples []extractive.Sample) (*Model, error) {
	fresh := o.Fresh || o.Vectors != nil
	switch {
	case o.From != nil && fresh:
		return nil, errors.New("news: training cannot both start from a model and start afresh, as it does with vectors")
	case o.From != nil && o.From.vocabulary == nil:
		return nil, errNoModel
	case o.From != nil:
		return o.From, nil
	case fresh || ranker.SavedIdentity(o.Checkpoint) == plainRun || !Default().readsMost(samples):
		return nil, nil
	}
	return Default(), nil
}

// readsMost reports whether m takes most of the samples' documents, going by up to a hundred.
func (m *Model) readsMost(samples []extractive.Sample) bool {
	balance := 0
	for i := 0; i < len(samples); i += 1 + len(samples)/100 {
		r, err := m.scan(samples[i].Document)
		if err != nil {
			balance--
			continue
		}
		r.Release()
		balance++
	}
	return balance > 0
}

// run returns the settings of the run, and the network that it trains.
func (o TrainOptions) run(from *Model, samples int) (ranker.Options, *ranker.Network) {
	run := ranker.Options{
		Schedule: o.Schedule, Seed: o.Seed, Unicode: o.Unicode, Rate: o.Rate, Validation: o.Validation,
		Checkpoint: o.Checkpoint, Progress: o.Progress, Shuffled: 0.12, Unordered: 0.08,
	}
	if run.Schedule == nil {
		run.Schedule = DefaultSchedule()
	}
	if o.Schedule == nil && from != nil {
		const enough, mostEpochs = 1200, 10 // steps
		run.Schedule[0].Epochs = max(run.Schedule[0].Epochs, min(enough/max(samples, 1), mostEpochs))
	}
	origin := "nothing"
	switch {
	case from != nil:
		run.Adapts = true
		origin = fmt.Sprintf("weights that sum to %.4g", vec.Sum(from.core.Weights))
	case ranker.SavedIdentity(o.Checkpoint) == plainRun:
		run.Identity = plainRun
		return run, plainNetwork
	}
	run.Identity = fmt.Sprintf("%s from %s at rate %v", format.Kind, origin, o.Rate)
	run.Singles = true
	return run, network
}

// begin gives m its vocabulary and its first weights. from and vectors may be nil.
func (m *Model) begin(
	ctx context.Context, t *ranker.Trainer, from *Model, shape *ranker.Network, vectors extractive.Embedder,
) (err error) {
	var known *vocabulary
	if from != nil {
		known = from.vocabulary
	}
	m.vocabulary, err = known.extended(ctx, t.Training)
	if err != nil {
		return err
	}
	if from != nil {
		m.core = from.core.Widened(shape, m.vocabulary)
		return nil
	}
	m.core = t.Random(shape, m.vocabulary)
	if vectors != nil {
		t.Pretrained, err = m.vocabulary.pretrained(ctx, vectors)
	}
	return err
}

func (m *Model) fit(ctx context.Context, t *ranker.Trainer, unicode bool) error {
	t.Hidden = m.vocabulary.hidden()
	if err := t.Fit(ctx, m.core); err != nil {
		return err
	}
	m.roundVectors()
	m.core.Reserves = reserves
	return m.calibrate(ctx, t, unicode)
}

// calibrate fits the usual language and the lead's probability to the held-out documents.
func (m *Model) calibrate(ctx context.Context, t *ranker.Trainer, unicode bool) error {
	var (
		evidence []ranker.LeadEvidence
		enough   []bool
	)
	share := 1 / float64(t.HeldOut)
	err := t.Assess(ctx, func(r *ranker.Reading, s extractive.Sample, rewards *rouge.Document) error {
		usual, _ := languageOf(r)
		m.language.Known += share * usual.Known
		m.language.Common += share * usual.Common
		e, ok := r.LeadEvidence()
		if !ok {
			return nil
		}
		best, err := extractive.Oracle{Reference: s.Reference, Unicode: unicode}.Select(ctx, s.Document,
			ranker.LeadSize)
		evidence, enough = append(evidence, e), append(enough,
			rewards.MeanF(0, 1, 2) >= enoughShare*rewards.MeanF(best...))
		return err
	})
	if err == nil {
		m.lead, err = fitLead(evidence, enough)
	}
	return err
}
