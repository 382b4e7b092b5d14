package lead

import (
	"context"
	"fmt"
	"io"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/banditsum"
	"github.com/plumb/plumb/extractive/rnes"
	"github.com/plumb/plumb/shuffle"
)

const (
	sentencesRead    = 100 // by a model, as in the paper
	validationsEpoch = 4   // points of a training curve in each epoch
	usualSamples     = 20
	rnesWalks        = 8 // sampled from each document
)

// A Model is BanditSum or RNES.
type Model interface {
	extractive.Learner
	ReadVectors(r io.Reader) (int, error)
	EmbedWords(ctx context.Context, encoder extractive.Embedder) error
	Save(path string) error
}

// samplesOf returns the documents that a run trains on, evenly spaced if they are not all.
func (s *study) samplesOf(r run) []extractive.Sample {
	if r.documents == 0 {
		return s.train
	}
	return spaced(s.train, r.documents)
}

func spaced(samples []extractive.Sample, n int) (some []extractive.Sample) {
	for i := range min(n, len(samples)) {
		some = append(some, samples[int64(i)*int64(len(samples))/int64(min(n, len(samples)))])
	}
	return some
}

// extras describes the settings that are not among Settings, for checkpoints and scores.
func (s *study) extras() (text string) {
	if s.Vectors != "" {
		text = ", vectors from " + s.Vectors
	}
	if s.Samples != usualSamples {
		text += fmt.Sprintf(", %d samples", s.Samples)
	}
	return text
}

func (s *study) newModel(r run) (Model, error) {
	c := banditsum.Config{
		Hidden: s.Hidden, EmbeddingSize: s.EmbeddingSize, Vocabulary: s.Vocabulary,
		MaxSentences: max(sentencesRead, s.MaxSentences), MaxWords: s.MaxWords, WordCounts: s.WordCounts, Seed: r.seed,
	}
	if r.system.rnes {
		return rnes.New(s.samplesOf(r), rnes.Config(c))
	}
	return banditsum.New(s.samplesOf(r), c)
}

func (s *study) trainOptions(r run, number int, st stage) extractive.TrainOptions {
	opts := extractive.TrainOptions{
		Schedule:        shuffle.Schedule{{Perturbation: st.perturbation, Epochs: st.epochs}},
		MaxSentences:    s.MaxSentences,
		Seed:            r.seed + uint64(number)*maxSeeds,
		Samples:         s.Samples,
		Auxiliary:       r.system.auxiliary,
		AuxiliaryWeight: s.Beta,
		Rate:            s.Rate,
		EmbeddingRate:   s.EmbeddingRate,
		Average:         s.Average,
		Validation:      s.selection,
		Interval:        (len(s.train) + validationsEpoch - 1) / validationsEpoch,
		Checkpoint:      s.path(r.name(), fmt.Sprintf(".stage%d.checkpoint", number+1)),
		Identity:        fmt.Sprintf("%d words a sentence, %d epochs", s.MaxWords, s.Epochs) + s.extras(),
	}
	if st.supervised {
		opts.SupervisedEpochs = st.epochs
	}
	if r.system.rnes {
		opts.Samples = rnesWalks
	}
	return opts
}

// trainRun takes a run from its checkpoints to its end, and saves the model. It
// calls reached with the number of documents taken so far.
func (s *study) trainRun(ctx context.Context, r run, reached func(step int)) (Model, []extractive.Validation, error) {
	m, err := s.newModel(r)
	if err == nil && s.Vectors != "" {
		err = s.SetVectors(m)
	}
	if err != nil {
		return nil, nil, err
	}
	var curve []extractive.Validation
	before := 0 // the steps of earlier stages
	for number, st := range r.system.stages(s.samplesOf(r), s.Epochs) {
		opts := s.trainOptions(r, number, st)
		opts.Progress = func(p extractive.Progress) {
			reached(before + p.Step)
			if v := p.Validation; v != nil {
				s.Logf("%s: %d of %d documents: %+.2f over the lead, %.0f%% lead overlap",
					r.name(), before+p.Step, s.Epochs*len(s.samplesOf(r)),
					100*(v.Reward-v.LeadReward), 100*v.LeadOverlap)
			}
		}
		result, err := extractive.Train(ctx, m, st.samples, opts)
		if err != nil {
			return nil, nil, err
		}
		if result.Skipped > 0 {
			s.Logf("%s: skipped %d of %d documents", r.name(), result.Skipped, len(st.samples))
		}
		for _, v := range result.Curve {
			v.Step += before
			curve = append(curve, v)
		}
		before += result.Steps
	}
	return m, curve, m.Save(s.path(r.name(), ".model"))
}
