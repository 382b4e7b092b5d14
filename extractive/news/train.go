package news

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/text/words"
	"github.com/plumb/plumb/rouge"
	"github.com/plumb/plumb/shuffle"
)

// TrainOptions set up [Train]. The zero value gives the built-in model's settings.
type TrainOptions struct {
	// Schedule is the epochs, and how each perturbs the documents. Nil means "original:4".
	Schedule shuffle.Schedule
	// Seed fixes the first weights, the held-out documents and every draw.
	Seed uint64
	// Unicode rewards with ROUGE's Unicode profile, for text that is not English.
	// The default is the Perl profile with stemming, which reads only ASCII.
	Unicode bool
	// Progress, if set, is called after each document of each epoch.
	Progress func(done, total int)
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

const (
	fewestSamples = 20
	mostHeldOut   = 1500
)

// Train makes a model from documents with reference summaries, in any one
// language. It holds out a tenth of them, at most 1,500, to calibrate
// [Summary.LeadEnough] and to fill the result. It needs 20 and gains from tens of thousands.
//
// It uses one goroutine, and the same samples and options give the same model on
// the same kind of processor. If ctx ends first there is no model.
func Train(ctx context.Context, samples []extractive.Sample, opts TrainOptions) (*Model, TrainResult, error) {
	if opts.Schedule == nil {
		opts.Schedule = shuffle.Schedule{{Perturbation: shuffle.Original, Epochs: 4}}
	}
	if err := opts.Schedule.Validate(); err != nil {
		return nil, TrainResult{}, err
	}
	t, err := newTrainer(opts)
	if err != nil {
		return nil, TrainResult{}, err
	}
	usable, err := t.usable(ctx, samples)
	if err != nil {
		return nil, TrainResult{}, err
	}
	result := TrainResult{Skipped: len(samples) - len(usable)}
	if len(usable) < fewestSamples {
		return nil, result, fmt.Errorf("news: %d of %d documents can be trained on, and %d are needed: "+
			"each must have two sentences, and a reference that shares a word with them", len(usable), len(samples), fewestSamples)
	}
	t.shuffle(usable)
	result.HeldOut = min(len(usable)/10, mostHeldOut)
	result.Trained = len(usable) - result.HeldOut
	heldOut, training := usable[:result.HeldOut], usable[result.HeldOut:]

	if err := t.fit(ctx, training); err != nil {
		return nil, result, err
	}
	if err := t.calibrate(ctx, heldOut, &result); err != nil {
		return nil, result, err
	}
	return t.model, result, nil
}

type trainer struct {
	opts    TrainOptions
	rng     *rand.Rand
	scorer  *rouge.Scorer
	model   *Model
	reading reading
}

func newTrainer(opts TrainOptions) (*trainer, error) {
	profile := rouge.Options{Profile: rouge.Perl, Stem: true}
	if opts.Unicode {
		profile = rouge.Options{Profile: rouge.Unicode}
	}
	scorer, err := rouge.New(profile)
	return &trainer{opts: opts, rng: rand.New(rand.NewPCG(opts.Seed, 0)), scorer: scorer}, err
}

func (t *trainer) shuffle(samples []extractive.Sample) {
	t.rng.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
}

// rewards readies s for scoring sets of its sentences.
func (t *trainer) rewards(s extractive.Sample) *rouge.Document {
	lines := make([]string, len(s.Document.Sentences))
	for i := range lines {
		lines[i] = s.Document.Text([]int{i})
	}
	return t.scorer.Prepare(lines, s.Reference)
}

func (t *trainer) usable(ctx context.Context, samples []extractive.Sample) (usable []extractive.Sample, err error) {
	for _, s := range samples {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		matches := func(sentence extractive.Sentence) bool {
			return t.scorer.Score(sentence.Text, s.Reference).Rouge1.F > 0
		}
		if len(s.Document.Sentences) >= 2 && trainable(s.Document) && slices.ContainsFunc(s.Document.Sentences, matches) {
			usable = append(usable, s)
		}
	}
	return usable, nil
}

// calibrate fits what must not be learned from documents that the network has seen.
func (t *trainer) calibrate(ctx context.Context, samples []extractive.Sample, result *TrainResult) (err error) {
	var (
		evidence []leadEvidence
		enough   []bool
	)
	r, m, share := &t.reading, t.model, 1/float64(len(samples))
	for _, s := range samples {
		if err := cmp.Or(ctx.Err(), r.read(m.vocabulary, s.Document)); err != nil {
			return err
		}
		usual, _ := languageOf(&r.article)
		m.language.Known += share * usual.Known
		m.language.Common += share * usual.Common

		r.forward()
		rewards := t.rewards(s)
		leadReward := rewards.MeanF([]int{0, 1, 2}[:min(leadSize, len(r.ends))]...)
		result.Reward += share * rewards.MeanF(r.best(leadSize)...)
		result.LeadReward += share * leadReward
		if len(r.ends) > leadSize {
			best, err := extractive.Oracle{Reference: s.Reference, Unicode: t.opts.Unicode}.Select(ctx, s.Document, leadSize)
			if err != nil {
				return err
			}
			evidence, enough = append(evidence, r.leadEvidence()), append(enough, leadReward >= enoughShare*rewards.MeanF(best...))
		}
	}
	m.lead, err = fitLead(evidence, enough)
	return err
}

// trainable reports whether doc has a word, and at most a tenth of what a model can read.
func trainable(doc extractive.Document) bool {
	total := 0
	for _, s := range doc.Sentences {
		total += words.Count(s.Text)
	}
	return total > 0 && total <= maxWords/10 && len(doc.Sentences) <= maxSentences/10
}
