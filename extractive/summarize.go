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
	// characters in scripts without spaces. A sentence that does not fit is passed over.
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
}

const defaultSentences = 3

func (o Options) validate() error {
	if o.Sentences < 0 || o.Words < 0 || o.Chars < 0 {
		return fmt.Errorf("extractive: limits of %d sentences, %d words and %d characters: none may be negative", o.Sentences, o.Words, o.Chars)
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
	Text    string // a sentence a line
}

// Summarize takes sentences in order of falling affinity, the earlier of two
// equals first, until a limit is reached. If p is a [Selector], the set that it
// selects goes before all others. An empty document gives an empty summary.
//
// So that the summary reads well, Summarize passes over
//   - a scrap, such as "Photo", "Read more:" or a caption, unless the document has nothing else;
//   - a sentence that says again what one already taken says;
//   - as the opening, a sentence that leans on the one before it ("But a new report", "She said");
//   - in an interview, a question without its answer;
//   - under Words or Chars, a sentence whose only merit is that it fits.
//
// Of a [Ranker]'s best sets it prefers one in which no later sentence is half of a
// quotation, or points straight back at one left out ("That was when").
//
// The yardsticks are spared all but the rule against a sentence word for word the
// same as another: the [Oracle] always, and [Lead] under a limit on sentences alone.
func Summarize(ctx context.Context, p Policy, doc Document, opts Options) (Summary, error) {
	if doc.Unordered {
		return summarizeUnordered(ctx, p, doc, opts)
	}
	return summarize(ctx, p, doc, []int{0}, opts)
}

// summarize takes doc to be several documents, which begin at the given sentences.
func summarize(ctx context.Context, p Policy, doc Document, starts []int, opts Options) (Summary, error) {
	if err := cmp.Or(opts.validate(), ctx.Err()); err != nil {
		return Summary{}, err
	}
	if len(doc.Sentences) == 0 {
		return Summary{Indices: []int{}}, nil
	}
	selector, selects := p.(Selector)
	e := newEditor(ctx, doc, starts, opts.withDefaults(selects), roleOf(p))

	var preferred []int
	if selects {
		var (
			d   *draft
			err error
		)
		if preferred, d, err = e.preferredSet(selector); err != nil {
			return Summary{}, err
		}
		if e.opts.FreeLength {
			e.opts.Sentences = max(len(preferred), 1)
		}
		if d != nil && d.full() {
			return d.summary()
		}
	}

	affinities, err := checkedAffinities(ctx, p, doc)
	if err != nil {
		return Summary{}, err
	}
	order := make([]int, len(affinities), len(affinities)+len(preferred))
	for i := range order {
		order[i] = i
	}
	sortByAffinity(order, affinities)
	if e.role == answerer {
		order = slices.DeleteFunc(order, func(i int) bool { return affinities[i] == 0 })
	}
	preferred = slices.Clone(preferred)
	sortByAffinity(preferred, affinities)
	return e.compose(preferred, order).summary()
}

// preferredSet returns the first of the selector's sets that is sound, with its draft, or else its very first.
func (e *editor) preferredSet(s Selector) ([]int, *draft, error) {
	n := e.opts.Sentences
	sets, err := e.setsWithin(s)
	if err != nil || len(sets) == 0 {
		return nil, nil, err
	}
	best := sets[0]
	if _, ranks := s.(Ranker); ranks && !e.bare && n > 0 && !e.fits(best) {
		// The same number of shorter sentences would be padding, so fewer are tried too.
		if sets, err = checkedSets(e.ctx, s, e.doc, 0); err != nil {
			return nil, nil, err
		}
	}
	// Several short details can score above the one sentence that says what happened,
	// which is as a rule the earliest of the best set. A reader needs that one.
	main := slices.IndexFunc(best, func(i int) bool { return e.opts.limitsLength() && e.fits([]int{i}) && !e.isScrap(i) && !e.leans(i) })
	isPadding := func(i int) bool { return e.isSlight(i) && !slices.Contains(best, i) }
	// A loose end is a small fault, and is given up only for a set that is nearly as good.
	const runnersUp = 10
	var (
		first      []int
		firstDraft *draft
	)
	for at := 0; at < len(sets); at++ {
		set := sets[at]
		if !e.fits(set) || main >= 0 && !slices.Contains(set, best[main]) || slices.ContainsFunc(set, isPadding) {
			continue
		}
		loose := !e.bare && e.hasLooseEnd(set)
		if loose && firstDraft != nil {
			continue
		}
		switch d, sound := e.try(set); {
		case e.bare || sound && !loose:
			return set, d, e.err
		case sound:
			first, firstDraft, sets = set, d, sets[:min(len(sets), at+1+runnersUp)]
		}
	}
	if firstDraft == nil {
		first = best
		firstDraft, _ = e.try(best)
	}
	return first, firstDraft, e.err
}

// setsWithin returns the sets that s prefers within the limit on sentences.
func (e *editor) setsWithin(s Selector) ([][]int, error) {
	if n := e.opts.Sentences; e.opts.FreeLength && n > 0 {
		if sets, err := checkedSets(e.ctx, s, e.doc, 0); err != nil || len(sets) == 0 || len(sets[0]) <= n {
			return sets, err
		}
	}
	return checkedSets(e.ctx, s, e.doc, e.opts.Sentences)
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
				return nil, fmt.Errorf("extractive: the policy selected sentence %d of a document of %d", i, len(doc.Sentences))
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
		return nil, fmt.Errorf("extractive: the policy gave %d affinities for %d sentences", len(affinities), len(doc.Sentences))
	}
	for i, a := range affinities {
		if !(max(a, -a) <= 1+rounding) {
			return nil, fmt.Errorf("extractive: the policy gave sentence %d an affinity of %v, outside [-1, 1]; Rescale brings any finite scores within", i, a)
		}
	}
	return affinities, nil
}

// sortByAffinity puts the best first.
func sortByAffinity(indices []int, affinities []float32) {
	slices.SortFunc(indices, func(i, j int) int { return cmp.Or(cmp.Compare(affinities[j], affinities[i]), cmp.Compare(i, j)) })
}
