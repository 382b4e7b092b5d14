// Package subword learns a unigram vocabulary (Kudo 2018, "Subword
// Regularization") that SentencePiece can apply.
package subword

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// wordStart stands for the space before a word, as in SentencePiece.
const wordStart = "▁"

// maxPieceRunes is the length of the longest piece that Learn proposes.
const maxPieceRunes = 16

// A Piece is a string of the vocabulary and the natural log of its probability.
type Piece struct {
	Text  string
	Score float32
}

// A Segmenter cuts text into its most probable sequence of pieces.
// It is safe for concurrent use.
type Segmenter struct {
	pieces []Piece
	index  map[string]int
}

// Unknown is the index that a Segmenter gives to characters that no piece covers.
const Unknown = -1

// NewSegmenter returns a Segmenter that keeps pieces and does not change them.
func NewSegmenter(pieces []Piece) *Segmenter {
	index := make(map[string]int, len(pieces))
	for i, p := range pieces {
		index[p.Text] = i
	}
	return &Segmenter{pieces, index}
}

// Segment returns the indices of the pieces of text. A run of characters that
// no piece covers is one Unknown.
func (s *Segmenter) Segment(text string) []int {
	var ids []int
	for word := range strings.FieldsSeq(text) {
		word = wordStart + word
		ids = append(ids, s.bestPath(s.lattice(nil, word), len(word))...)
	}
	return slices.CompactFunc(ids, func(a, b int) bool { return a == Unknown && b == Unknown })
}

// An edge is one occurrence of a piece, at bytes [from, to) of a word.
type edge struct{ from, to, piece int }

// lattice appends every occurrence of a piece in word, ordered by start and then by end.
func (s *Segmenter) lattice(dst []edge, word string) []edge {
	for from := range word {
		for to, runes := from, 0; to < len(word) && runes < maxPieceRunes; runes++ {
			_, size := utf8.DecodeRuneInString(word[to:])
			to += size
			if piece, ok := s.index[word[from:to]]; ok {
				dst = append(dst, edge{from, to, piece})
			} else if runes == 0 {
				dst = append(dst, edge{from, to, Unknown})
			}
		}
	}
	return dst
}

// bestPath returns the pieces on the Viterbi path through a word of size bytes.
func (s *Segmenter) bestPath(lattice []edge, size int) []int {
	best := make([]float64, size+1)
	for i := range best[1:] {
		best[i+1] = math.Inf(-1)
	}
	last := make([]edge, size+1)
	for _, e := range lattice {
		score := best[e.from]
		if e.piece != Unknown { // no piece spans an unknown character, so every path pays the same for it
			score += float64(s.pieces[e.piece].Score)
		}
		if score > best[e.to] {
			best[e.to], last[e.to] = score, e
		}
	}
	var path []int
	for at := size; at > 0; at = last[at].from {
		path = append(path, last[at].piece)
	}
	slices.Reverse(path)
	return path
}
