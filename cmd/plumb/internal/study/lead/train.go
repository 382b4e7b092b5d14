package lead

import (
	"context"
	"fmt"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/banditsum"
	"github.com/plumb/plumb/extractive/rnes"
	"github.com/plumb/plumb/shuffle"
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
		MaxSentences: max(sentencesRead, s.MaxSentences), MaxWords: s.MaxWords, WordCounts: s.WordCounts, Seed: r.seed,
	}
	if r.system.rnes {
		return rnes.New(s.train, rnes.Config(c))
	}
	return banditsum.New(s.train, c)
}

func (s *study) trainOptions(r run, number int, st stage) extractive.TrainOptions {
	opts := extractive.TrainOptions{
		Schedule:        shuffle.Schedule{{Perturbation: st.perturbation, Epochs: st.epochs}},
		MaxSentences:    s.MaxSentences,
		Seed:            r.seed + uint64(number)*maxSeeds,
		Auxiliary:       r.system.auxiliary,
		AuxiliaryWeight: s.Beta,
		Rate:            s.Rate,
		EmbeddingRate:   s.EmbeddingRate,
		Average:         s.Average,
		Validation:      s.selection,
		Interval:        (len(s.train) + validationsEpoch - 1) / validationsEpoch,
		Checkpoint:      s.path(r.name(), fmt.Sprintf(".stage%d.checkpoint", number+1)),
		Identity:        fmt.Sprintf("%d words a sentence, %d epochs", s.MaxWords, s.Epochs),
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
func (s *study) trainRun(ctx context.Context, r run, reached func(step int)) (model, []extractive.Validation, error) {
	m, err := s.newModel(r)
	if err != nil {
		return nil, nil, err
	}
	var curve []extractive.Validation
	before := 0 // the steps of earlier stages
	for number, st := range r.system.stages(s.train, s.Epochs) {
		opts := s.trainOptions(r, number, st)
		opts.Progress = func(p extractive.Progress) {
			reached(before + p.Step)
			if v := p.Validation; v != nil {
				s.Logf("%s: %d of %d documents: %+.2f over the lead, %.0f%% lead overlap",
					r.name(), before+p.Step, s.Epochs*len(s.train), 100*(v.Reward-v.LeadReward), 100*v.LeadOverlap)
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
