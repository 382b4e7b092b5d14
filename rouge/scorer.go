package rouge

import (
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/plumb/plumb/internal/text/lcs"
	"github.com/plumb/plumb/internal/text/stem"
)

// A Scorer computes ROUGE under fixed Options. It is safe for concurrent use.
//
// It remembers the stems of recent words, so keep one for a whole corpus. That
// takes under 16 MB for each call in progress, and is freed when it lies idle.
type Scorer struct {
	opts      Options
	fold      func(dst []byte, line string) []byte
	stem      func(word string) string
	stopWords map[string]bool
	weights   *lcs.Weights // nil without RougeW
	order     int          // of the longest n-gram needed
	gap       int          // Options.Skip, with no limit as a large one
	pool      sync.Pool    // of *workspace
}

// New returns a Scorer, or an error that names the bad option.
func New(opts Options) (*Scorer, error) {
	opts, err := opts.resolve()
	if err != nil {
		return nil, fmt.Errorf("rouge: %w", err)
	}
	s := &Scorer{opts: opts, fold: foldUnicode, stem: stem.NLTK, gap: opts.Skip}
	switch opts.Profile {
	case Google:
		s.fold = foldGoogle
	case Perl:
		s.fold = foldPerl
		s.stem = stem.Perl
	}
	s.stopWords = make(map[string]bool, len(opts.StopWords))
	for _, word := range opts.StopWords {
		if opts.Tokenizer == nil {
			word = normalize(word)
		}
		s.stopWords[word] = true
	}
	if opts.Metrics&RougeW != 0 {
		s.weights = lcs.NewWeights(opts.Weight)
	}
	for m := range opts.Metrics.each() {
		s.order = max(s.order, s.orderOf(m))
	}
	if s.gap < 0 {
		s.gap = math.MaxInt
	}
	s.pool.New = func() any { return &workspace{reader: reader{scorer: s}} }
	return s, nil
}

// orderOf returns the n of a ROUGE-N metric, and 0 for the others.
func (s *Scorer) orderOf(m Metric) int {
	switch {
	case m < RougeN:
		return m.index() + 1
	case m == RougeN:
		return s.opts.Order
	}
	return 0
}

// Score compares a candidate with its references. Without a reference, or where
// either side has no words, every figure is 0.
//
// Memory grows about linearly with the texts. The time of the L and W metrics,
// and of S without a limit on the gap, grows with the product of their lengths;
// [Scorer.ScoreContext] bounds it.
func (s *Scorer) Score(candidate string, references ...string) Scores {
	var t tally
	s.tally(&t, []string{candidate}, references)
	var scores Scores
	s.finish(&scores, &t)
	return scores
}

// tally adds to t the overlaps of the candidate that has the given parts.
func (s *Scorer) tally(t *tally, parts, references []string) {
	w := s.acquire()
	w.read(&w.candidate, parts...)
	for _, reference := range references {
		w.read(&w.reference, reference)
		w.compare(s, t, w.vocabulary, &w.candidate, &w.reference)
	}
	s.release(w)
}

// A workspace is all the memory that one call needs.
type workspace struct {
	reader
	matcher
	candidate, reference text
}

func (s *Scorer) acquire() *workspace {
	w := s.pool.Get().(*workspace)
	w.begin()
	return w
}

// release keeps w for another call, unless it has grown past its bounds.
func (s *Scorer) release(w *workspace) {
	if !w.overgrown() {
		s.pool.Put(w)
	}
}

// Tokens returns the words of text that s compares, after its limit, stop words
// and stemming.
func (s *Scorer) Tokens(text string) []string {
	w := s.acquire()
	defer s.release(w)
	w.read(&w.candidate, text)
	tokens := make([]string, len(w.candidate.tokens))
	for i := range tokens {
		tokens[i] = w.lexicon.Word(int(w.seen[i]))
	}
	return tokens
}

// isStemmable reports whether the English stemmers apply to word.
func isStemmable(word string) bool {
	return len(word) > 3 && strings.IndexFunc(word, isNotASCII) < 0
}
