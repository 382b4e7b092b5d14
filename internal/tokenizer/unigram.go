package tokenizer

import (
	"errors"
	"fmt"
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

// split finds the best segmentation by the Viterbi algorithm. Of equally good
// ones it takes that with the longest last piece. A run of characters that no
// piece covers is one unknown segment.
func (u *unigram) split(text string) []segment {
	text = u.normalize(text)
	type path struct { // the best that ends at a byte
		score      float32
		id, length int32 // of its last piece; a length of 0 means no path yet
	}
	best := make([]path, len(text)+1)
	extend := func(start, length, id int, score float32) {
		score += best[start].score
		if p := &best[start+length]; p.length == 0 || score > p.score {
			*p = path{score, int32(id), int32(length)}
		}
	}
	for start := 0; start < len(text); {
		_, char := utf8.DecodeRuneInString(text[start:])
		known := false
		for length, id := range u.index.prefixes(text[start:]) {
			extend(start, length, id, u.pieces[id].score)
			known = known || length == char
		}
		if !known {
			extend(start, char, u.unknown, u.unknownScore)
		}
		start += char
	}

	var segments []segment
	for end := len(text); end > 0; {
		id, start := int(best[end].id), end-int(best[end].length)
		for id == u.unknown && start > 0 && int(best[start].id) == u.unknown {
			start -= int(best[start].length)
		}
		segments = append(segments, segment{text[start:end], id})
		end = start
	}
	slices.Reverse(segments)
	return segments
}

func (u *unigram) encode(ids []int, text string) []int {
	for _, s := range u.split(text) {
		ids = append(ids, s.id)
	}
	return ids
}
