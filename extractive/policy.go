package extractive

import (
	"context"
	"slices"
)

// A Policy says how well each sentence of a document would serve in its summary.
//
// [Evaluate] and [Audit] call a Policy from several goroutines unless told to use one.
// The policies of this module allow that.
type Policy interface {
	// Affinities returns one value a sentence, in [0, 1]. The caller owns the slice.
	// [Summarize] goes by their order alone, and takes cosines too, down to -1.
	Affinities(ctx context.Context, doc Document) ([]float32, error)
}

// PolicyFunc makes a Policy of a function.
type PolicyFunc func(ctx context.Context, doc Document) ([]float32, error)

// Affinities calls f.
func (f PolicyFunc) Affinities(ctx context.Context, doc Document) ([]float32, error) {
	return f(ctx, doc)
}

// Rescale turns finite scores of any range into affinities, in place, and returns
// them. The lowest becomes 0 and the highest 1; if all are equal, they become 1.
func Rescale(scores []float32) []float32 {
	if len(scores) == 0 {
		return scores
	}
	low, high := float64(slices.Min(scores)), float64(slices.Max(scores))
	for i, score := range scores {
		scores[i] = 1
		if low != high {
			scores[i] = float32((float64(score) - low) / (high - low))
		}
	}
	return scores
}

// A Role is what a policy is for, which decides the rules by which [Summarize] picks.
// A Policy states one with a method "Role() Role", and without it is a Summarizer.
// A policy that wraps another passes the method on.
type Role uint8

// The roles.
const (
	Summarizer Role = iota
	Baseline        // under a limit on sentences alone, it is spared the rules for reading well
	Ceiling         // it is always spared them
	Answerer        // an affinity of 0 is no answer, and a sentence that is too long is cut
)

func roleOf(p Policy) Role {
	if stated, ok := p.(interface{ Role() Role }); ok {
		return stated.Role()
	}
	return Summarizer
}

// A Selector is a Policy that judges sentences together, so that its best set
// need not be the sentences of highest affinity.
type Selector interface {
	Policy
	// Select returns the indices of at most n sentences, in ascending order.
	// With n of 0, the Selector chooses how many.
	Select(ctx context.Context, doc Document, n int) ([]int, error)
}

// A Ranker is a Selector that can name its runners-up. [Summarize] takes the
// first of them that fits the limits and reads well. Of a mere Selector it can
// only mend the one set, a sentence at a time.
type Ranker interface {
	Selector
	// Rank returns the sets that Select chooses among for n, best first, each in
	// ascending order. The first is Select's own. The caller changes none of them.
	Rank(ctx context.Context, doc Document, n int) ([][]int, error)
}

// A Packer is a Policy that knows what a sentence adds to others. [Summarize] has it fill a limit on length.
type Packer interface {
	Policy
	// Pack adds sentences of doc to the draft, for as long as they are worth their words.
	Pack(ctx context.Context, doc Document, draft *Draft) error
}

// A Reader is a Policy whose work on a document serves several questions about it.
type Reader interface {
	Policy
	// Read calls use with a Policy for doc alone, which may be a [Ranker] and a [Packer].
	// That is valid until use returns.
	Read(ctx context.Context, doc Document, use func(Policy) error) error
}
