package news

import (
	"context"
	"fmt"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/ranker"
	"github.com/plumb/plumb/rouge"
	"github.com/plumb/plumb/shuffle"
)

// TrainOptions set up [Train]. The built-in model had the defaults, and Vectors from all-MiniLM-L6-v2.
type TrainOptions struct {
	// Schedule is the epochs, and how each perturbs the documents. Nil means [DefaultSchedule].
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
	// Vectors, if set, gives each word of the vocabulary a pretrained vector, from
	// which the model learns its own. The trained model does not need it.
	Vectors extractive.Embedder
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
// [Summary.LeadEnough] and to fill the result. It needs 20 and gains from tens of thousands.
//
// In any epoch a fifth of the documents are shuffled, so that the model learns to go by
// the words where the order is of no help, and to read an unordered document.
//
// It uses one goroutine, and the same samples and options give the same model on
// the same kind of processor. If ctx ends first there is no model.
func Train(ctx context.Context, samples []extractive.Sample, opts TrainOptions) (*Model, TrainResult, error) {
	if opts.Schedule == nil {
		opts.Schedule = DefaultSchedule()
	}
	t, err := ranker.NewTrainer(ctx, samples, ranker.Options{
		Schedule: opts.Schedule, Seed: opts.Seed, Unicode: opts.Unicode, Checkpoint: opts.Checkpoint, Identity: format.Kind, Progress: opts.Progress,
		Shuffled: 0.12, Unordered: 0.08,
	})
	m := new(Model)
	if err == nil {
		err = m.fit(ctx, t, opts)
	}
	if err != nil {
		return nil, TrainResult(t.Result), fmt.Errorf("news: %w", err)
	}
	return m, TrainResult(t.Result), nil
}

func (m *Model) fit(ctx context.Context, t *ranker.Trainer, opts TrainOptions) (err error) {
	if m.vocabulary, err = countVocabulary(ctx, t.Training); err != nil {
		return err
	}
	if opts.Vectors != nil {
		if t.Pretrained, err = m.vocabulary.pretrained(ctx, opts.Vectors); err != nil {
			return err
		}
	}
	t.Hidden = m.vocabulary.hidden()
	if m.core, err = t.Fit(ctx, network, m.vocabulary); err != nil {
		return err
	}
	m.roundVectors()
	m.core.Reserves = reserves
	return m.calibrate(ctx, t, opts.Unicode)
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
		best, err := extractive.Oracle{Reference: s.Reference, Unicode: unicode}.Select(ctx, s.Document, ranker.LeadSize)
		evidence, enough = append(evidence, e), append(enough, rewards.MeanF(0, 1, 2) >= enoughShare*rewards.MeanF(best...))
		return err
	})
	if err == nil {
		m.lead, err = fitLead(evidence, enough)
	}
	return err
}
