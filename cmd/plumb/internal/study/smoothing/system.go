package smoothing

import (
	"context"
	"fmt"
	"math"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/seq2seq"
	"github.com/plumb/plumb/smoothing"
)

// estimateInputs is how many sources alpha is estimated from.
const estimateInputs = 8

// A network is a checkpoint with the memory that its searches share.
type network struct {
	*seq2seq.Model
	prefix string
	cache  *rowCache
}

func newNetwork(m *seq2seq.Model, prefix string) *network {
	return &network{m, prefix, newRowCache(m.VocabSize())}
}

// SearchOptions returns the checkpoint's own, but never samples: a study says itself when to draw.
func (n *network) SearchOptions() beam.Options {
	opts := n.Model.SearchOptions()
	opts.Sampling = nil
	return opts
}

func (n *network) encode(s sentence) []int { return n.Truncate(n.Encode(n.prefix + s.Source)) }

// A system is what the study searches: a network as it is, or ideally smoothed.
type system struct {
	name      string
	network   *network
	simulated float64 // the alpha of Eq. 2
	estimate  smoothing.Estimate
	fitted    debias.Setting
}

// newSystems returns the system under study and then, if there is one, its unsmoothed counterpart.
func newSystems(c Config) []*system {
	model := newNetwork(c.Model, c.Prefix)
	switch {
	case c.Simulate > 0:
		return []*system{
			{name: fmt.Sprintf("simulation %g", c.Simulate), network: model, simulated: c.Simulate},
			{name: "model", network: model},
		}
	case c.Unsmoothed != nil:
		return []*system{{name: "model", network: model}, {name: "No-LS", network: newNetwork(c.Unsmoothed, c.Prefix)}}
	}
	return []*system{{name: "model", network: model}}
}

func (s *system) wrap(scorer beam.Scorer) beam.Scorer {
	if s.simulated == 0 {
		return scorer
	}
	return smoothing.Scheme{Alpha: s.simulated}.Wrap(scorer)
}

// fingerprint returns a number that changes with the network's weights and precision.
func (s *system) fingerprint(ctx context.Context) (float64, error) {
	scorer, err := s.network.Scorer(s.network.Truncate(s.network.Encode("A plumb line shows what is upright.")))
	if err != nil {
		return 0, err
	}
	logits, err := scorer.Score(ctx, []beam.Row{{Parent: -1, Tokens: s.network.Prompt()}})
	sum := 0.0
	for _, x := range logits[:min(len(logits), 16)] {
		if size := math.Abs(float64(x)); size < math.MaxFloat32 {
			sum += size
		}
	}
	return sum, err
}

// fit estimates the system's alpha and fits its rectifier.
func (s *system) fit(ctx context.Context, sentences []sentence) error {
	var sources, prompts [][]int
	for _, sentence := range sentences[:min(len(sentences), estimateInputs)] {
		sources, prompts = append(sources, s.network.encode(sentence)), append(prompts, s.network.Prompt())
	}
	scorer, err := s.network.Scorer(sources...)
	if err != nil {
		return err
	}
	s.estimate, err = smoothing.EstimateAlpha(ctx, s.wrap(scorer), prompts, s.network.SearchOptions())
	if err != nil {
		return err
	}
	s.fitted, _, err = debias.Fit(ctx, s.wrap(scorer), prompts, s.network.SearchOptions())
	return err
}
