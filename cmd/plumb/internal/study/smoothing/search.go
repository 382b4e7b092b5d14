package smoothing

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/internal/compute/vec"
)

const (
	// An output may have lengthFactor times its source's tokens and lengthSlack more.
	lengthFactor, lengthSlack = 2, 10
	// consensusSize is how many of a list's best outputs minimum Bayes risk compares, each with each.
	consensusSize = 32
	// Exact search scores exactWidth prefixes in a call, and gives up after exactCalls calls.
	exactWidth, exactCalls = 32, 400
)

// A searcher runs the searches of one sentence by one network.
type searcher struct {
	network  *network
	source   []int
	sentence sentence
	utility  *bleu.Scorer
	lists    map[setting][]beam.Hypothesis
}

func (n *network) searcher(s sentence, utility *bleu.Scorer) (*searcher, error) {
	source := n.encode(s)
	scorer, err := n.Scorer(source)
	if err != nil {
		return nil, err
	}
	n.cache.reset(scorer)
	return &searcher{n, source, s, utility, make(map[setting][]beam.Hypothesis)}, nil
}

func (s *searcher) run(ctx context.Context, how setting) (outcome, error) {
	switch how.method {
	case list:
		return s.calibrate(ctx, how)
	case consensus:
		return s.leastRisk(ctx, how)
	case exact:
		return s.likeliest(ctx, how)
	case confident:
		return s.confide(ctx, how)
	}
	result, err := beam.Search(ctx, s.scorer(how), s.network.Prompt(), s.options(how))
	if err != nil {
		return outcome{}, err
	}
	return s.outcomeOf(result.Hypotheses[0]), nil
}

func (s *searcher) scorer(how setting) beam.Scorer {
	if how.delta == auto {
		return how.system.fitted.Wrap(how.system.wrap(s.network.cache), s.options(how))
	}
	return debias.New(how.delta / float64(s.network.VocabSize())).Wrap(how.system.wrap(s.network.cache))
}

// options keep the checkpoint's forced and banned tokens, but nothing with which it counters short outputs.
func (s *searcher) options(how setting) beam.Options {
	opts := s.network.SearchOptions()
	opts.Width, opts.MaxLen = how.width, min(opts.MaxLen, lengthFactor*len(s.source)+lengthSlack)
	if how.method == checkpoint {
		opts.MinLen = min(opts.MinLen, opts.MaxLen)
		return opts
	}
	opts.MinLen = 0
	opts.LengthPenalty = 0
	opts.RepetitionPenalty = 0
	opts.ForceEOS = false
	opts.Stop = beam.StopSafe
	switch how.method {
	case list:
		opts.NBest = how.width
	case normalized:
		opts.LengthPenalty = how.strength
	case rewarded:
		opts.WordReward = how.strength
	case exact:
		opts.Width, opts.MaxCalls = exactWidth, exactCalls
	}
	return opts
}

func (s *searcher) text(h beam.Hypothesis) string { return tidy(s.network.Decode(h.Tokens)) }

// tidy puts text on one line, with single spaces.
func tidy(text string) string { return strings.Join(strings.Fields(text), " ") }

func (s *searcher) outcomeOf(h beam.Hypothesis) outcome {
	return outcome{Text: s.text(h), Unfinished: !h.Finished}
}

// best returns as many outputs as the beam is wide, searching only the first time.
func (s *searcher) best(ctx context.Context, how setting) ([]beam.Hypothesis, error) {
	how.remedy = remedy{method: list}
	if s.lists[how] == nil {
		result, err := beam.Search(ctx, s.scorer(how), s.network.Prompt(), s.options(how))
		if err != nil {
			return nil, err
		}
		s.lists[how] = result.Hypotheses
	}
	return s.lists[how], nil
}

// calibrate adds to the best output what Table 2 needs of the whole list.
func (s *searcher) calibrate(ctx context.Context, how setting) (outcome, error) {
	hyps, err := s.best(ctx, how)
	if err != nil {
		return outcome{}, err
	}
	o, reference := s.outcomeOf(hyps[0]), tidy(s.sentence.Reference)
	for _, h := range hyps {
		if h.Finished {
			o.Mass += math.Exp(h.LogProb)
			o.HasReference = o.HasReference || s.text(h) == reference
		}
	}
	return o, nil
}

func (s *searcher) leastRisk(ctx context.Context, how setting) (outcome, error) {
	hyps, err := s.best(ctx, how)
	if err != nil {
		return outcome{}, err
	}
	hyps = hyps[:min(len(hyps), consensusSize)]
	texts := make([]string, len(hyps))
	for i, h := range hyps {
		texts[i] = s.text(h)
	}
	chosen, _, err := beam.MinRisk(ctx, hyps, how.strength, func(candidate, reference int) float64 {
		return s.utility.Score(texts[candidate], texts[reference]).BLEU
	})
	return s.outcomeOf(hyps[chosen]), err
}

// likeliest settles whether the likeliest of all outputs is empty. Any text that
// beats the empty output proves that it is not, so exact search is needed only
// where the beam has found none.
func (s *searcher) likeliest(ctx context.Context, how setting) (outcome, error) {
	hyps, err := s.best(ctx, how)
	if err != nil {
		return outcome{}, err
	}
	scorer, opts := s.scorer(how), s.options(how)
	empty, err := endLogProb(ctx, scorer, slices.Concat(s.network.Prompt(), opts.Prefix), opts.EOS)
	if err != nil {
		return outcome{}, err
	}
	if text := s.text(hyps[0]); text != "" && hyps[0].LogProb > empty {
		return outcome{Text: text}, nil
	}
	result, err := beam.Exact(ctx, scorer, s.network.Prompt(), opts)
	if err != nil {
		return outcome{}, err
	}
	found := result.Hypotheses[0]
	text := s.text(found)
	settled := result.Reason == beam.Proven || text != "" && found.LogProb > empty
	return outcome{Text: text, Unfinished: !settled}, nil
}

// endLogProb returns the log-probability of the likeliest end token after tokens.
func endLogProb(ctx context.Context, scorer beam.Scorer, tokens, ends []int) (float64, error) {
	logits, err := scorer.Score(ctx, []beam.Row{{Parent: -1, Tokens: tokens}})
	if err != nil {
		return 0, err
	}
	logSum, best := vec.Softmax(make([]float32, len(logits)), logits), math.Inf(-1)
	for _, end := range ends {
		best = max(best, float64(logits[end]-logSum))
	}
	return best, nil
}
