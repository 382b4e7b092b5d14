package bleu

import (
	"cmp"
	"fmt"

	"github.com/plumb/plumb/internal/text/ngram"
)

// ChrFOptions are the settings of a ChrF. The zero value gives SacreBLEU's chrF2.
type ChrFOptions struct {
	CharOrder  int     // of the longest character n-gram, from 1 to 10; 0 means 6
	WordOrder  int     // of the longest word n-gram, from 0 to 4; 2 gives chrF++
	Beta       float64 // recall counts this many times as much as precision, up to 100; 0 means 2
	Lowercase  bool
	Whitespace bool // keep white space in character n-grams

	// EpsSmoothing averages the F of every order, as Popović's script does, rather
	// than take the F of the mean precision and recall of the orders that occur.
	EpsSmoothing bool
}

const (
	maxCharOrder = 10
	maxWordOrder = 4
	maxOrders    = maxCharOrder + maxWordOrder
	maxBeta      = 100
)

// A ChrF computes the character n-gram F-score under fixed options.
// It is safe for concurrent use.
type ChrF struct {
	opts ChrFOptions
}

// NewChrF returns a ChrF, or an error that names the bad option.
func NewChrF(opts ChrFOptions) (*ChrF, error) {
	opts.CharOrder = cmp.Or(opts.CharOrder, 6)
	opts.Beta = cmp.Or(opts.Beta, 2)
	switch {
	case opts.CharOrder < 1 || opts.CharOrder > maxCharOrder:
		return nil, fmt.Errorf("bleu: chrF character order %d: want 1 to %d", opts.CharOrder, maxCharOrder)
	case opts.WordOrder < 0 || opts.WordOrder > maxWordOrder:
		return nil, fmt.Errorf("bleu: chrF word order %d: want 0 to %d", opts.WordOrder, maxWordOrder)
	case !(opts.Beta > 0 && opts.Beta <= maxBeta):
		return nil, fmt.Errorf("bleu: chrF beta %v: want a positive number up to %d", opts.Beta, maxBeta)
	}
	return &ChrF{opts}, nil
}

// ChrFStats holds the counts behind chrF, for one segment or the sum of many.
// The arrays have the character orders first, and straight after them the word
// orders. The zero value is an empty corpus. It can travel as JSON.
type ChrFStats struct {
	Candidate  [maxOrders]int64 `json:"candidate"`  // its n-grams
	Reference  [maxOrders]int64 `json:"reference"`  // those of the best reference
	Matches    [maxOrders]int64 `json:"matches"`    // those that they share
	References int              `json:"references"` // for each segment, or -1 if their number varies
}

// Add adds other's counts to s.
func (s *ChrFStats) Add(other ChrFStats) {
	for n := range s.Matches {
		s.Candidate[n] += other.Candidate[n]
		s.Reference[n] += other.Reference[n]
		s.Matches[n] += other.Matches[n]
	}
	s.References = mergeReferences(s.References, other.References)
}

// Stats returns the counts of one segment against the reference that scores best,
// the first on a tie, in time and memory linear in its length.
func (c *ChrF) Stats(candidate string, references ...string) ChrFStats {
	// The places of the four texts in the workspace:
	const candidateChars, candidateWords, referenceChars, referenceWords = 0, 1, 2, 3
	w := acquire(4)
	defer w.release()
	w.readChrF(candidateChars, candidateWords, candidate, c.opts)

	var best ChrFStats
	bestScore := -1.0
	for _, reference := range references {
		w.readChrF(referenceChars, referenceWords, reference, c.opts)
		stats := ChrFStats{References: len(references)}
		stats.count(w, 0, c.opts.CharOrder, w.texts[candidateChars], w.texts[referenceChars])
		stats.count(w, c.opts.CharOrder, c.opts.WordOrder, w.texts[candidateWords], w.texts[referenceWords])
		score := c.score(&stats)
		if score > bestScore {
			best, bestScore = stats, score
		}
	}
	return best
}

// count fills in the given number of orders, from index first on.
func (s *ChrFStats) count(w *workspace, first, orders int, candidate, reference []int32) {
	var matches [maxCharOrder]int
	w.counter.Matches(matches[:orders], asciiIDs+w.words.Len(), candidate, reference)
	s.set(first, matches[:orders], len(candidate), len(reference))
}

// set fills in an order for each of matches, from index first on.
func (s *ChrFStats) set(first int, matches []int, candidateLength, referenceLength int) {
	// An order that the reference is too short for does not count against the candidate.
	for n := range min(len(matches), referenceLength) {
		s.Candidate[first+n] = int64(ngram.Count(candidateLength, n+1))
		s.Reference[first+n] = int64(ngram.Count(referenceLength, n+1))
		s.Matches[first+n] = int64(matches[n])
	}
}

// Score returns the chrF of one sentence, from 0 to 100.
func (c *ChrF) Score(candidate string, references ...string) float64 {
	return c.Corpus(c.Stats(candidate, references...))
}

// Corpus returns the chrF of a corpus from the sum of its segments' Stats.
func (c *ChrF) Corpus(total ChrFStats) float64 {
	if total.Matches == [maxOrders]int64{} {
		return 0
	}
	return c.score(&total)
}

func (c *ChrF) score(s *ChrFStats) float64 {
	if c.opts.EpsSmoothing {
		return c.meanOfScores(s)
	}
	var precisions, recalls, occurring float64
	for n := range c.orders() {
		if s.Candidate[n] > 0 && s.Reference[n] > 0 {
			precisions += float64(s.Matches[n]) / float64(s.Candidate[n])
			recalls += float64(s.Matches[n]) / float64(s.Reference[n])
			occurring++
		}
	}
	if recalls == 0 {
		return 0
	}
	return 100 * c.f(precisions/occurring, recalls/occurring)
}

// meanOfScores is the score under EpsSmoothing. Its eps is too small to show,
// but it decides between references that share nothing with the candidate.
func (c *ChrF) meanOfScores(s *ChrFStats) float64 {
	const eps = 1e-16
	share := func(matches, total int64) float64 {
		if total == 0 {
			return eps
		}
		return float64(matches) / float64(total)
	}
	sum := 0.0
	for n := range c.orders() {
		precision, recall := share(s.Matches[n], s.Candidate[n]), share(s.Matches[n], s.Reference[n])
		if precision+recall == 0 {
			sum += eps
		} else {
			sum += c.f(precision, recall)
		}
	}
	return 100 * sum / float64(c.orders())
}

func (c *ChrF) orders() int { return c.opts.CharOrder + c.opts.WordOrder }

// f returns the F-score in which recall counts Beta times as much as precision.
func (c *ChrF) f(precision, recall float64) float64 {
	// The conversions forbid fusing, so that ties between references fall alike on every CPU.
	weight := float64(c.opts.Beta * c.opts.Beta)
	return (1 + weight) * precision * recall / (float64(weight*precision) + recall)
}
