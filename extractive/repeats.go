package extractive

import (
	"context"
	"slices"

	"github.com/plumb/plumb/internal/text/words"
)

// A statement is what a sentence says, as far as its words or its vector show.
type statement struct {
	terms   []string // the stems of its content words, once each
	numbers []string
	negated bool
	vector  []float32 // nil without an Embedder
}

var negations = phrasesOf("not, n't, no, never, nicht, kein, keine, nie, pas, jamais, não, non, niet, geen, не, нет, لا, لم, 不, 没")

func newStatement(ctx context.Context, text string, language words.Language, embedder Embedder) (*statement, error) {
	s := new(statement)
	for word := range language.Content(text) {
		if s.terms = append(s.terms, language.Stem(word)); words.IsNumber(word) {
			s.numbers = append(s.numbers, word)
		}
	}
	slices.Sort(s.terms)
	slices.Sort(s.numbers)
	s.terms = slices.Compact(s.terms)
	var scanner words.Scanner
	for scanner.Reset(text); scanner.Next() && !s.negated; {
		s.negated = negations[string(scanner.Bytes())]
	}
	if embedder != nil {
		vectors, err := unitVectors(ctx, embedder, []string{text})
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
	all    []*statement
	byTerm map[string][]*statement
}

const (
	// Two statements are one if they share this much of the shorter one's terms, and at least fewestShared.
	sharedTerms  = 0.7
	fewestShared = 4
	// sameMeaning is the cosine from which two statements are one.
	sameMeaning = 0.8
	// A statement is compared with this many of the latest that share each term, or
	// by vector with as many of all, so that a very long summary takes linear time.
	lookBack = 256
)

func (all *said) add(s *statement) {
	if all.byTerm == nil {
		all.byTerm = map[string][]*statement{}
	}
	all.all = append(all.all, s)
	for _, term := range s.terms {
		all.byTerm[term] = append(all.byTerm[term], s)
	}
}

// holds reports whether s says again what one of the statements says.
func (all *said) holds(s *statement) (bool, error) {
	latest := func(list []*statement) []*statement { return list[max(0, len(list)-lookBack):] }
	shared := map[*statement]int{}
	for _, term := range s.terms {
		for _, t := range latest(all.byTerm[term]) {
			shared[t]++
		}
	}
	for t, n := range shared {
		alike := n >= fewestShared && float64(n) >= sharedTerms*float64(min(len(s.terms), len(t.terms)))
		if alike && s.negated == t.negated && !s.differs(t) {
			return true, nil
		}
	}
	if s.vector == nil {
		return false, nil
	}
	for _, t := range latest(all.all) {
		if c, err := cosine(s.vector, t.vector); err != nil || c >= sameMeaning && !s.differs(t) {
			return err == nil, err
		}
	}
	return false, nil
}
