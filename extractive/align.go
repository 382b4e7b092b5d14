package extractive

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/text/words"
)

// writtenSentences splits a summary at its line breaks and within its lines. It leaves out what has no word.
func writtenSentences(text string) Document {
	var sentences []string
	for line := range strings.Lines(text) {
		for _, s := range Split(line).Sentences {
			if words.Count(s.Text) > 0 {
				sentences = append(sentences, s.Text)
			}
		}
	}
	return FromSentences(sentences)
}

// An aligner traces the sentences of a summary to those of a document.
//
// It serves a measure of position, so position must play no part in it: ties go
// by wording. Unlike the lines of a reference in [Stratify], two sentences may
// have one source, as when a writer splits a long one, and a sentence may have none.
type aligner struct {
	language words.Language
	sources  []passage      // the shortest first
	places   map[string]int // by wording; of twins, the first
}

// A passage is a sentence as it is compared.
type passage struct {
	wording string   // its words, each between spaces
	terms   []string // the stems of its content words, sorted, once each
	pairs   []string // likewise, each two of them in a row
}

const (
	// A source of this many words counts as copied wherever a sentence holds it whole.
	shortestCopy = 5
	// A source holds at least one in this many of a sentence's terms, and fewestTerms of them.
	termsPerShared, fewestTerms = 3, 2
	// So many terms are enough in any case, and are needed of each further source of one sentence.
	manyTerms = 6
)

func newAligner(doc Document, language words.Language) *aligner {
	a := &aligner{language: language, places: map[string]int{}}
	for i, s := range doc.Sentences {
		p := a.passage(s.Text)
		if _, twin := a.places[p.wording]; !twin {
			a.sources, a.places[p.wording] = append(a.sources, p), i
		}
	}
	slices.SortFunc(a.sources, func(p, q passage) int {
		return cmp.Or(cmp.Compare(len(p.wording), len(q.wording)), strings.Compare(p.wording, q.wording))
	})
	return a
}

func (a *aligner) passage(text string) passage {
	p := passage{wording: " " + wordingOf(text)}
	for word := range a.language.Content(text) {
		stem := a.language.Stem(word)
		if n := len(p.terms); n > 0 {
			p.pairs = append(p.pairs, p.terms[n-1]+" "+stem)
		}
		p.terms = append(p.terms, stem)
	}
	slices.Sort(p.terms)
	slices.Sort(p.pairs)
	p.terms, p.pairs = slices.Compact(p.terms), slices.Compact(p.pairs)
	return p
}

// align returns the places that the summary draws on, ascending, and how many of its sentences match nothing.
func (a *aligner) align(ctx context.Context, summary Document) (places []int, unmatched int, err error) {
	for _, s := range summary.Sentences {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		found := a.trace(a.passage(s.Text))
		places = append(places, found...)
		if len(found) == 0 {
			unmatched++
		}
	}
	slices.Sort(places)
	return slices.Compact(places), unmatched, nil
}

// trace returns the places of the sources that p copies, and of the best sources for the rest of it.
// There are several where a system has fused sentences, or joined them with no stop.
func (a *aligner) trace(p passage) (places []int) {
	if place, found := a.places[p.wording]; found {
		return []int{place}
	}
	rest := p.wording
	for _, source := range slices.Backward(a.sources) {
		if strings.Count(source.wording, " ") > shortestCopy && strings.Contains(rest, source.wording) {
			places, rest = append(places, a.places[source.wording]), strings.Replace(rest, source.wording, " ", 1)
		}
	}
	if len(places) > 0 {
		if place, found := a.places[rest]; found && rest != " " {
			return append(places, place)
		}
		if strings.Count(rest, " ") <= shortestCopy {
			return places
		}
		p = a.passage(rest)
	}

	needed := min(manyTerms, max(min(fewestTerms, len(p.terms)), (len(p.terms)+termsPerShared-1)/termsPerShared))
	for source := a.closest(p, needed); source != nil; source = a.closest(p, manyTerms) {
		places = append(places, a.places[source.wording])
		p.terms = slices.DeleteFunc(p.terms, func(term string) bool { return slices.Contains(source.terms, term) })
	}
	return places
}

// closest returns the source that shares most terms and pairs with p, of those that share the needed terms, or nil.
func (a *aligner) closest(p passage, needed int) (best *passage) {
	bestScore := 0
	for i, source := range a.sources {
		if shared := countShared(p.terms, source.terms); shared >= needed {
			if score := shared + countShared(p.pairs, source.pairs); score > bestScore {
				best, bestScore = &a.sources[i], score
			}
		}
	}
	return best
}

// countShared returns how many of some are among sorted.
func countShared(some, sorted []string) (n int) {
	for _, s := range some {
		if _, found := slices.BinarySearch(sorted, s); found {
			n++
		}
	}
	return n
}
