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
		if scores[i] = 1; low != high {
			scores[i] = float32((float64(score) - low) / (high - low))
		}
	}
	return scores
}

// A role is a use of a policy to which some of Summarize's rules do not apply.
type role uint8

const (
	summarizer role = iota
	baseline        // Lead
	ceiling         // Oracle
	answerer        // Query, for which an affinity of 0 is no answer
)

func roleOf(p Policy) role {
	switch p.(type) {
	case Lead, *Lead:
		return baseline
	case Oracle, *Oracle:
		return ceiling
	case Query, *Query:
		return answerer
	}
	return summarizer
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
