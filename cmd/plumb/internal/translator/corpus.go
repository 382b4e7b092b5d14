package translator

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/plumb/plumb/cmd/plumb/internal/translator/subword"
)

// Tokens are numbered as in Marian: these two, the pieces, and last the pad
// token, which starts the decoder and is never predicted.
const (
	endToken = iota
	unknownToken
	firstPiece
)

// A Corpus is aligned text: Targets[i] translates Sources[i].
type Corpus struct{ Sources, Targets []string }

func (c Corpus) check(name string) error {
	if len(c.Sources) != len(c.Targets) {
		return fmt.Errorf("the %s text is misaligned: %d source lines and %d target lines", name, len(c.Sources),
			len(c.Targets))
	}
	return nil
}

func (c Corpus) digest() string {
	h := sha256.New()
	for _, line := range slices.Concat(c.Sources, c.Targets) {
		h.Write(fmt.Appendf(nil, "%d:%s", len(line), line))
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

// Counts say what became of a corpus's pairs.
type Counts struct{ Kept, Empty, Overlong int }

// A pair is a sentence and its translation, each closed by the end token.
type pair struct{ source, target []int }

func tokenize(s *subword.Segmenter, text string) []int {
	tokens := s.Segment(text)
	for i, piece := range tokens {
		tokens[i] = firstPiece + piece
		if piece == subword.Unknown {
			tokens[i] = unknownToken
		}
	}
	return append(tokens, endToken)
}

// pairs tokenizes the corpus, without the pairs that have an empty or overlong side.
func (c Corpus) pairs(s *subword.Segmenter, maxTokens int) (pairs []pair, counts Counts) {
	for i := range c.Sources {
		p := pair{tokenize(s, c.Sources[i]), tokenize(s, c.Targets[i])}
		switch {
		case min(len(p.source), len(p.target)) == 1:
			counts.Empty++
		case max(len(p.source), len(p.target)) > maxTokens:
			counts.Overlong++
		default:
			counts.Kept++
			pairs = append(pairs, p)
		}
	}
	return pairs, counts
}

func targetTokens(pairs []pair) int {
	n := 0
	for _, p := range pairs {
		n += len(p.target)
	}
	return n
}

func shuffled(pairs []pair, rng *rand.Rand) []pair {
	pairs = slices.Clone(pairs)
	rng.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
	return pairs
}

// partsOf returns into how many parts of about size target tokens the pairs divide.
func partsOf(pairs []pair, size int) int {
	return min(len(pairs), (targetTokens(pairs)+size-1)/size)
}

// part returns the i-th of n nearly equal runs of pairs.
func part(pairs []pair, i, n int) []pair {
	boundary := func(i int) int64 { return int64(len(pairs)) * int64(i) / int64(n) }
	return pairs[boundary(i):boundary(i+1)]
}
