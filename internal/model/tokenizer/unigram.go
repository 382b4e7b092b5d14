package tokenizer

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"unicode/utf8"
)

// A pieceKind has the value that SentencePiece's model file gives it.
type pieceKind uint64

const (
	normalPiece pieceKind = iota + 1
	unknownPiece
	controlPiece
	userPiece
	unusedPiece
	bytePiece
)

type piece struct {
	text  string
	score float32
	kind  pieceKind
}

// A unigram splits text into the pieces whose log-probabilities have the
// largest sum (Kudo 2018, "Subword Regularization").
type unigram struct {
	normalizer
	pieces       []piece // by id
	index        trie    // the pieces that text can match
	unknown      int
	unknownScore float32
}

func newUnigram(pieces []piece, n normalizer) (*unigram, error) {
	const unknownPenalty = 10
	u := &unigram{normalizer: n, pieces: pieces, unknown: -1}
	for id, p := range pieces {
		if err := checkToken(p.text, id); err != nil {
			return nil, err
		}
		if p.text == "" || math.IsNaN(float64(p.score)) {
			return nil, fmt.Errorf("piece %d is empty or its score is NaN", id)
		}
		switch p.kind {
		case normalPiece:
			u.index.put(p.text, id)
			u.unknownScore = min(u.unknownScore, p.score)
		case userPiece: // beats any other split of its text
			u.index.put(p.text, id)
			u.verbatim.put(p.text, id)
			pieces[id].score = 0.1 * float32(len(p.text)-1)
		case unknownPiece:
			u.unknown = id
		case bytePiece:
			return nil, errByteFallback
		case controlPiece, unusedPiece:
		}
	}
	if u.unknown < 0 {
		return nil, errors.New("no piece stands for unknown text")
	}
	u.unknownScore -= unknownPenalty
	return u, nil
}

var errByteFallback = errors.New("byte fallback is not supported")

// A segment is a stretch of normalized text and the id of its piece.
type segment struct {
	text string
	id   int
}

// A path is the best split of the text up to some byte.
type path struct {
	score      float32
	id, length int32 // of its last piece; a length of 0 means no path yet
}

// split yields the best segmentation, found by the Viterbi algorithm. Of equally
// good ones it takes that with the longest last piece. A run of characters that
// no piece covers is one unknown segment.
func (u *unigram) split(text string) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		rest := u.normalize(text)
		best := make([]path, 1, 64)
		var segments []segment
		for rest != "" {
			var end int
			best, end = u.searchWord(best, rest)
			segments = u.trace(segments[:0], best, rest[:end])
			for _, s := range slices.Backward(segments) {
				if !yield(s) {
					return
				}
			}
			// The sum carries over, as its rounding decides near-ties in SentencePiece.
			// There too it starts afresh before it outgrows float32's digits.
			const largestSum = 1e5
			sum := best[end].score
			if sum < -largestSum {
				sum = 0
			}
			best, rest = append(best[:0], path{score: sum}), rest[end:]
		}
	}
}

// searchWord extends best, which holds the path at the start of text, as far as
// the first byte that no piece reaches across. Every split passes through that
// byte, so memory need not grow with the text.
func (u *unigram) searchWord(best []path, text string) (paths []path, end int) {
	extend := func(length, id int, score float32) {
		for len(best) <= end+length {
			best = append(best, path{})
		}
		score += best[end].score
		if p := &best[end+length]; p.length == 0 || score > p.score {
			*p = path{score, int32(id), int32(length)}
		}
	}
	for {
		_, char := utf8.DecodeRuneInString(text[end:])
		known := false
		for length, id := range u.index.prefixes(text[end:]) {
			extend(length, id, u.pieces[id].score)
			known = known || length == char
		}
		if !known {
			extend(char, u.unknown, u.unknownScore)
		}
		end += char
		uncrossed := end == len(best)-1 && int(best[end].id) != u.unknown
		if uncrossed || end == len(text) || end >= maxWordBytes {
			return best, end
		}
	}
}

// trace appends the segments of the best path through word, the last first.
func (u *unigram) trace(segments []segment, best []path, word string) []segment {
	for end := len(word); end > 0; {
		id, start := int(best[end].id), end-int(best[end].length)
		for id == u.unknown && start > 0 && int(best[start].id) == u.unknown {
			start -= int(best[start].length)
		}
		segments = append(segments, segment{word[start:end], id})
		end = start
	}
	return segments
}

func (u *unigram) encode(ids []int, text string, _ bool) []int {
	for s := range u.split(text) {
		ids = append(ids, s.id)
	}
	return ids
}
