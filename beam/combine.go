package beam

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plumb/plumb/internal/compute/logits"
	"github.com/plumb/plumb/internal/compute/scratch"
	"github.com/plumb/plumb/internal/compute/vec"
)

// A Member is one of the models in an [Ensemble] or a [Fusion]. Every member is
// given the same rows, and must have the same vocabulary. One of weight 0 is never called.
type Member struct {
	Scorer Scorer
	Weight float64
}

// Ensemble returns a Scorer that averages the probabilities of its members, in
// proportion to their weights, and returns the logarithms. An average too small
// for a float32 counts as 0. Bad weights are reported on first use.
func Ensemble(members ...Member) Scorer { return newCombined(members, true) }

// Fusion returns a Scorer that sums the log-probabilities of its members, each
// times its weight. A token is possible only if every member allows it.
//
// With Options.Raw the sum is used as it is, which is shallow fusion. Without,
// it is normalised, and a weight may then be negative. Bad weights are reported on first use.
func Fusion(members ...Member) Scorer { return newCombined(members, false) }

type combined struct {
	members []Member
	average bool
	total   float64 // of the weights
	err     error

	row       logits.Row
	out, work []float32
}

func newCombined(members []Member, average bool) *combined {
	c := &combined{members: slices.Clone(members), average: average}
	lowest := -maxWeight
	if average {
		lowest = 0
	}
	for i, m := range members {
		if c.err = within(fmt.Sprintf("the weight of member %d", i), m.Weight, lowest, maxWeight); c.err != nil {
			return c
		}
		if m.Scorer == nil {
			c.err = fmt.Errorf("the Scorer of member %d is nil", i)
			return c
		}
		c.total += math.Abs(m.Weight)
	}
	if c.total == 0 {
		c.err = errors.New("no member has a weight other than 0")
	}
	return c
}

func (c *combined) Score(ctx context.Context, rows []Row) ([]float32, error) {
	if c.err != nil || len(rows) == 0 {
		return nil, c.err
	}
	first := -1
	for i, m := range c.members {
		if m.Weight == 0 {
			continue
		}
		reply, err := m.Scorer.Score(ctx, rows)
		if err != nil {
			return nil, fmt.Errorf("member %d: %w", i, err)
		}
		vocab, err := logits.Vocab(reply, len(rows), 0)
		if err != nil {
			return nil, fmt.Errorf("member %d: %w", i, err)
		}
		if first < 0 {
			first, c.out, c.work = i, scratch.Zeroed(c.out, len(reply)), scratch.Sized(c.work, vocab)
		} else if vocab != len(c.work) {
			return nil, fmt.Errorf("member %d has a vocabulary of %d tokens and member %d of %d, so they cannot be combined", first, len(c.work), i, vocab)
		}
		for row := range rows {
			if err := c.add(c.out[row*vocab:][:vocab], reply[row*vocab:][:vocab], m.Weight); err != nil {
				return nil, fmt.Errorf("member %d: row %d: %w", i, row, err)
			}
		}
	}
	if c.average {
		vec.LogProbs(c.out, c.out, 0)
	}
	return c.out, nil
}

// add brings one member's row into the result.
func (c *combined) add(dst, values []float32, weight float64) error {
	if err := c.row.Normalize(values, c.work); err != nil {
		return err
	}
	if c.average {
		if !c.row.Dead() {
			c.row.Probs(c.work)
			vec.Axpy(dst, float32(weight/c.total), c.work)
		}
		return nil
	}
	c.row.LogProbs(c.work)
	for i, logProb := range c.work {
		if logProb == logits.Impossible || dst[i] == logits.Impossible {
			dst[i] = logits.Impossible
		} else {
			dst[i] += float32(weight * float64(logProb))
		}
	}
	return nil
}
