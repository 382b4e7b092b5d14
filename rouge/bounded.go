package rouge

import (
	"context"
	"errors"
	"fmt"

	"github.com/plumb/plumb/internal/text/ngram"
)

// ErrTooLong reports texts that [Scorer.ScoreContext] would take too long over.
var ErrTooLong = errors.New("the texts are too long")

// The limits of ScoreContext, in pairs of words or of lines.
const (
	maxSubsequencePairs = 40_000_000_000 // they are taken 64 at a time
	maxSinglePairs      = 3_000_000_000
)

// ScoreContext is [Scorer.Score] for texts that may be very long. It stops with
// ctx's error when ctx ends, and returns one that wraps [ErrTooLong] rather than
// begin on more than these, summed over the references:
//
//   - RougeL and RougeLsum: 4e10 for the product of the two numbers of words, or 200,000 each
//   - RougeLsum: also 3e9 for the product of the numbers of lines
//   - RougeW: 3e9 for the product of the numbers of words, or 54,000 each
//   - RougeS and RougeSU: 3e9 pairs of words in the two texts
func (s *Scorer) ScoreContext(ctx context.Context, candidate string, references ...string) (Scores, error) {
	w := s.acquire()
	defer s.release(w)
	w.watch(ctx.Done())
	defer w.watch(nil)

	var t tally
	var spent effort
	w.read(&w.candidate, candidate)
	for _, reference := range references {
		w.read(&w.reference, reference)
		if err := spent.add(s, &w.candidate, &w.reference); err != nil {
			return Scores{}, fmt.Errorf("rouge: %w", err)
		}
		w.compare(s, &t, w.vocabulary, &w.candidate, &w.reference)
		if err := ctx.Err(); err != nil {
			return Scores{}, err
		}
	}
	var scores Scores
	s.finish(&scores, &t)
	return scores, nil
}

// watch makes w give up, with wrong figures, once done is closed.
func (w *matcher) watch(done <-chan struct{}) {
	w.finder.Done = done
	w.counter.Done = done
}

// An effort counts the work that grows faster than the texts.
type effort struct{ referenceWords, referenceLines, skipPairs int64 }

// add counts one more reference, and checks the limits.
func (e *effort) add(s *Scorer, candidate, reference *text) error {
	candidateWords, referenceWords := len(candidate.tokens), len(reference.tokens)
	e.referenceLines += int64(len(reference.sentences))
	e.referenceWords += int64(referenceWords)
	e.skipPairs += ngram.SkipCount(candidateWords, s.gap) + ngram.SkipCount(referenceWords, s.gap)
	product := int64(candidateWords) * e.referenceWords
	metrics := s.opts.Metrics
	tooLong := func(name string, limit float64) error {
		return fmt.Errorf("%w for %s: %d words against %d, where the limit on the product is %g",
			ErrTooLong, name, candidateWords, e.referenceWords, limit)
	}
	switch {
	case metrics&RougeW != 0 && product > maxSinglePairs:
		return tooLong("ROUGE-W", maxSinglePairs)
	case metrics&(RougeL|RougeLsum) != 0 && product > maxSubsequencePairs:
		return tooLong("ROUGE-L", maxSubsequencePairs)
	case metrics&RougeLsum != 0 && int64(len(candidate.sentences))*e.referenceLines > maxSinglePairs:
		return fmt.Errorf("%w for ROUGE-Lsum: %d lines against %d, where the limit on the product is %g",
			ErrTooLong, len(candidate.sentences), e.referenceLines, float64(maxSinglePairs))
	case metrics&(RougeS|RougeSU) != 0 && e.skipPairs > maxSinglePairs:
		return fmt.Errorf("%w for ROUGE-S with this gap: they have %d pairs of words, where the limit is %g",
			ErrTooLong, e.skipPairs, float64(maxSinglePairs))
	}
	return nil
}
