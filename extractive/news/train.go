package news

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/nn"
	"github.com/plumb/plumb/internal/words"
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

// A TrainReport says what [Train] did with the samples.
type TrainReport struct {
	Trained int `json:"trained"`
	HeldOut int `json:"held_out"`
	// Skipped counts those with fewer than two sentences, too many words, or
	// no word in common with the reference.
	Skipped int `json:"skipped"`
	// Reward is the mean reward of the model's three sentences on the held-out
	// documents, and LeadReward is that of the first three.
	Reward     float64 `json:"reward"`
	LeadReward float64 `json:"lead_reward"`
}

const (
	fewestSamples = 20
	mostHeldOut   = 1500

	batchSize = 8
	rate      = 5e-3
	tableRate = 8e-3
)

// Train makes a model from documents with reference summaries, in any one
// language. It holds out a tenth of them, at most 1,500, to calibrate
// [Summary.LeadEnough] and to fill the report. It needs 20 and gains from tens of thousands.
//
// It uses one goroutine, and the same samples and options give the same model on
// the same kind of processor. If ctx ends first there is no model.
func Train(ctx context.Context, samples []extractive.Sample, opts TrainOptions) (*Model, TrainReport, error) {
	if opts.Schedule == nil {
		opts.Schedule = shuffle.Schedule{{Perturbation: shuffle.Original, Epochs: 4}}
	}
	if err := opts.Schedule.Validate(); err != nil {
		return nil, TrainReport{}, err
	}
	t, err := newTrainer(opts)
	if err != nil {
		return nil, TrainReport{}, err
	}
	usable, err := t.usable(ctx, samples)
	if err != nil {
		return nil, TrainReport{}, err
	}
	report := TrainReport{Skipped: len(samples) - len(usable)}
	if len(usable) < fewestSamples {
		return nil, report, fmt.Errorf("news: %d of %d documents can be trained on, and %d are needed: "+
			"each must have two sentences, and a reference that shares a word with them", len(usable), len(samples), fewestSamples)
	}
	t.shuffle(usable)
	report.HeldOut = min(len(usable)/10, mostHeldOut)
	report.Trained = len(usable) - report.HeldOut
	heldOut, training := usable[:report.HeldOut], usable[report.HeldOut:]

	if err := t.fit(ctx, training); err != nil {
		return nil, report, err
	}
	if err := t.calibrate(ctx, heldOut, &report); err != nil {
		return nil, report, err
	}
	return t.model, report, nil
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

// fit makes t.model and trains its network.
func (t *trainer) fit(ctx context.Context, samples []extractive.Sample) error {
	v, err := countVocabulary(ctx, samples)
	if err != nil {
		return err
	}
	m := &Model{vocabulary: v, weights: layers.Random(t.rng)}
	m.vectors.Resize(len(v.words), vectorSize)
	for i := range m.vectors.Data {
		m.vectors.Data[i] = float32(t.rng.NormFloat64() / 32)
	}
	t.model = m

	dense := &nn.Block{Values: m.weights, Gradient: make([]float32, len(m.weights))}
	table := &nn.Block{Values: m.vectors.Data, Gradient: make([]float32, len(m.vectors.Data)), RowSize: vectorSize}
	adam := nn.NewAdam([]*nn.Block{dense, table}, nn.AdamOptions{Beta1: 0.9, Clip: 4 * float64(batchSize)})
	r := &t.reading
	r.tape.Weights, r.tape.Gradient, r.vectors, r.gradient = m.weights, dense.Gradient, m.vectors, table

	done, total := 0, t.opts.Schedule.Epochs()*len(samples)
	for epoch := range t.opts.Schedule.Epochs() {
		t.shuffle(samples)
		for i, s := range samples {
			other := samples[(i+1)%len(samples)].Document.Sentences
			s.Document.Sentences, _ = shuffle.Apply(t.opts.Schedule.At(epoch), t.rng, s.Document.Sentences, other[t.rng.IntN(len(other))])
			if err := cmp.Or(ctx.Err(), t.learn(s)); err != nil {
				return err
			}
			if done++; done%batchSize == 0 {
				factor := rateFactor(float64(done) / float64(total))
				adam.SetRates(factor*rate, factor*tableRate)
				if err := adam.Step(); err != nil {
					return fmt.Errorf("news: training: %w", err)
				}
			}
			if t.opts.Progress != nil {
				t.opts.Progress(done, total)
			}
		}
	}
	m.roundVectors()
	r.tape.Gradient = nil
	return nil
}

// rateFactor warms the learning rate up, then lowers it in a line to 0 at the end.
func rateFactor(progress float64) float64 {
	const warmUp = 0.02
	return min(progress/warmUp, 1-progress)
}

// learn adds the gradient of every loss on s.
func (t *trainer) learn(s extractive.Sample) error {
	r := &t.reading
	if err := r.read(t.model.vocabulary, s.Document); err != nil {
		return err
	}
	t.hideWords()
	r.forward()
	rewards := t.rewards(s)
	r.forecastLoss(t.model.vocabulary, s.Reference)
	r.affinityLoss(rewards)
	r.rankLoss(rewards, t.rng)
	r.tape.Backward()
	return nil
}

// hideWords makes some terms of the article unknown, the rare ones most often.
// Their vectors would otherwise tell the network which document it is reading.
func (t *trainer) hideWords() {
	const always = 0.1 // the share of terms that is hidden however common they are
	a, logDocuments := &t.reading.article, t.model.vocabulary.rarity[unknownWord]
	// A term that this many documents hold is hidden half of the time besides.
	evenOdds := 0.75 * math.Exp(float64(logDocuments)/2)
	hidden := make([]bool, len(a.terms))
	for i, term := range a.terms {
		holders := math.Exp(float64(logDocuments - term.rarity))
		hidden[i] = t.rng.Float64() < always+evenOdds/(evenOdds+holders)
	}
	for i, term := range a.term {
		if hidden[term] {
			a.word[i] = unknownWord
		}
	}
}

// calibrate fits what must not be learned from documents that the network has seen.
func (t *trainer) calibrate(ctx context.Context, samples []extractive.Sample, report *TrainReport) (err error) {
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
		report.Reward += share * rewards.MeanF(r.best(leadSize)...)
		report.LeadReward += share * leadReward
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
