package extractive

import (
	"context"
	"slices"

	"github.com/plumb/plumb/extractive/internal/embedding"
	"github.com/plumb/plumb/internal/text/words"
)

// A statement is what a sentence says, as far as its words or its vector show.
type statement struct {
	text     string
	terms    []string // the stems of its content words, once each
	numbers  []string
	negation uint8
	vector   []float32 // nil without an Embedder
}

// A statement's negation is looked for only once another is like it.
const unread, affirmed, negated = 0, 1, 2

var negations = phrasesOf("not, n't, no, never, nicht, kein, keine, nie, pas, jamais, não, non, niet, geen, не, нет, لا, لم, 不, 没")

func newStatement(ctx context.Context, text string, language words.Language, embedder Embedder) (*statement, error) {
	const usualTerms = 24
	s := &statement{text: text, terms: make([]string, 0, usualTerms)}
	for word := range language.Content(text) {
		s.terms = append(s.terms, language.Stem(word))
		if words.IsNumber(word) {
			s.numbers = append(s.numbers, word)
		}
	}
	slices.Sort(s.terms)
	slices.Sort(s.numbers)
	s.terms = slices.Compact(s.terms)
	if embedder != nil {
		vectors, err := embedding.Units(ctx, embedder, []string{text})
		if err != nil {
			return nil, err
		}
		s.vector = vectors[0]
	}
	return s, ctx.Err()
}

// differs reports whether each of two statements has a number that the other
// lacks. They then give two facts, however alike their words are.
func (s *statement) differs(t *statement) bool {
	lacksOne := func(own, other []string) bool {
		return slices.ContainsFunc(other, func(n string) bool {
			_, found := slices.BinarySearch(own, n)
			return !found
		})
	}
	return lacksOne(s.numbers, t.numbers) && lacksOne(t.numbers, s.numbers)
}

// said is the statements of a draft.
type said struct {
	all     []*statement
	byTerm  map[string][]*statement // of the first indexed
	indexed int
}

const (
	// Two statements are one if they share this much of the shorter one's terms, and at least fewestShared.
	sharedTerms  = 0.7
	fewestShared = 4
	// sameMeaning is the cosine, rescaled by [above], from which two statements are one.
	sameMeaning = 0.8
	// A statement is compared with this many of the latest that share each term, or
	// by vector with as many of all, so that a very long summary takes linear time.
	lookBack = 256
	// So few statements are compared one by one, which is quicker than an index.
	fewStatements = 8
)

// isLike reports whether s and t, which share so many terms, are one statement.
func (s *statement) isLike(t *statement, shared int) bool {
	return shared >= fewestShared && float64(shared) >= sharedTerms*float64(min(len(s.terms), len(t.terms))) &&
		s.isNegated() == t.isNegated() && !s.differs(t)
}

func (s *statement) isNegated() bool {
	var scanner words.Scanner
	for scanner.Reset(s.text); s.negation == unread && scanner.Next(); {
		if negations[string(scanner.Bytes())] {
			s.negation = negated
		}
	}
	s.negation = max(s.negation, affirmed)
	return s.negation == negated
}

func latest(list []*statement) []*statement { return list[max(0, len(list)-lookBack):] }

// hasWordsOf reports whether one of the statements is like s.
func (all *said) hasWordsOf(s *statement) bool {
	if len(all.all) <= fewStatements {
		return slices.ContainsFunc(all.all, func(t *statement) bool {
			return s.isLike(t, countShared(s.terms, t.terms))
		})
	}
	if all.byTerm == nil {
		all.byTerm = map[string][]*statement{}
	}
	for _, t := range all.all[all.indexed:] {
		for _, term := range t.terms {
			all.byTerm[term] = append(all.byTerm[term], t)
		}
	}
	all.indexed = len(all.all)
	shared := map[*statement]int{}
	for _, term := range s.terms {
		for _, t := range latest(all.byTerm[term]) {
			shared[t]++
		}
	}
	for t, n := range shared {
		if s.isLike(t, n) {
			return true
		}
	}
	return false
}

// A repeatFinder tells which sentences of a document say the same.
type repeatFinder struct {
	doc        Document
	language   words.Language
	embedder   Embedder // may be nil
	statements map[int]*statement
	unrelated  *float64 // the embedder's usual cosine of unrelated sentences, once it is needed
}

func newRepeatFinder(doc Document, language words.Language, embedder Embedder) *repeatFinder {
	return &repeatFinder{doc: doc, language: language, embedder: embedder, statements: map[int]*statement{}}
}

// addIfNew adds what sentence i says to all, unless that holds it already, and reports whether it did.
func (f *repeatFinder) addIfNew(ctx context.Context, all *said, i int) (bool, error) {
	s := f.statements[i]
	if s == nil {
		var err error
		s, err = newStatement(ctx, f.doc.Sentences[i].speech(), f.language, f.embedder)
		if err != nil {
			return false, err
		}
		f.statements[i] = s
	}
	if all.hasWordsOf(s) {
		return false, nil
	}
	for _, t := range latest(all.all) {
		if same, err := f.meanTheSame(ctx, s, t); same || err != nil {
			return false, err
		}
	}
	all.all = append(all.all, s)
	return true, nil
}

func (f *repeatFinder) meanTheSame(ctx context.Context, s, t *statement) (bool, error) {
	if f.embedder == nil {
		return false, nil
	}
	c, err := cosine(s.vector, t.vector)
	if err != nil || c < sameMeaning || s.differs(t) {
		return false, err
	}
	if f.unrelated == nil {
		vectors, err := embedding.Units(ctx, f.embedder, strangers)
		if err != nil {
			return false, err
		}
		f.unrelated = new(medianCosine(vectors[0], vectors[1:]))
	}
	return above(c, *f.unrelated) >= sameMeaning, nil
}
