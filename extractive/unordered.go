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
	if roleOf(p) == baseline {
		return Summary{}, errors.New("extractive: the lead is a document's first sentences, and this one's order is said to mean nothing")
	}
	order := canon.Order(len(doc.Sentences), func(i int) string { return doc.Sentences[i].Text })
	summary, err := summarize(ctx, p, Document{Sentences: canon.Gather(doc.Sentences, order), Unordered: true}, []int{0}, opts)
	if err != nil {
		return Summary{}, err
	}
	indices := canon.Gather(order, summary.Indices)
	slices.Sort(indices)
	return Summary{Indices: indices, Text: doc.Text(indices)}, nil
}
