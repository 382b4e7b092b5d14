package subword

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxWords     = 200_000 // only the most frequent words propose and score pieces
	maxWordBytes = 96      // longer words do neither; this also keeps path probabilities within float64
	seedsPerSlot = 20      // candidates at the start, for each piece asked for
	keptPerRound = 0.8
)

// A word is a space-delimited string of the corpus, led by wordStart.
type word struct {
	text  string
	count float64
}

// Learn returns at most size pieces for the lines, most probable first. Every
// character of the lines is a piece. The result depends on nothing but the arguments.
//
// It starts from the frequent substrings, then alternates between fitting their
// probabilities by expectation maximisation and dropping those whose loss costs
// the corpus the least likelihood.
func Learn(ctx context.Context, lines []string, size int) ([]Piece, error) {
	words := countWords(lines)
	pieces := characters(words)
	if len(pieces) == 0 {
		return nil, errors.New("no text to learn a vocabulary from")
	}
	if len(pieces) > size {
		return nil, fmt.Errorf("the text has %d different characters, too many for a vocabulary of %d pieces",
			len(pieces), size)
	}
	words = slices.DeleteFunc(words, func(w word) bool { return len(w.text) > maxWordBytes })
	words = words[:min(len(words), maxWords)]
	pieces = append(pieces, substrings(words, seedsPerSlot*size)...)
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s := NewSegmenter(pieces)
		counts := s.fit(words)
		if len(pieces) <= size {
			slices.SortStableFunc(pieces, func(a, b Piece) int { return cmp.Compare(b.Score, a.Score) })
			return pieces, nil
		}
		pieces = s.prune(counts, max(size, int(keptPerRound*float64(len(pieces)))))
	}
}

func countWords(lines []string) []word {
	counts := map[string]float64{}
	for _, line := range lines {
		for w := range strings.FieldsSeq(line) {
			counts[wordStart+w]++
		}
	}
	var words []word
	for _, text := range largestFirst(counts) {
		words = append(words, word{text, counts[text]})
	}
	return words
}

// largestFirst returns the keys by falling value, ties in byte order.
func largestFirst(values map[string]float64) []string {
	return slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return cmp.Or(cmp.Compare(values[b], values[a]), cmp.Compare(a, b))
	})
}

func characters(words []word) []Piece {
	counts := map[string]float64{}
	for _, w := range words {
		for _, r := range w.text {
			counts[string(r)] += w.count
		}
	}
	return seeds(counts, len(counts))
}

// substrings returns up to n repeated strings of several characters, those that
// cover the most text. None mixes letters with other characters.
func substrings(words []word, n int) []Piece {
	counts := map[string]float64{}
	for _, w := range words {
		runes := []rune(w.text)
		for from := range runes {
			for to := from + 2; to <= min(len(runes), from+maxPieceRunes); to++ {
				if to > 2 && isLetter(runes[to-2]) != isLetter(runes[to-1]) {
					break
				}
				counts[string(runes[from:to])] += w.count
			}
		}
	}
	maps.DeleteFunc(counts, func(_ string, count float64) bool { return count < 2 })
	for text := range counts {
		counts[text] *= float64(utf8.RuneCountInString(text))
	}
	return seeds(counts, n)
}

func isLetter(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }

// seeds turns the n heaviest strings into pieces, with probabilities in proportion.
func seeds(weights map[string]float64, n int) []Piece {
	texts := largestFirst(weights)
	pieces := make([]Piece, min(n, len(texts)))
	total := 0.0
	for _, text := range texts {
		total += weights[text]
	}
	for i := range pieces {
		pieces[i] = Piece{texts[i], float32(math.Log(weights[texts[i]] / total))}
	}
	return pieces
}

// fit improves the scores in place by two rounds of expectation maximisation,
// and returns how often each piece is expected to occur.
func (s *Segmenter) fit(words []word) []float64 {
	const leastCount = 0.01 // keeps every word possible
	var counts []float64
	for range 2 {
		counts = s.expectedCounts(words)
		total := 0.0
		for _, c := range counts {
			total += max(c, leastCount)
		}
		for i, c := range counts {
			s.pieces[i].Score = float32(math.Log(max(c, leastCount) / total))
		}
	}
	return counts
}

// expectedCounts runs the forward-backward algorithm over each word.
func (s *Segmenter) expectedCounts(words []word) []float64 {
	prob := make([]float64, len(s.pieces))
	for i, p := range s.pieces {
		prob[i] = math.Exp(float64(p.Score))
	}
	counts := make([]float64, len(s.pieces))
	var lattice []edge
	for _, w := range words {
		lattice = s.lattice(lattice[:0], w.text)
		var before, after [maxWordBytes + 1]float64 // the probability of the word up to, and from, each byte
		before[0], after[len(w.text)] = 1, 1
		for _, e := range lattice {
			if e.piece != Unknown {
				before[e.to] += before[e.from] * prob[e.piece]
			}
		}
		total := before[len(w.text)]
		if total < 1e-300 {
			continue
		}
		for _, e := range slices.Backward(lattice) {
			if e.piece != Unknown {
				onward := prob[e.piece] * after[e.to]
				after[e.from] += onward
				counts[e.piece] += w.count * (before[e.from] * onward / total)
			}
		}
	}
	return counts
}

// prune keeps the n pieces that would be missed most. A piece is worth the
// likelihood lost by spelling each of its occurrences with other pieces.
func (s *Segmenter) prune(counts []float64, n int) []Piece {
	total := 0.0
	for _, c := range counts {
		total += c
	}
	worth := make(map[string]float64, len(s.pieces))
	for i, p := range s.pieces {
		switch {
		case utf8.RuneCountInString(p.Text) == 1:
			worth[p.Text] = math.Inf(1)
		case counts[i] == 0:
			worth[p.Text] = 0
		default:
			others := slices.DeleteFunc(s.lattice(nil, p.Text), func(e edge) bool { return e.piece == i })
			loss := math.Log(counts[i] / total)
			for _, other := range s.bestPath(others, len(p.Text)) {
				loss -= math.Log((counts[other] + counts[i]) / total)
			}
			worth[p.Text] = counts[i] * loss
		}
	}
	kept := make([]Piece, n)
	for i, text := range largestFirst(worth)[:n] {
		kept[i] = s.pieces[s.index[text]]
	}
	return kept
}
