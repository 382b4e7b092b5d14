package smoothing

import (
	"cmp"
	"context"
	"hash/fnv"
	"math"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
)

// A lane is one trial of a source. All run as one batch, so that a step reads
// the network's weights once and scores each prefix once.
type lane struct {
	opts    beam.Options
	scorer  beam.Scorer // of the lane's part of a reply
	part    []float32
	guesses []guess
}

func (n *network) decodeTogether(ctx context.Context, s sentence, trials []trial) ([]outcome, error) {
	if len(trials) == 0 {
		return nil, nil
	}
	scorer, err := n.Scorer(n.encode(s))
	if err != nil {
		return nil, err
	}
	lanes := make([]*lane, len(trials))
	for i, t := range trials {
		lanes[i], err = n.newLane(s, t)
		if err != nil {
			return nil, err
		}
	}
	shared := &rowCache{inner: scorer, vocab: n.VocabSize()} // keeps nothing, as no prefix comes in two steps
	results, err := beam.SearchBatch(ctx, dispatch(shared, lanes), slices.Repeat([][]int{n.Prompt()}, len(lanes)),
		beam.Options{PerInput: func(input int, opts *beam.Options) { *opts = lanes[input].opts }})
	if err != nil {
		return nil, err
	}
	outcomes := make([]outcome, len(trials))
	for i, result := range results {
		for _, h := range result.Hypotheses {
			outcomes[i].Texts = append(outcomes[i].Texts, tidy(n.Decode(h.Tokens)))
		}
		if lanes[i].guesses != nil {
			outcomes[i] = outcome{Guesses: lanes[i].guesses}
		}
	}
	return outcomes, nil
}

// dispatch scores all rows at once, and passes each lane's through its own Scorer.
func dispatch(shared beam.Scorer, lanes []*lane) beam.Scorer {
	var out []float32
	return beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
		reply, err := shared.Score(ctx, rows)
		if err != nil {
			return nil, err
		}
		vocab := len(reply) / len(rows)
		out = out[:0]
		for from, to := 0, 0; from < len(rows); from = to {
			for to < len(rows) && rows[to].Input == rows[from].Input {
				to++
			}
			l := lanes[rows[from].Input]
			l.part = reply[from*vocab : to*vocab]
			own, err := l.scorer.Score(ctx, rows[from:to])
			if err != nil {
				return nil, err
			}
			out = append(out, own...)
		}
		return out, nil
	})
}

func (n *network) newLane(s sentence, t trial) (*lane, error) {
	var rectifier debias.Setting
	if err := rectifier.UnmarshalText([]byte(cmp.Or(t.rectifier, "0"))); err != nil {
		return nil, err
	}
	l := &lane{opts: n.SearchOptions()}
	if t.method != searchOwn {
		l.opts.MinLen = 0
	}
	if t.draws > 0 {
		l.opts.NBest, l.opts.Sampling = t.draws, t.sampling(s)
	}
	ownPart := beam.ScorerFunc(func(context.Context, []beam.Row) ([]float32, error) { return l.part, nil })
	l.scorer = rectifier.Wrap(ownPart, l.opts)
	if t.method == followPlain || t.method == followFit {
		l.follow(n.EncodeTarget(tidy(s.Reference)))
	}
	return l, nil
}

// sampling gives each source a seed of its own, the same in every trial.
func (t trial) sampling(s sentence) *beam.Sampling {
	hash := fnv.New64a()
	hash.Write([]byte(s.key))
	sampling := &beam.Sampling{Seed: hash.Sum64()}
	switch t.method {
	case drawTopK:
		sampling.TopK = int(t.strength)
	case drawTopP:
		sampling.TopP = t.strength
	case drawMinP:
		sampling.MinP = t.strength
	case drawCooled:
		sampling.Temperature = t.strength
	}
	return sampling
}

// follow makes the lane take the tokens of a reference, and note before each what the model would have guessed.
func (l *lane) follow(reference []int) {
	reference = reference[:min(len(reference), l.opts.MaxLen)]
	forced := len(l.opts.Prefix)
	l.opts, l.guesses = beam.Options{Width: 1, Prefix: reference, MaxLen: len(reference)}, []guess{}
	rectified := l.scorer
	// A row of the search would show the rectifier the forced token, which it would then keep.
	blind := beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
		return rectified.Score(ctx, []beam.Row{{Parent: -1, Tokens: rows[0].Tokens}})
	})
	l.scorer = beam.Adjust(blind, func(r beam.Row, logProbs []float32) error {
		if at := len(r.Output()); at >= forced {
			best := slices.Max(logProbs)
			l.guesses = append(l.guesses, guess{float32(math.Exp(float64(best))), logProbs[reference[at]] == best})
		}
		return nil
	})
}
