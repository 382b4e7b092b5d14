package extractive

import (
	"context"
	"errors"
	"slices"

	"github.com/plumb/plumb/internal/text/canon"
)

// summarizeUnordered hands the policy and the rules the sentences in an order that
// comes from their wording, so that not even a tie goes by the order they came in.
func summarizeUnordered(ctx context.Context, p Policy, doc Document, opts Options) (Summary, error) {
	if roleOf(p) == Baseline {
		return Summary{}, errors.New("extractive: the lead is a document's first sentences, " +
			"and this one's order is said to mean nothing")
	}
	order := canon.Order(len(doc.Sentences), func(i int) string { return doc.Sentences[i].Text })
	opts.Opening = false
	sorted, err := summarize(ctx, p, Document{canon.Gather(doc.Sentences, order), true}, []int{0}, opts)
	if err != nil {
		return Summary{}, err
	}

	summary := Summary{Indices: append([]int{}, canon.Gather(order, sorted.Indices)...)}
	slices.Sort(summary.Indices)
	if sorted.Cuts != nil {
		summary.Cuts = map[int]Cut{}
	}
	for i, cut := range sorted.Cuts {
		summary.Cuts[order[i]] = cut
	}
	summary.Affinities = slices.Clone(sorted.Affinities)
	for i, affinity := range sorted.Affinities {
		summary.Affinities[order[i]] = affinity
	}
	summary.Text = doc.textWith(summary.Indices, summary.Cuts)
	return summary, nil
}
