package extractive

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// Options limit a summary. The zero value asks for three sentences. Each limit
// is a ceiling: a summary stops short of it rather than take padding.
type Options struct {
	// Sentences is the most sentences to take. 0 means 3, or no limit if Words, Chars or FreeLength is set.
	Sentences int
	// Words, if positive, is the most words to take: fields between spaces, or
	// characters in scripts without spaces.
	Words int
	// Chars, if positive, is the most Unicode code points in the summary's Text, line breaks included.
	Chars int
	// FreeLength lets a [Selector] decide how many sentences to take, within the
	// limits above. It has no effect on other policies.
	FreeLength bool
	// BlockTrigrams passes over a sentence that shares three words in a row with one already taken.
	BlockTrigrams bool
	// AllowRepeats lets a sentence be taken though it repeats one already taken.
	// Without Words or Chars, picks then go by the policy alone, as in published results.
	AllowRepeats bool
	// Embedder, if set, also finds the repeats that are in other words or another language.
	Embedder Embedder
	// Opening has the summary open on the document's first whole sentence. In a README
	// that one says what the thing is. It has no effect on a [Query] or an unordered document.
	Opening bool
	// Affinities asks for the summary's Affinities.
	Affinities bool
}

const defaultSentences = 3

func (o Options) validate() error {
	if o.Sentences < 0 || o.Words < 0 || o.Chars < 0 {
		return fmt.Errorf("extractive: limits of %d sentences, %d words and %d characters: none may be negative",
			o.Sentences, o.Words, o.Chars)
	}
	return nil
}

func (o Options) limitsLength() bool { return o.Words > 0 || o.Chars > 0 }

// withDefaults settles what the zero limits mean for a policy that selects, or does not.
func (o Options) withDefaults(selects bool) Options {
	o.FreeLength = o.FreeLength && selects
	if o.Sentences == 0 && !o.limitsLength() && !o.FreeLength {
		o.Sentences = defaultSentences
	}
	return o
}

// A Summary is the sentences chosen from a document.
type Summary struct {
	Indices []int  // ascending, from 0; never nil
	Text    string // a sentence a line; a piece of code keeps its own line breaks
	// Cuts has, by index, the part that was taken of a sentence that answers a [Query] and is too long.
	// In Text, "…" stands for what is left out.
	Cuts map[int]Cut
	// Affinities has a value for each sentence of the document, if the options ask for them.
	Affinities []float32
}

// A Cut is a part of a sentence, Text[Start:End].
type Cut struct{ Start, End int }

// Summarize picks sentences of doc within the limits. An empty document gives an empty summary.
//
// Of a [Selector] it takes the best set that fits and reads well, and a [Packer] adds to that
// under a limit on length. Of any other policy it takes sentences in order of falling affinity,
// the earlier of two equals first. So that the summary reads well, it passes over
//   - a scrap, such as a heading, a credit or "Yeah.", unless the document has nothing else;
//   - a sentence that says again what one already taken says;
//   - as the opening, a sentence that leans on the one before it ("But a new report", "She said");
//   - a sentence whose only merit is that it fits.
//
// The yardsticks are spared all but the rule against a sentence word for word the same as another: see [Role].
func Summarize(ctx context.Context, p Policy, doc Document, opts Options) (Summary, error) {
	return SummarizeAll(ctx, p, []Document{doc}, opts)
}

// SummarizeAll makes one summary of several documents on a subject, within the limits and by the
// rules of [Summarize]. Its indices count the sentences of all the documents, in order.
//
// The policy reads each document apart. From how prominent a word or a pair of words is in each,
// and in how many it occurs, comes the chance that a person's summary would use it, and the
// sentences are taken that add most of that for their length. FreeLength then has no effect.
// [Lead], [Oracle] and [Query] read the documents as one text, and so does any policy if one of them is Unordered.
func SummarizeAll(ctx context.Context, p Policy, docs []Document, opts Options) (Summary, error) {
	if err := cmp.Or(opts.validate(), ctx.Err()); err != nil {
		return Summary{}, err
	}
	doc, starts, sources := join(docs)
	switch {
	case doc.Unordered:
		return summarizeUnordered(ctx, p, doc, opts)
	case len(starts) > 1 && roleOf(p) == Summarizer:
		p = newCoverage(p, starts, sources, opts)
	}
	return summarize(ctx, p, doc, starts, opts)
}

// join returns the sentences of all the documents, and for each that has any, where it starts and its index.
func join(docs []Document) (joined Document, starts, sources []int) {
	for i, doc := range docs {
		joined.Unordered = joined.Unordered || doc.Unordered
		if len(doc.Sentences) == 0 {
			continue
		}
		starts = append(starts, len(joined.Sentences))
		sources = append(sources, i)
		if len(joined.Sentences) == 0 {
			joined.Sentences = slices.Clip(doc.Sentences) // so that the next one's go into a copy
		} else {
			joined.Sentences = append(joined.Sentences, doc.Sentences...)
		}
	}
	return joined, starts, sources
}

// summarize takes doc to be several documents, which begin at the given sentences.
func summarize(ctx context.Context, p Policy, doc Document, starts []int, opts Options) (Summary, error) {
	summary := Summary{Indices: []int{}}
	if len(doc.Sentences) == 0 {
		return summary, nil
	}
	role := roleOf(p)
	err := read(ctx, p, doc, func(p Policy) (err error) {
		summary, err = newEditor(ctx, p, role, doc, starts, opts).summary()
		return err
	})
	if err != nil {
		return Summary{}, err
	}
	return summary, nil
}

// read calls use with what a [Reader] makes of doc, or with any other policy as it is.
func read(ctx context.Context, p Policy, doc Document, use func(Policy) error) error {
	if reader, ok := p.(Reader); ok {
		return reader.Read(ctx, doc, use)
	}
	return use(p)
}

// checkedSets returns the set that s selects, and its runners-up if it has any.
func checkedSets(ctx context.Context, s Selector, doc Document, n int) (sets [][]int, err error) {
	if ranker, ok := s.(Ranker); ok {
		sets, err = ranker.Rank(ctx, doc, n)
	} else {
		sets = make([][]int, 1)
		sets[0], err = s.Select(ctx, doc, n)
	}
	if err != nil {
		return nil, err
	}
	for _, set := range sets {
		for _, i := range set {
			if i < 0 || i >= len(doc.Sentences) {
				return nil, fmt.Errorf("extractive: the policy selected sentence %d of a document of %d", i,
					len(doc.Sentences))
			}
		}
	}
	return sets, nil
}

func checkedAffinities(ctx context.Context, p Policy, doc Document) ([]float32, error) {
	const rounding = 1e-3 // by which a cosine in half precision may pass 1
	affinities, err := p.Affinities(ctx, doc)
	if err != nil {
		return nil, err
	}
	if len(affinities) != len(doc.Sentences) {
		return nil, fmt.Errorf("extractive: the policy gave %d affinities for %d sentences", len(affinities),
			len(doc.Sentences))
	}
	for i, a := range affinities {
		if !(max(a, -a) <= 1+rounding) {
			return nil, fmt.Errorf("extractive: the policy gave sentence %d an affinity of %v, outside [-1, 1]; "+
				"Rescale brings any finite scores within", i, a)
		}
	}
	return affinities, nil
}

// sortByAffinity puts the best first.
func sortByAffinity(indices []int, affinities []float32) {
	slices.SortFunc(indices, func(i, j int) int { return cmp.Or(cmp.Compare(affinities[j], affinities[i]), i-j) })
}
