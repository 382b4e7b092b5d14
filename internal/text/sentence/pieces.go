package sentence

import (
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/text/script"
)

// In a script without spaces, three characters count as a word here.
const (
	longestUnpunctuated = 80  // words of a sentence that has no stop
	longestSentence     = 250 // words of any sentence
	shortestPiece       = 14
	longestPiece        = 36
)

// Pieces is like [Splitter.Split], but cuts what is too long to be a sentence, such as speech
// that was written down without stops, into pieces of about a sentence's length.
func (sp Splitter) Pieces(text string) []Span {
	sentences := sp.Split(text)
	for i, s := range sentences {
		if !isRunOn(text[s.Start:s.End]) {
			continue
		}
		pieces := sentences[:i:i]
		for _, s := range sentences[i:] {
			pieces = sp.appendPieces(pieces, text, s)
		}
		return pieces
	}
	return sentences
}

func isRunOn(sentence string) bool {
	if len(sentence) < 2*longestUnpunctuated {
		return false
	}
	limit := longestUnpunctuated
	if last := script.Last(sentence); unicode.IsPunct(last) {
		limit = longestSentence
	}
	return len(sentence) >= 2*limit && countWords(sentence) > limit
}

func countWords(text string) int {
	thirds := 0
	for field := range strings.FieldsSeq(text) {
		unspaced := 0
		for _, r := range field {
			if script.Unspaced(r) {
				unspaced++
			}
		}
		thirds += max(3, unspaced)
	}
	return thirds / 3
}

func (sp Splitter) appendPieces(pieces []Span, text string, s Span) []Span {
	if !isRunOn(text[s.Start:s.End]) {
		return append(pieces, s)
	}
	for s.Start < s.End && !sp.hasGivenUp() {
		end := s.Start + pieceLen(text[s.Start:s.End])
		pieces = append(pieces, Trim(text, s.Start, end))
		s = Trim(text, end, s.End)
	}
	return pieces
}

// pieceLen measures the first piece of text. It ends at the likeliest pause that leaves it a usual
// length, the latest of equals, and leaves no stub behind it.
func pieceLen(text string) int {
	best, bestPause := len(text), -1
	thirds := 0 // of a word, so far
	previous := ' '
	for at, r := range text {
		opensField := unicode.IsSpace(previous) && !unicode.IsSpace(r)
		unspaced := script.InUnspacedScript(r) && !unicode.IsMark(r)
		previous = r
		if !opensField && !unspaced {
			continue
		}
		if thirds >= 3*(longestPiece+shortestPiece/2) {
			return best
		}
		if thirds >= 3*shortestPiece && thirds <= 3*longestPiece {
			if pause := pauseAt(text[:at], text[at:]); pause >= bestPause {
				best, bestPause = at, pause
			}
		}
		if unspaced {
			thirds++
		} else {
			thirds += 3
		}
	}
	return len(text)
}

// These words often open a clause in English speech.
var (
	clauseOpeners = wordSet("so but okay now well then because however anyway also")
	subjects      = wordSet("i we they he she there it you")
)

// pauseAt rates the place between two stretches of speech as the end of a sentence, from 0 up.
func pauseAt(before, after string) int {
	trimmed := strings.TrimRightFunc(before, unicode.IsSpace)
	last, next := strings.ToLower(lastWord(trimmed)), strings.ToLower(firstWord(after))
	switch {
	case strings.ContainsRune(",;:，；、", script.Last(trimmed)):
		return 5
	case danglers[last] || clauseOpeners[last]:
		return 0
	case clauseOpeners[next]:
		return 4
	case subjects[next]:
		return 3
	case strings.Contains(before[len(trimmed):], "\n") ||
		script.Unspaced(script.Last(trimmed)) && len(trimmed) < len(before):
		return 2
	}
	return 1
}
