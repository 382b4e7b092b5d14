package bleu

import (
	"fmt"
	"math"

	"github.com/plumb/plumb/internal/text/ngram"
)

// A Scorer computes BLEU under fixed Options. It is safe for concurrent use.
type Scorer struct {
	opts Options
}

// New returns a Scorer, or an error that names the bad option.
func New(opts Options) (*Scorer, error) {
	opts, err := opts.resolve()
	if err != nil {
		return nil, fmt.Errorf("bleu: %w", err)
	}
	return &Scorer{opts}, nil
}

// Stats holds the counts behind BLEU, for one segment or the sum of many.
// The zero value is an empty corpus. It can travel as JSON.
type Stats struct {
	Matches         [4]int64 `json:"matches"`          // at n-1: the candidate's n-grams that a reference has too
	Totals          [4]int64 `json:"totals"`           // at n-1: all its n-grams, so Totals[0] is its length
	ReferenceLength int64    `json:"reference_length"` // of the reference nearest in length, the shorter on a tie
	References      int      `json:"references"`       // for each segment, or -1 if their number varies
}

// Add adds other's counts to s.
func (s *Stats) Add(other Stats) {
	for n := range s.Matches {
		s.Matches[n] += other.Matches[n]
		s.Totals[n] += other.Totals[n]
	}
	s.ReferenceLength += other.ReferenceLength
	s.References = mergeReferences(s.References, other.References)
}

// A Score is BLEU with its parts.
type Score struct {
	BLEU            float64    `json:"bleu"`             // from 0 to 100
	Precisions      [4]float64 `json:"precisions"`       // at n-1: that of the n-grams, in percent, after smoothing
	BrevityPenalty  float64    `json:"brevity_penalty"`  // exp(1 - 1/LengthRatio) if that ratio is below 1, or else 1
	LengthRatio     float64    `json:"length_ratio"`     // CandidateLength / ReferenceLength, or 0 without a reference
	CandidateLength int64      `json:"candidate_length"` // in tokens
	ReferenceLength int64      `json:"reference_length"` // in tokens
}

// Stats returns the counts of one segment, in time and memory linear in its length.
// An empty reference counts as one of length 0; leave out one that is missing.
func (s *Scorer) Stats(candidate string, references ...string) Stats {
	w := acquire(1 + len(references))
	defer w.release()
	w.readWords(0, candidate, s.opts)
	for i, reference := range references {
		w.readWords(1+i, reference, s.opts)
	}
	var matches [maxOrder]int
	w.counter.Matches(matches[:s.opts.Order], w.words.Len(), w.texts[0], w.texts[1:]...)

	length := len(w.texts[0])
	stats := statsOf(matches[:s.opts.Order], length, nearestLength(length, w.texts[1:]))
	stats.References = len(references)
	return stats
}

func statsOf(matches []int, candidateLength, referenceLength int) Stats {
	stats := Stats{ReferenceLength: int64(referenceLength)}
	for n, count := range matches {
		stats.Matches[n] = int64(count)
		stats.Totals[n] = int64(ngram.Count(candidateLength, n+1))
	}
	return stats
}

// Tokens returns the words of text that s compares, after its case setting.
func (s *Scorer) Tokens(text string) []string {
	w := acquire(1)
	defer w.release()
	w.readWords(0, text, s.opts)
	tokens := make([]string, len(w.texts[0]))
	for i, id := range w.texts[0] {
		tokens[i] = w.words.Word(int(id))
	}
	return tokens
}

// nearestLength returns the length of the reference that is nearest to length, the shorter on a tie.
func nearestLength(length int, references [][]int32) int {
	nearest, least := 0, math.MaxInt
	for _, reference := range references {
		n := len(reference)
		distance := max(n-length, length-n)
		if distance < least || distance == least && n < nearest {
			nearest, least = n, distance
		}
	}
	return nearest
}

// Score returns the BLEU of one sentence. As in SacreBLEU's sentence_bleu, orders
// for which the candidate is too short are left out.
func (s *Scorer) Score(candidate string, references ...string) Score {
	return s.sentence(s.Stats(candidate, references...))
}

func (s *Scorer) sentence(stats Stats) Score {
	score, orders := s.parts(stats)
	score.BLEU = score.BrevityPenalty * geometricMean(score.Precisions[:orders])
	return score
}

// Corpus returns the BLEU of a corpus from the sum of its segments' Stats.
func (s *Scorer) Corpus(total Stats) Score {
	score, _ := s.parts(total)
	score.BLEU = score.BrevityPenalty * geometricMean(score.Precisions[:s.opts.Order])
	return score
}

// parts returns all of a Score but BLEU, and how many orders have a precision.
func (s *Scorer) parts(stats Stats) (score Score, orders int) {
	score = Score{BrevityPenalty: 1, CandidateLength: stats.Totals[0], ReferenceLength: stats.ReferenceLength}
	candidate, reference := float64(score.CandidateLength), float64(score.ReferenceLength)
	if reference > 0 {
		score.LengthRatio = candidate / reference
	}
	if candidate < reference {
		score.BrevityPenalty = math.Exp(1 - reference/candidate)
	}
	if stats.Matches[0] == 0 {
		return score, 0
	}
	credit := 1.0 // under SmoothExp, it halves at each order without a match
	for n := range s.opts.Order {
		matches, total := float64(stats.Matches[n]), float64(stats.Totals[n])
		switch {
		case s.opts.Smoothing == SmoothAddK && n > 0:
			matches += s.opts.SmoothValue
			total += s.opts.SmoothValue
		case total == 0:
			return score, n
		case matches == 0 && s.opts.Smoothing == SmoothExp:
			credit /= 2
			matches = credit
		case matches == 0 && s.opts.Smoothing == SmoothFloor:
			matches = s.opts.SmoothValue
		}
		score.Precisions[n] = 100 * matches / total
	}
	return score, s.opts.Order
}

// geometricMean averages percentages. That of perfect ones is exactly 100.
func geometricMean(percentages []float64) float64 {
	if len(percentages) == 0 {
		return 0
	}
	sum := 0.0
	for _, p := range percentages {
		sum += math.Log(p / 100)
	}
	return 100 * math.Exp(sum/float64(len(percentages)))
}
