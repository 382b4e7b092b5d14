package rouge

import (
	"sync"

	"github.com/plumb/plumb/internal/text/ngram"
)

// Pairwise reads texts once, and returns a function that gives exactly what
// [Scorer.Score] gives for texts[candidate] against texts[reference]. It is for
// comparing every text with every other, as consensus decoding does.
//
// The n-grams are matched in advance, in memory linear in the texts; the L, W
// and S metrics compare the stored tokens at each call. The function is safe for
// concurrent use, and panics if an index is out of range.
func (s *Scorer) Pairwise(texts []string) func(candidate, reference int) Scores {
	w := s.acquire()
	defer s.release(w)
	read := w.readEach(texts)
	tokens := make([][]int32, len(texts))
	for i := range read {
		tokens[i] = read[i].tokens
	}
	vocabulary := w.vocabulary
	shared := ngram.NewShared(s.order, vocabulary, tokens)
	matchers := sync.Pool{New: func() any {
		m := &matcher{matches: make([]int, s.order)}
		m.finder.Reset(vocabulary)
		return m
	}}
	return func(candidate, reference int) (scores Scores) {
		var t tally
		m := matchers.Get().(*matcher)
		shared.Matches(m.matches, candidate, reference)
		m.addOverlaps(s, &t, vocabulary, &read[candidate], &read[reference])
		matchers.Put(m)
		s.finish(&scores, &t)
		return scores
	}
}
