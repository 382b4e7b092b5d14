package extractive

import (
	"cmp"
	"fmt"
	"math"

	"github.com/plumb/plumb/shuffle"
)

// TrainOptions are the settings of [Train]. The zero value trains for four
// epochs by policy gradient alone, as BanditSum was trained.
type TrainOptions struct {
	Schedule         shuffle.Schedule // the epochs and their perturbations; empty means "original:4"
	SupervisedEpochs int              // how many of the first epochs learn from labels
	MaxSentences     int              // documents are cut to this before they are perturbed; 0 means 100
	Seed             uint64           // of the order of documents, the perturbations and the sampling

	Sentences   int     // in a summary; 0 means 3
	FreeLength  bool    // lets a learner that can, as RNES does, sample summaries of any length
	Samples     int     // summaries sampled from each document; 0 means 20
	Exploration float64 // the chance that a sampled sentence is drawn uniformly; 0 means 0.1, and a negative value none

	// Reward returns the reward for summaries of a sample. Nil means the mean F1
	// of ROUGE-1, ROUGE-2 and summary-level ROUGE-L, as [Evaluate] measures it.
	Reward func(Sample) Reward
	// Unicode makes that default use ROUGE's Unicode profile, for text that is not English.
	Unicode bool

	Auxiliary       Loss    // such as [KL]; nil means none
	AuxiliaryWeight float64 // β of the paper's Eq. 2; 0 means 0.0095

	Rate          float64 // Adam's learning rate; 0 means 3e-4
	EmbeddingRate float64 // the same for tables; 0 means 3e-3
	Momentum      float64 // Adam's β₁
	Clip          float64 // a longer gradient is scaled to this length; 0 means 1

	// Average, if positive, has Train validate and end with a moving average of
	// the weights over about so many documents, which evens out the noise of
	// single updates. It does not change the updates.
	Average int

	// Validation is scored under the epoch's perturbation, after each Interval
	// documents and at the end of each epoch.
	Validation []Sample
	Interval   int // 0 means 10,000

	// Checkpoint is a file that is replaced atomically at the start, after each
	// Interval and epoch, and on cancellation. If it exists, the run goes on from
	// it, to the result that an unbroken run would have had on this kind of
	// processor. The samples and settings must be the same, but for epochs that
	// have not begun.
	Checkpoint string
	// Identity describes what Train cannot compare with a checkpoint by itself:
	// the learner's settings, Reward and Auxiliary.
	Identity string

	// Progress, if set, is called after each document, on Train's goroutine. It
	// may use the learner as a Policy, or save it.
	Progress func(Progress)
}

const maxSamples = 1 << 10

// defaultTrainOptions are those of an Episode that did not come from Train.
var defaultTrainOptions, _ = TrainOptions{}.withDefaults()

// DefaultTrainOptions returns the settings that `plumb train` starts from: those
// of the zero value written out, with weights averaged over 5,000 documents and a Seed of 1.
func DefaultTrainOptions() TrainOptions {
	opts, _ := TrainOptions{Average: 5000, Seed: 1}.withDefaults()
	return opts
}

// withDefaults fills in the zero settings and checks them all.
func (o TrainOptions) withDefaults() (TrainOptions, error) {
	if len(o.Schedule) == 0 {
		o.Schedule = shuffle.Schedule{{Perturbation: shuffle.Original, Epochs: 4}}
	}
	if err := o.Schedule.Validate(); err != nil {
		return o, err
	}
	o.MaxSentences = cmp.Or(o.MaxSentences, 100)
	o.Sentences = cmp.Or(o.Sentences, 3)
	o.Samples = cmp.Or(o.Samples, 20)
	o.Exploration = max(0, cmp.Or(o.Exploration, 0.1))
	o.AuxiliaryWeight = cmp.Or(o.AuxiliaryWeight, 0.0095)
	o.Rate = cmp.Or(o.Rate, 3e-4)
	o.EmbeddingRate = cmp.Or(o.EmbeddingRate, 3e-3)
	o.Clip = cmp.Or(o.Clip, 1)
	o.Interval = cmp.Or(o.Interval, 10_000)
	for _, s := range []struct {
		name             string
		value, low, high float64
	}{
		{"SupervisedEpochs", float64(o.SupervisedEpochs), 0, float64(o.Schedule.Epochs())},
		{"MaxSentences", float64(o.MaxSentences), 2, math.MaxInt32},
		{"Sentences", float64(o.Sentences), 1, float64(o.MaxSentences - 1)},
		{"Samples", float64(o.Samples), 1, maxSamples},
		{"Exploration", o.Exploration, 0, 1},
		{"AuxiliaryWeight", o.AuxiliaryWeight, 0, 1e6},
		{"Rate", o.Rate, 0, 1},
		{"EmbeddingRate", o.EmbeddingRate, 0, 1},
		{"Momentum", o.Momentum, 0, 0.999},
		{"Clip", o.Clip, 0, math.Inf(1)},
		{"Average", float64(o.Average), 0, math.MaxInt32},
		{"Interval", float64(o.Interval), 1, math.MaxInt32},
	} {
		if !(s.low <= s.value && s.value <= s.high) {
			return o, fmt.Errorf("%s is %v, want %v to %v", s.name, s.value, s.low, s.high)
		}
	}
	return o, nil
}
