package ranker

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/reward"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/text/words"
	"github.com/plumb/plumb/rouge"
	"github.com/plumb/plumb/shuffle"
)

// Options set up a [Trainer].
type Options struct {
	Schedule   shuffle.Schedule
	Seed       uint64
	Unicode    bool                  // of the reward
	Checkpoint string                // a file, or none
	Identity   string                // what else a checkpoint must share with the run
	Progress   func(done, total int) // may be nil
	Rate       float64               // the highest learning rate; 0 means the usual one
	Adapts     bool                  // whether the model has been trained before
	// Validation, if set, is held out in place of a part of the samples.
	Validation []extractive.Sample

	// Vary, if set, replaces a sample each time that it is used.
	Vary func(extractive.Sample, *rand.Rand) extractive.Sample
	// Singles has a reference of one sentence teach the choice of one sentence, and little else.
	Singles bool
	// Shuffled is the share of steps on shuffled sentences in any epoch, and
	// Unordered that of further ones where the network is told of it.
	Shuffled, Unordered float64
}

// A Result says what training did with the samples. The public packages convert it to their own.
type Result struct {
	Trained, HeldOut, Skipped int
	Reward, LeadReward        float64
}

// The limits on training documents.
const (
	fewestSamples = 20
	mostHeldOut   = 1500
	mostWords     = 25_000
	mostSentences = 10_000
)

// A Trainer is one run: Fit, then Assess.
type Trainer struct {
	Result
	Training []extractive.Sample
	// Hidden, if set before Fit, gives the chances that for a step a term of that rarity has
	// row 0 for its own vector, and, no higher, for its pretrained one as well.
	Hidden func(rarity float32) (own, both float64)
	// Pretrained, if set before Fit, has a vector for each row of the lexicon.
	Pretrained vec.Matrix

	heldOut    []extractive.Sample
	opts       Options
	randomness *rand.PCG
	rng        *rand.Rand
	reading    Reading
	table      *table
	gradient   []float32 // of the model's Weights
}

// NewTrainer sets aside the samples that cannot be used, and holds out a tenth of
// the others unless it is given some. The Result is filled as far as it is known, on an error too.
func NewTrainer(ctx context.Context, samples []extractive.Sample, opts Options) (*Trainer, error) {
	t := &Trainer{opts: opts, randomness: rand.NewPCG(opts.Seed, 0)}
	t.rng = rand.New(t.randomness)
	if err := opts.Schedule.Validate(); err != nil {
		return t, err
	}
	if opts.Rate < 0 || opts.Rate > 1 || math.IsNaN(opts.Rate) {
		return t, fmt.Errorf("a learning rate of %v: want one from 0 to 1", opts.Rate)
	}
	usable, err := t.usableOf(ctx, samples)
	if err != nil {
		return t, err
	}
	t.Skipped = len(samples) - len(usable)
	if len(usable) < fewestSamples {
		return t, fmt.Errorf("%d of %d documents can be trained on, and %d are needed: %s",
			len(usable), len(samples), fewestSamples, whatIsUsable)
	}
	mix(t.rng, usable)
	if len(opts.Validation) == 0 {
		n := min(len(usable)/10, mostHeldOut)
		t.heldOut, t.Training = usable[:n], usable[n:]
	} else {
		t.Training = usable
		t.heldOut, err = t.usableOf(ctx, opts.Validation)
	}
	t.Trained, t.HeldOut = len(t.Training), len(t.heldOut)
	if err == nil && t.HeldOut == 0 {
		err = fmt.Errorf("none of the %d validation documents can be used: %s", len(opts.Validation), whatIsUsable)
	}
	return t, err
}

const whatIsUsable = "each must have two sentences, and a reference that shares a word with them"

func (t *Trainer) usableOf(ctx context.Context, samples []extractive.Sample) ([]extractive.Sample, error) {
	var usable []extractive.Sample
	for _, s := range samples {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if t.usable(s) {
			usable = append(usable, s)
		}
	}
	return usable, nil
}

func mix[T any](rng *rand.Rand, list []T) {
	rng.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}

func (t *Trainer) usable(s extractive.Sample) bool {
	sentences, length := s.Document.Sentences, Words(s.Document)
	matches := func(sentence extractive.Sentence) bool {
		return reward.Scorer(t.opts.Unicode).Score(sentence.Text, s.Reference).Rouge1.F > 0
	}
	return 2 <= len(sentences) && len(sentences) <= mostSentences && 0 < length && length <= mostWords &&
		slices.ContainsFunc(sentences, matches)
}

// Words counts those of doc.
func Words(doc extractive.Document) (total int) {
	for _, s := range doc.Sentences {
		total += words.Count(s.Text)
	}
	return total
}

// scan reads the whole of s, and readies it for scoring sets of its sentences.
func (t *Trainer) scan(s extractive.Sample) *rouge.Document {
	r := &t.reading
	r.doc, r.whole = s.Document, true
	r.read(r.model, s.Document.Sentences, math.MaxInt, math.MaxInt)
	r.blendWeights()
	lines := make([]string, len(s.Document.Sentences))
	for i := range lines {
		lines[i] = s.Document.Text([]int{i})
	}
	return reward.Scorer(t.opts.Unicode).Prepare(lines, s.Reference)
}

// Assess reads the held-out samples, and fills in the Result's rewards. It shows
// each reading to visit, if set, for what must not be learned from documents
// that the network has seen.
func (t *Trainer) Assess(ctx context.Context, visit func(*Reading, extractive.Sample, *rouge.Document) error) error {
	r, share := &t.reading, 1/float64(len(t.heldOut))
	for _, s := range t.heldOut {
		rewards := t.scan(s)
		if err := r.run(ctx); err != nil {
			return err
		}
		t.Reward += share * rewards.MeanF(r.best(LeadSize)...)
		t.LeadReward += share * rewards.MeanF([]int{0, 1, 2}[:min(LeadSize, len(r.ends))]...)
		if visit == nil {
			continue
		}
		if err := visit(r, s, rewards); err != nil {
			return err
		}
	}
	return nil
}
