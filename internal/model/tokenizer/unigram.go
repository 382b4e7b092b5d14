package tokenizer

import (
	"slices"
	"unicode/utf8"
)

// A unigram splits text into the pieces whose log-probabilities have the
// largest sum (Kudo 2018, "Subword Regularization").
type unigram struct {
	pieces       []scoredID
	index        trie // the pieces that text can match
	fallback     encoder
	unknownScore float64
	single       bool // sums are rounded to float32, as SentencePiece's are; that decides near-ties
}

type scoredID struct {
	score float64
	id    int
}

const noPiece = -1

func newUnigram(m *model, special map[int]bool) *unigram {
	const unknownPenalty = 10
	u := &unigram{fallback: m.fallback(special), single: m.sentencePiece}
	for _, p := range m.Vocab.pieces {
		id, numbered := m.Vocab.ids[p.text]
		switch {
		case numbered && special[id], p.kind != normalPiece && p.kind != userPiece:
			continue
		case p.kind == userPiece: // beats any other split of its text
			p.score = float64(0.1 * float32(len(p.text)-1))
		}
		if !numbered {
			id = m.unknown()
		}
		u.index.put(p.text, len(u.pieces))
		u.pieces = append(u.pieces, scoredID{u.round(p.score), id})
		u.unknownScore = min(u.unknownScore, u.round(p.score))
	}
	u.unknownScore = u.round(u.unknownScore - unknownPenalty)
	return u
}

func (u *unigram) round(x float64) float64 {
	if u.single {
		return float64(float32(x))
	}
	return x
}

// A path is the best split of the text up to some byte.
type path struct {
	score         float64
	piece, length int32 // of its last piece; a length of 0 means no path yet
}

type lattice struct {
	best []path // by byte
	ends []int  // of the best path's segments, the last first
}

// encode appends the best segmentation, found by the Viterbi algorithm. Of equally
// good ones it takes that with the longest last piece.
func (u *unigram) encode(e *encoding, text string) {
	l := &e.lattice
	for sum := 0.0; text != ""; {
		var end int
		l.best, end = u.searchWord(append(l.best[:0], path{score: sum}), text)
		l.trace(end)
		start := 0
		for _, end := range slices.Backward(l.ends) {
			if p := l.best[end].piece; p == noPiece {
				u.fallback(e, text[start:end])
			} else {
				e.ids = append(e.ids, u.pieces[p].id)
			}
			start = end
		}
		// The sum carries over for the sake of its rounding. As in SentencePiece,
		// it starts afresh before it outgrows float32's digits.
		const largestSum = 1e5
		sum = l.best[end].score
		text = text[end:]
		if sum < -largestSum {
			sum = 0
		}
	}
}

// searchWord extends best, which holds the path at the start of text, as far as
// the first byte that no piece reaches across. Every split passes through that
// byte, so memory need not grow with the text.
func (u *unigram) searchWord(best []path, text string) (paths []path, end int) {
	extend := func(length, piece int, score float64) {
		for len(best) <= end+length {
			best = append(best, path{})
		}
		score = u.round(score + best[end].score)
		if p := &best[end+length]; p.length == 0 || score > p.score {
			*p = path{score, int32(piece), int32(length)}
		}
	}
	for {
		_, char := utf8.DecodeRuneInString(text[end:])
		known := false
		for length, piece := range u.index.prefixes(text[end:]) {
			extend(length, piece, u.pieces[piece].score)
			known = known || length == char
		}
		if !known {
			extend(char, noPiece, u.unknownScore)
		}
		end += char
		uncrossed := end == len(best)-1 && best[end].piece != noPiece
		if uncrossed || end == len(text) || end >= maxWordBytes {
			return best, end
		}
	}
}

// trace finds the segments of the best path to end. A run of characters that no piece covers is one.
func (l *lattice) trace(end int) {
	l.ends = l.ends[:0]
	for inRun := false; end > 0; end -= int(l.best[end].length) {
		unknown := l.best[end].piece == noPiece
		if !unknown || !inRun {
			l.ends = append(l.ends, end)
		}
		inRun = unknown
	}
}
