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
//
// To a member with partial rows the unlisted tokens are impossible. Whole rows
// could combine to something else, so Result.Unscored counts such rows.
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
	called  []int // the members whose weight is not 0
	average bool
	total   float64 // of the weights
	err     error

	calls     []logits.Call // by member
	tails     []logits.Tail // by row; for a Fusion, Mass is the log of the listed share until the end
	row       logits.Row
	out, work []float32
}

func newCombined(members []Member, average bool) *combined {
	c := &combined{members: slices.Clone(members), average: average, calls: make([]logits.Call, len(members))}
	lowest := -maxWeight
	if average {
		lowest = 0
	}
	for i, m := range members {
		c.err = within(fmt.Sprintf("the weight of member %d", i), m.Weight, lowest, maxWeight)
		if c.err != nil {
			return c
		}
		if m.Scorer == nil {
			c.err = fmt.Errorf("the Scorer of member %d is nil", i)
			return c
		}
		if m.Weight != 0 {
			c.called = append(c.called, i)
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
	c.tails = scratch.Zeroed(c.tails, len(rows))
	partial := false
	for _, i := range c.called {
		if err := c.addMember(ctx, i, rows); err != nil {
			return nil, err
		}
		partial = partial || c.calls[i].Partial()
	}
	if c.average {
		vec.LogProbs(c.out, c.out, 0)
	}
	if partial {
		c.declare(ctx, rows)
	}
	return c.out, nil
}

// addMember has member i score the rows, and brings its reply into the result.
func (c *combined) addMember(ctx context.Context, i int, rows []Row) error {
	m := c.members[i]
	reply, err := m.Scorer.Score(c.calls[i].Open(ctx), rows)
	if err != nil {
		return fmt.Errorf("member %d: %w", i, err)
	}
	vocab, err := logits.Vocab(reply, len(rows), 0)
	if err != nil {
		return fmt.Errorf("member %d: %w", i, err)
	}
	if first := c.called[0]; i == first {
		c.out = scratch.Zeroed(c.out, len(reply))
		c.work = scratch.Sized(c.work, vocab)
	} else if vocab != len(c.work) {
		return fmt.Errorf("member %d has a vocabulary of %d tokens and member %d of %d, so they cannot be combined",
			first, len(c.work), i, vocab)
	}
	for row := range rows {
		values := reply[row*vocab:][:vocab]
		if err := c.row.Normalize(values, c.work); err != nil {
			return fmt.Errorf("member %d: row %d: %w", i, row, err)
		}
		c.row.Include(c.calls[i].Tail(row, len(rows), values))
		c.add(c.out[row*vocab:][:vocab], m.Weight)
		c.addTail(&c.tails[row], m.Weight)
	}
	return nil
}

// addTail brings what a member's row leaves out into the result's.
func (c *combined) addTail(dst *logits.Tail, weight float64) {
	tail, share := c.row.Tail(), math.Abs(weight)/c.total
	dst.Count = max(dst.Count, tail.Count)
	if c.average {
		dst.Mass += share * tail.Mass
	} else {
		dst.Mass += share * math.Log1p(-min(tail.Mass, 1-1e-15))
	}
	dst.Top += share * tail.Top
}

// declare tells the caller that the rows are partial. Unless they are one member's
// as they came, a token that only some members list has no true score, and a Fusion
// can only suppose that the listed tokens have the share that they have in its members.
func (c *combined) declare(ctx context.Context, rows []Row) {
	asTheyCame := len(c.called) == 1 && (c.average || c.members[c.called[0]].Weight == 1)
	vocab := len(c.work)
	for i := range c.tails {
		tail := &c.tails[i]
		if !asTheyCame && tail.Mass != 0 {
			logits.SearchOf[Row](ctx).Unscored(rows[i])
		}
		if !c.average {
			copy(c.work, c.out[i*vocab:])
			tail.Mass = math.Exp(min(logits.LogSum(c.work), 100)) * math.Expm1(-tail.Mass)
		}
	}
	logits.Caller(ctx).Declare(c.tails)
}

// add brings the member's row in c.row into the result.
func (c *combined) add(dst []float32, weight float64) {
	if c.average {
		if !c.row.Dead() {
			c.row.Probs(c.work)
			vec.Axpy(dst, float32(weight/c.total), c.work)
		}
		return
	}
	c.row.LogProbs(c.work)
	for i, logProb := range c.work {
		if logProb == logits.Impossible || dst[i] == logits.Impossible {
			dst[i] = logits.Impossible
		} else {
			dst[i] += float32(weight * float64(logProb))
		}
	}
}
