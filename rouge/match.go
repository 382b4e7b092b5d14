package rouge

import (
	"math/bits"

	"github.com/plumb/plumb/internal/compute/scratch"
	"github.com/plumb/plumb/internal/text/lcs"
	"github.com/plumb/plumb/internal/text/ngram"
)

// A matcher finds what two texts share.
type matcher struct {
	counter ngram.Counter
	finder  lcs.Finder
	union   union
	matches []int   // at n-1: the n-grams that match
	unspent []int32 // by token: how many more hits it may score
	counts  []int32 // by token: how often the candidate has it
}

// compare adds to t the overlap of each metric with one more reference.
func (w *matcher) compare(s *Scorer, t *tally, vocabulary int, candidate, reference *text) {
	w.finder.Reset(vocabulary)
	w.matches = scratch.Sized(w.matches, s.order)
	w.counter.Matches(w.matches, vocabulary, candidate.tokens, reference.tokens)
	w.addOverlaps(s, t, vocabulary, candidate, reference)
}

// addOverlaps is the second half of compare. The finder must be reset, and w.matches set.
func (w *matcher) addOverlaps(s *Scorer, t *tally, vocabulary int, candidate, reference *text) {
	c, r := candidate.tokens, reference.tokens
	var pairs overlap
	if s.opts.Metrics&(RougeS|RougeSU) != 0 {
		hits := w.counter.SkipMatches(vocabulary, s.gap, c, r)
		pairs = overlapOf(hits, ngram.SkipCount(len(c), s.gap), ngram.SkipCount(len(r), s.gap))
	}
	for m := range s.opts.Metrics.each() {
		var o overlap
		switch m {
		case RougeL:
			o = overlapOf(w.finder.Length(r, c), len(c), len(r))
		case RougeLsum:
			o = w.unionLCS(vocabulary, candidate, reference)
		case RougeW:
			o = w.weightedLCS(s, vocabulary, candidate, reference)
		case RougeS:
			o = pairs
		case RougeSU:
			o = pairs.plus(w.skipUnigrams(s, vocabulary, c, r))
		default:
			n := s.orderOf(m)
			o = overlapOf(w.matches[n-1], ngram.Count(len(c), n), ngram.Count(len(r), n))
		}
		s.combine(t, m, o)
	}
	t.references++
}

// skipUnigrams returns what RougeSU adds to RougeS. Perl leaves out the last word.
func (w *matcher) skipUnigrams(s *Scorer, vocabulary int, c, r []int32) overlap {
	if s.opts.Profile == Perl {
		c, r = c[:max(len(c)-1, 0)], r[:max(len(r)-1, 0)]
	}
	var hits [1]int
	w.counter.Matches(hits[:], vocabulary, c, r)
	return overlapOf(hits[0], len(c), len(r))
}

// allow lets each token score as many hits as both texts have of it.
func (w *matcher) allow(vocabulary int, candidate, reference *text) {
	w.counts = scratch.Zeroed(w.counts, vocabulary)
	w.unspent = scratch.Zeroed(w.unspent, vocabulary)
	for _, token := range candidate.tokens {
		w.counts[token]++
	}
	for _, token := range reference.tokens {
		w.unspent[token] = min(w.unspent[token]+1, w.counts[token])
	}
}

// unionLCS counts the reference words that lie on a longest common subsequence
// of their sentence with any candidate sentence.
func (w *matcher) unionLCS(vocabulary int, candidate, reference *text) overlap {
	w.allow(vocabulary, candidate, reference)
	w.union.reset(vocabulary, candidate.sentences)
	hits, length := 0, 0
	for _, sentence := range reference.sentences {
		length += len(sentence)
		w.union.mark(&w.finder, nil, sentence)
		for i, marks := range w.union.marks {
			for ; marks != 0; marks &= marks - 1 {
				token := sentence[64*i+bits.TrailingZeros64(marks)]
				hits += spend(&w.unspent[token])
			}
		}
	}
	return overlapOf(hits, len(candidate.tokens), length)
}

// spend lowers a count by one, even below 0. It returns 1 if the count was positive, and otherwise 0.
func spend(count *int32) int {
	had := isNegative(-*count)
	*count--
	return int(had)
}

// isNegative returns 1 or 0. Counting with it avoids a branch that the processor would often guess wrong.
func isNegative(x int32) int32 { return int32(uint32(x) >> 31) }

// weightedLCS is the paper's ROUGE-W, or under Perl that tool's summary-level one.
func (w *matcher) weightedLCS(s *Scorer, vocabulary int, candidate, reference *text) overlap {
	o := overlap{candidate: s.weights.Of(len(candidate.tokens))}
	if s.opts.Profile != Perl {
		o.hits = w.finder.WeightedLength(s.weights, reference.tokens, candidate.tokens)
		o.reference = s.weights.Of(len(reference.tokens))
		return o
	}
	w.allow(vocabulary, candidate, reference)
	w.union.reset(vocabulary, candidate.sentences)
	for _, sentence := range reference.sentences {
		o.reference += s.weights.Of(len(sentence))
		w.union.mark(&w.finder, s.weights, sentence)
		// As in ROUGE-1.5.5, a run is counted only if its last word is a hit. Otherwise its length is carried
		// into the next run of the sentence, if there is one.
		run := 0
		for i, token := range sentence {
			if !w.union.isMarked(i) || spend(&w.unspent[token]) == 0 {
				continue
			}
			run++
			if !w.union.isMarked(i + 1) {
				o.hits += s.weights.Of(run)
				run = 0
			}
		}
	}
	return o
}
