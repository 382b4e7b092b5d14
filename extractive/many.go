package extractive

import (
	"context"
	"slices"
)

// A Pick is a sentence of one of several documents.
type Pick struct{ Document, Sentence int }

// A Digest is one summary of several documents.
type Digest struct {
	Picks []Pick // by document, then by sentence; never nil
	Text  string // a sentence a line
}

// SummarizeAll makes one summary of several documents on a subject, within the
// limits and by the rules of [Summarize]. FreeLength has no effect.
//
// The policy reads each document apart. From how prominent a word or a pair of
// words is in each, and in how many it occurs, comes the chance that a person's
// summary would use it, and the sentences are taken that add most of that for
// their length. [Lead], [Oracle] and [Query] read the documents as one text, and so
// does any policy if one of them is Unordered.
func SummarizeAll(ctx context.Context, p Policy, docs []Document, opts Options) (Digest, error) {
	joined, starts, sources := join(docs)
	if len(starts) > 1 && !joined.Unordered && roleOf(p) == summarizer {
		c := coverage{policy: p, starts: starts, sources: sources, overhead: 25}
		if opts.limitsLength() {
			c.overhead = 3
		}
		p = c
	}
	opts.FreeLength = false
	var summary Summary
	var err error
	if joined.Unordered {
		summary, err = summarizeUnordered(ctx, p, joined, opts)
	} else {
		summary, err = summarize(ctx, p, joined, starts, opts)
	}
	if err != nil {
		return Digest{}, err
	}
	digest := Digest{Picks: make([]Pick, len(summary.Indices)), Text: summary.Text}
	for k, i := range summary.Indices {
		at, _ := slices.BinarySearch(starts, i+1)
		digest.Picks[k] = Pick{sources[at-1], i - starts[at-1]}
	}
	return digest, nil
}

// join returns the sentences of all the documents, and for each that has any, where it starts and its index.
func join(docs []Document) (joined Document, starts, sources []int) {
	for i, doc := range docs {
		if len(doc.Sentences) > 0 {
			starts, sources = append(starts, len(joined.Sentences)), append(sources, i)
			joined.Sentences = append(joined.Sentences, doc.Sentences...)
			joined.Unordered = joined.Unordered || doc.Unordered
		}
	}
	return joined, starts, sources
}
