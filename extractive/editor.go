package extractive

import (
	"cmp"
	"context"
	"slices"
)

// An editor makes the summary of one document: a policy proposes sentences, and a [Draft] takes those that it may.
type editor struct {
	*prose
	ctx    context.Context
	policy Policy
	role   Role
	opts   Options
	starts []int // where each document begins, if several were joined
	rules  rules

	// These are worked out when first needed.
	affinities []float32
	sizes      []size // by sentence; zero until measured
	repeats    *repeatFinder

	err error // the first from the policy or the Embedder
}

// rules say what a draft refuses, beyond the limits.
type rules struct{ scraps, leaning, repeats bool }

func newEditor(ctx context.Context, p Policy, role Role, doc Document, starts []int, opts Options) *editor {
	_, selects := p.(Selector)
	e := &editor{
		prose: newProse(doc), ctx: ctx, policy: p, role: role, opts: opts.withDefaults(selects), starts: starts,
		sizes: make([]size, len(doc.Sentences)),
	}
	asPublished := !opts.limitsLength() && (role == Baseline || opts.AllowRepeats)
	if role != Ceiling && !asPublished {
		e.rules = rules{scraps: true, leaning: true, repeats: !opts.AllowRepeats}
	}
	return e
}

func (e *editor) summary() (Summary, error) {
	var d *Draft
	if e.role == Answerer {
		d = e.answer()
	} else {
		d = e.pick()
	}
	summary := Summary{Indices: append([]int{}, d.taken...), Cuts: d.cuts}
	slices.Sort(summary.Indices)
	summary.Text = e.doc.textWith(summary.Indices, summary.Cuts)
	if e.opts.Affinities && e.err == nil {
		e.byAffinity(nil)
		summary.Affinities = e.affinities
	}
	return summary, e.err
}

// mustStop reports whether the work has failed or the context is done, and keeps the cause in e.err.
func (e *editor) mustStop() bool {
	e.err = cmp.Or(e.err, e.ctx.Err())
	return e.err != nil
}

// pick starts from a selector's best set, and adds what the policy prefers while there is room.
func (e *editor) pick() *Draft {
	// Up to this limit two or three sentences fill a summary, and a Ranker has weighed all such sets.
	// Above it, a Packer does better to begin from one sentence.
	const fewWords = 50
	packer, packs := e.policy.(Packer)
	packs = packs && e.opts.limitsLength()
	d := e.newDraft()
	selector, selects := e.policy.(Selector)
	switch {
	case packs && e.role == Ceiling: // its own search finds the whole set
		e.err = packer.Pack(e.ctx, e.doc, d)
		return d
	case packs && selects && !e.opts.FreeLength && d.Words() > fewWords:
		d.takeInOrder(e.required(e.setsOf(selector)))
	case selects:
		d = e.bestSet(selector)
	case e.opts.Opening:
		d.takeInOrder(e.opening())
	}

	switch {
	case d.isFull() || e.err != nil:
	case packs:
		if err := packer.Pack(e.ctx, e.doc, d); err != nil {
			e.err = err
		}
	default:
		d.takeInOrder(e.byAffinity(upTo(len(e.doc.Sentences))))
	}
	if len(d.taken) == 0 && e.rules.scraps {
		// An opening that leans is better than none, and so are scraps if there is nothing else.
		e.rules.leaning = false
		e.rules.scraps = e.hasProse()
		d.takeInOrder(e.byAffinity(upTo(len(e.doc.Sentences))))
	}
	return d
}

// byAffinity sorts indices in place, best first. It returns none if the work must stop.
func (e *editor) byAffinity(indices []int) []int {
	if e.affinities == nil && e.err == nil {
		e.affinities, e.err = checkedAffinities(e.ctx, e.policy, e.doc)
	}
	if e.mustStop() {
		return nil
	}
	sortByAffinity(indices, e.affinities)
	return indices
}

// bestSet drafts the selector's best set that fits and reads well, or else what it can of the very best.
func (e *editor) bestSet(s Selector) *Draft {
	sets := e.setsOf(s)
	var best []int
	if len(sets) > 0 {
		best = sets[0]
	}
	required := e.required(sets)
	sets = slices.DeleteFunc(slices.Clone(sets), func(set []int) bool {
		return !e.fits(set) || len(required) > 0 && !slices.Contains(set, required[0])
	})

	d := e.firstWhole(sets)
	length := len(best)
	if d != nil {
		length = len(d.taken)
	} else {
		d = e.newDraft()
		d.takeInOrder(append(required, e.byAffinity(slices.Clone(best))...))
	}
	if e.opts.FreeLength && (e.opts.Sentences == 0 || length < e.opts.Sentences) {
		e.opts.Sentences = max(length, 1)
	}
	return d
}

