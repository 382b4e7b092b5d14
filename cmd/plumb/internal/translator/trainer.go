// Package translator trains a small Marian translation model on one core, and
// saves it as a checkpoint that package seq2seq and transformers both load.
//
// A run is decided by its data and Options: one that is stopped and resumed
// ends with the same weights as one that is not.
package translator

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/plumb/plumb/cmd/plumb/internal/translator/subword"
	"github.com/plumb/plumb/internal/train/nn"
)

// ErrDiverged means that the loss or its gradient stopped being a number.
var ErrDiverged = errors.New("training diverged")

const (
	// passTokens is how many target tokens go through the network at once: enough
	// for large products, few enough that the activations stay in cache.
	passTokens = 256
	saveEvery  = time.Minute
)

// The independent random streams of a run. Each is seeded by its position, so none has to be saved.
const (
	weightStream = iota
	maskStream
	orderStream
	dropoutStream
)

// A Trainer is a run in progress, kept in a folder.
type Trainer struct {
	Training, Validation Counts

	dir string
	state
	net          *network
	adam         *nn.Adam
	loss         Loss
	train, valid []pair
	tape         tape
	dropout      *dropout
}

// Progress is reported after each update.
type Progress struct {
	Step, Steps int
	Epoch       int     // from 1
	Loss        float64 // a target token, over this update
	// Validation is the loss a target token over the validation text. It is NaN
	// except at the end of an epoch, and when there is no such text.
	Validation float64
}

// Open resumes the run saved in dir, or else learns a vocabulary from train and
// starts one. It refuses a run that had other options or training text. valid may be empty.
func Open(ctx context.Context, dir string, train, valid Corpus, loss Loss, opts Options) (*Trainer, error) {
	if err := errors.Join(opts.Check(), train.check("training"), valid.check("validation")); err != nil {
		return nil, err
	}
	t := &Trainer{dir: dir, state: state{Options: opts, Data: train.digest()}, loss: loss}
	resumed, err := t.resume()
	if err != nil {
		return nil, err
	}
	if !resumed {
		t.Vocabulary, err = subword.Learn(ctx, slices.Concat(train.Sources, train.Targets), opts.Pieces-firstPiece)
		if err != nil {
			return nil, err
		}
		t.allocate()
	}
	segmenter := subword.NewSegmenter(t.Vocabulary)
	t.train, t.Training = train.pairs(segmenter, opts.MaxTokens)
	t.valid, t.Validation = valid.pairs(segmenter, opts.MaxTokens)
	if len(t.train) == 0 {
		return nil, fmt.Errorf("nothing to train on: %d pairs have an empty side and %d have over %d tokens",
			t.Training.Empty, t.Training.Overlong, opts.MaxTokens)
	}
	return t, nil
}

func (t *Trainer) allocate() {
	t.net = newNetwork(t.Options.Shape, firstPiece+len(t.Vocabulary), t.random(weightStream, 0))
	t.adam = nn.NewAdam([]*nn.Block{&t.net.Block}, nn.AdamOptions{Beta1: 0.9, Beta2: 0.98, Clip: 1})
	t.adam.Steps = t.Step
	if t.Options.Dropout > 0 {
		t.dropout = newDropout(t.Options.Dropout, t.random(maskStream, 0))
	}
}

func (t *Trainer) random(stream uint64, position int) *rand.Rand {
	return rand.New(rand.NewPCG(t.Options.Seed, stream<<56|uint64(position)))
}

// Steps returns how many updates are done, and how many the whole run has.
func (t *Trainer) Steps() (done, total int) {
	return t.Step, t.Options.Epochs * partsOf(t.train, t.Options.Batch)
}

// Run trains to the end. It saves the run and the model after each epoch, each
// minute, and when ctx is cancelled. After any other error the folder holds the last good save.
func (t *Trainer) Run(ctx context.Context, report func(Progress)) error {
	_, steps := t.Steps()
	perEpoch := steps / t.Options.Epochs
	var order []pair
	for saved := time.Now(); t.Step < steps; {
		if err := ctx.Err(); err != nil {
			return errors.Join(err, t.save())
		}
		epoch, batch := t.Step/perEpoch, t.Step%perEpoch
		if order == nil || batch == 0 {
			order = shuffled(t.train, t.random(orderStream, epoch))
		}
		loss, err := t.update(part(order, batch, perEpoch), t.rate(steps))
		if err != nil {
			return fmt.Errorf("update %d: %w", t.Step+1, err)
		}
		p := Progress{Step: t.Step, Steps: steps, Epoch: epoch + 1, Loss: loss, Validation: math.NaN()}
		epochEnds := batch == perEpoch-1
		if epochEnds && len(t.valid) > 0 {
			p.Validation, err = t.meanLoss(t.valid, nil, false)
			if err != nil {
				return fmt.Errorf("validation after update %d: %w", t.Step, err)
			}
		}
		if t.Step < steps && (epochEnds || time.Since(saved) > saveEvery) {
			if err := t.save(); err != nil {
				return err
			}
			saved = time.Now()
		}
		report(p)
	}
	return t.save()
}

// rate returns the learning rate of the next update.
func (t *Trainer) rate(steps int) float64 {
	warmup := min(t.Options.Warmup, steps/2)
	if t.Step < warmup {
		return t.Options.Rate * float64(t.Step+1) / float64(warmup)
	}
	return t.Options.Rate * float64(steps-t.Step) / float64(steps-warmup)
}

// meanLoss returns the loss a target token. With learn, it adds the gradient of the summed loss to the network's.
func (t *Trainer) meanLoss(pairs []pair, d *dropout, learn bool) (float64, error) {
	t.tape.dropout = d
	sum := 0.0
	for i, passes := 0, partsOf(pairs, passTokens); i < passes; i++ {
		loss, err := t.net.forward(&t.tape, part(pairs, i, passes), t.loss)
		if err != nil {
			return 0, fmt.Errorf("%w: %w", ErrDiverged, err)
		}
		if math.IsNaN(loss) || math.IsInf(loss, 0) {
			return 0, fmt.Errorf("%w: the loss is %v", ErrDiverged, loss)
		}
		sum += loss
		if learn {
			t.tape.Backward()
		}
	}
	return sum / float64(targetTokens(pairs)), nil
}

// update takes one step of Adam, with the gradient clipped by its norm. On an error the weights are unchanged.
func (t *Trainer) update(batch []pair, rate float64) (float64, error) {
	if t.dropout != nil {
		t.dropout.rng = t.random(dropoutStream, t.Step)
	}
	loss, err := t.meanLoss(batch, t.dropout, true)
	if err != nil {
		return 0, err
	}
	t.adam.Rate, t.adam.Scale = rate, 1/float64(targetTokens(batch))
	if err := t.adam.Step(); err != nil {
		return 0, fmt.Errorf("%w: %w", ErrDiverged, err)
	}
	t.Step++
	t.net.refresh()
	return loss, nil
}
