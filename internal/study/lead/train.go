package lead

import (
	"context"
	"fmt"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/banditsum"
	"github.com/plumb/plumb/extractive/rnes"
)

const (
	sentencesRead    = 100 // by a model, as in the paper
	validationsEpoch = 4   // points of a training curve in each epoch
	rnesWalks        = 8   // sampled from each document
)

type model interface {
	extractive.Learner
	Save(path string) error
}

func (s *study) newModel(r run) (model, error) {
	c := banditsum.Config{
		Hidden: s.Hidden, EmbeddingSize: s.EmbeddingSize, Vocabulary: s.Vocabulary,
		MaxSentences: max(sentencesRead, s.MaxSentences), MaxWords: s.MaxWords, Seed: r.seed,
	}
	if r.system.rnes {
		return rnes.New(s.train, rnes.Config(c))
	}
	return banditsum.New(s.train, c)
}

func (s *study) trainOptions(r run) extractive.TrainOptions {
	opts := extractive.TrainOptions{
		Schedule:        r.system.schedule(s.Epochs),
		MaxSentences:    s.MaxSentences,
		Seed:            r.seed,
		Auxiliary:       r.system.auxiliary,
		AuxiliaryWeight: s.Beta,
		Rate:            s.Rate,
		EmbeddingRate:   s.EmbeddingRate,
		Average:         s.Average,
		Validation:      s.selection,
		Interval:        (len(s.train) + validationsEpoch - 1) / validationsEpoch,
		Checkpoint:      s.path(r.name(), ".checkpoint"),
		Identity:        fmt.Sprintf("%d words a sentence", s.MaxWords),
	}
	if r.system.rnes {
		opts.SupervisedEpochs, opts.Samples = s.Epochs/2, rnesWalks
	}
	return opts
}

// trainRun takes a run from its checkpoint to its end, and saves the model. It
// calls reached with the number of documents taken so far.
func (s *study) trainRun(ctx context.Context, r run, reached func(step int)) (model, extractive.TrainResult, error) {
	m, err := s.newModel(r)
	if err != nil {
		return nil, extractive.TrainResult{}, err
	}
	opts := s.trainOptions(r)
	opts.Progress = func(p extractive.Progress) {
		reached(p.Step)
		if v := p.Validation; v != nil {
			s.Logf("%s: %d of %d documents: %+.2f over the lead, %.0f%% lead overlap",
				r.name(), p.Step, p.Steps, 100*(v.Reward-v.LeadReward), 100*v.LeadOverlap)
		}
	}
	result, err := extractive.Train(ctx, m, s.train, opts)
	if err != nil {
		return nil, result, err
	}
	return m, result, m.Save(s.path(r.name(), ".model"))
}
