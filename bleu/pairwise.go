package bleu

import "github.com/plumb/plumb/internal/text/ngram"

// Pairwise reads texts once, and returns a function that gives exactly what
// [Scorer.Score] gives for texts[candidate] against texts[reference]. It is for
// comparing every text with every other, as consensus decoding does.
//
// Memory is linear in the texts. The function allocates nothing, is safe for
// concurrent use, and panics if an index is out of range.
func (s *Scorer) Pairwise(texts []string) func(candidate, reference int) Score {
	w := acquire(len(texts))
	defer w.release()
	for i, text := range texts {
		w.readWords(i, text, s.opts)
	}
	words := ngram.NewShared(s.opts.Order, w.words.Len(), w.texts)
	return func(candidate, reference int) Score {
		var matches [maxOrder]int
		words.Matches(matches[:s.opts.Order], candidate, reference)
		return s.sentence(statsOf(matches[:s.opts.Order], words.Len(candidate), words.Len(reference)))
	}
}

// Pairwise is [Scorer.Pairwise] for chrF.
func (c *ChrF) Pairwise(texts []string) func(candidate, reference int) float64 {
	o := c.opts
	n := len(texts)
	w := acquire(2 * n) // the characters of each text, and then the words of each
	defer w.release()
	for i, text := range texts {
		w.readChrF(i, n+i, text, o)
	}
	chars := ngram.NewShared(o.CharOrder, asciiIDs+w.words.Len(), w.texts[:n])
	words := ngram.NewShared(o.WordOrder, w.words.Len(), w.texts[n:])
	return func(candidate, reference int) float64 {
		var matches [maxCharOrder]int
		var stats ChrFStats
		chars.Matches(matches[:o.CharOrder], candidate, reference)
		stats.set(0, matches[:o.CharOrder], chars.Len(candidate), chars.Len(reference))
		words.Matches(matches[:o.WordOrder], candidate, reference)
		stats.set(o.CharOrder, matches[:o.WordOrder], words.Len(candidate), words.Len(reference))
		return c.Corpus(stats)
	}
}