// setsOf returns the selector's sets, best first. They are of any size if the limits leave that open.
func (e *editor) setsOf(s Selector) [][]int {
	n := e.opts.Sentences
	if n > 0 && (e.opts.FreeLength || e.opts.limitsLength()) {
		sets, err := checkedSets(e.ctx, s, e.doc, 0)
		if err != nil || slices.ContainsFunc(sets, e.fits) {
			e.err = err
			return sets
		}
	}
	sets, err := checkedSets(e.ctx, s, e.doc, n)
	e.err = err
	return sets
}

// required returns the sentence that the summary must hold, if there is one.
//
// Under a limit on length, several short details can score above the one sentence that says
// what happened, which is as a rule the earliest of the best set. A reader needs that one.
func (e *editor) required(sets [][]int) []int {
	if e.opts.Opening {
		return e.opening()
	}
	if !e.opts.limitsLength() || len(sets) == 0 {
		return nil
	}
	for _, i := range sets[0] {
		if e.mayOpen(i) {
			return []int{i}
		}
	}
	return nil
}

// opening returns the first sentence that may open a summary, if it is among the document's first few.
func (e *editor) opening() []int {
	const shortest = 5 // words
	for i := range min(leadSize, len(e.doc.Sentences)) {
		if e.size(i).words >= shortest && e.mayOpen(i) {
			return []int{i}
		}
	}
	return nil
}

func (e *editor) mayOpen(i int) bool { return e.fits([]int{i}) && !e.isScrap(i) && !e.leans(i) }

// firstWhole drafts the first of the sets that a draft takes whole, or returns nil. A set that
// does not read well gives way to one that does, if that is nearly as good.
func (e *editor) firstWhole(sets [][]int) *Draft {
	const runnersUp = 10
	for at, set := range sets {
		d := e.draftOf(set)
		if d == nil {
			continue
		}
		if !e.rules.leaning || e.readsWell(set) {
			return d
		}
		for _, other := range sets[at+1 : min(len(sets), at+1+runnersUp)] {
			if !e.readsWell(other) {
				continue
			}
			if better := e.draftOf(other); better != nil {
				return better
			}
		}
		return d
	}
	return nil
}

// draftOf returns the draft of an ascending set, or nil if it refuses a sentence.
func (e *editor) draftOf(set []int) *Draft {
	d := e.newDraft()
	for _, i := range set {
		if !d.Take(i) {
			return nil
		}
	}
	return d
}

func (e *editor) readsWell(set []int) bool { return !e.hasLooseEnd(set) && !e.isThin(set) }

// isThin reports whether a set has too few words of substance to say who did what, as "Please see below." has.
func (e *editor) isThin(set []int) bool {
	const fewest = 3
	count := 0
	for _, i := range set {
		for range e.language().Content(e.doc.Sentences[i].speech()) {
			count++
			if count == fewest {
				return false
			}
		}
	}
	return true
}

// hasLooseEnd reports whether a sentence of an ascending set is tied to a neighbour
// that the set lacks: it points straight back at it, or shares a quotation with it.
func (e *editor) hasLooseEnd(set []int) bool {
	quoting := false
	for k, i := range set {
		if k > 0 && set[k-1] != i-1 && e.pointsBack(i) {
			return true
		}
		if isHalfQuoted(e.doc.Sentences[i].Text) {
			quoting = !quoting
		}
		if quoting && (e.doc.Unordered || !slices.Contains(set, i+1)) {
			return true
		}
	}
	return false
}

// pointsBack reports whether sentence i needs the very one before it. In speech, most sentences begin as if they did.
func (e *editor) pointsBack(i int) bool {
	s := e.doc.Sentences[i]
	return s.In().Speaker == "" && leaningOf(s.Text) == onPrevious && e.leans(i)
}

// leans reports whether sentence i needs one before it in its own document.
func (e *editor) leans(i int) bool {
	text := e.doc.Sentences[i].speech()
	if e.doc.Unordered || !hasStop(text) || leaningOf(text) == standsAlone {
		return false
	}
	for j, start := i-1, e.startOf(i); j >= start; j-- {
		if !e.isScrap(j) {
			return true
		}
	}
	return false
}

// startOf returns where the document of sentence i begins.
func (e *editor) startOf(i int) int {
	at, _ := slices.BinarySearch(e.starts, i+1)
	return e.starts[at-1]
}
