package translate

import (
	"iter"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/text/script"
)

// A piece is a stretch of a run that has one part to play in its translation. A run is read as a list of
// pieces, and its translation is another: new words among the old pieces that are not words.
type piece struct {
	kind  kind
	text  string // what a reader sees of it in the source, or new words
	start int    // of text in the run's Text

	// A piece is written as its part, unless it has segments inside.
	part   document.Part
	inside []*segment

	name   string // of an opening or a closing that is spelled in prose, as <b> is in a catalogue
	marker string // what the model is shown for a kept piece
	reason reason // why it is held back
}

type kind int

const (
	words    kind = iota // the only kind that the model sees; it neither begins nor ends with a space
	space                // between other pieces
	kept                 // it plays a word's part, so the model is shown a marker for it
	floating             // it plays none, like an emoji or a footnote, and is put back where it fits
	opening              // of a link or an emphasis
	closing
	boundary // no sentence runs across it
)

type reason int

const (
	notProse   reason = iota
	unreadable        // it is a word that the model has no tokens for
	glossed           // it is a glossary's term, and its part is the translation
	accessKey         // it is the mark in a label such as E&xit
)

func newWords(text string) piece {
	return piece{kind: words, text: text, part: document.Part{Kind: document.Prose, Text: text}}
}

func (p piece) end() int { return p.start + len(p.text) }

// group returns pieces of a run as one.
func group(k kind, runText string, inside []*segment) piece {
	start, end := len(runText), 0
	for _, s := range inside {
		for _, p := range s.source {
			start, end = min(start, p.start), max(end, p.end())
		}
	}
	return piece{kind: k, text: runText[start:end], start: start, inside: inside}
}

// leaves yields the pieces that have nothing inside, as the source has them.
func leaves(pieces []piece) iter.Seq[piece] {
	return func(yield func(piece) bool) { yieldLeaves(pieces, yield) }
}

func yieldLeaves(pieces []piece, yield func(piece) bool) bool {
	for _, p := range pieces {
		if p.inside == nil && !yield(p) {
			return false
		}
		for _, s := range p.inside {
			if !yieldLeaves(s.source, yield) {
				return false
			}
		}
	}
	return true
}

// partners returns for each opening or closing the index of the other, and -1 for a piece that has none in the list.
func partners(pieces []piece) []int {
	partner := make([]int, len(pieces))
	var open []int
	for i, p := range pieces {
		partner[i] = -1
		switch {
		case p.kind == opening:
			open = append(open, i)
		case p.kind == closing && len(open) > 0:
			first := open[len(open)-1]
			open = open[:len(open)-1]
			partner[i], partner[first] = first, i
		}
	}
	return partner
}

// hasLetters reports whether pieces have anything for the model to translate.
func hasLetters(pieces []piece) bool {
	for _, p := range pieces {
		if p.kind == words && strings.ContainsFunc(p.text, unicode.IsLetter) {
			return true
		}
	}
	return false
}

// hasWords is hasLetters that also takes numbers and kept pieces.
func hasWords(pieces []piece) bool {
	for _, p := range pieces {
		if p.kind == kept || p.kind == words && script.HasWord(p.text) {
			return true
		}
	}
	return false
}

// shown returns what the model is given for pieces: their words, with a marker for each kept one.
func shown(pieces []piece) string {
	var text strings.Builder
	apart := false // whether what was last written must not run into what comes next
	for _, p := range pieces {
		next := p.text
		switch p.kind {
		case kept:
			next, apart = p.marker, true
		case floating:
			apart = apart || p.reason != accessKey && strings.ContainsFunc(p.text, isSeparate)
			continue
		case opening, closing:
			continue
		}
		if apart && script.InWord(script.First(next)) && needsSpace(text.String(), next) {
			text.WriteByte(' ')
		}
		text.WriteString(next)
		apart = p.kind == kept
	}
	return plainText(text.String())
}

// isSeparate reports whether a character of a floating piece parts the words on its two sides.
func isSeparate(r rune) bool { return !script.InWord(r) }

// needsSpace reports whether a word would run into the word or the stop before it.
func needsSpace(before, word string) bool {
	last := script.Last(before)
	if script.Unspaced(last) || script.Unspaced(script.First(word)) {
		return false
	}
	return script.InWord(last) || strings.ContainsRune(".,;!?", last)
}

func plainText(text string) string { return norm.NFC.String(strings.Join(strings.Fields(text), " ")) }
