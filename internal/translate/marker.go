package translate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb/internal/text/bitext"
)

// newSentence gives each kept piece a marker such as X1, which translators copy well.
func newSentence(pieces []piece) *segment {
	s := &segment{source: slices.Clone(pieces), isSentence: true}
	if !slices.ContainsFunc(pieces, func(p piece) bool { return p.kind == kept }) {
		return s
	}
	s.letter = unusedLetter(shown(pieces))
	count := 0
	for i, p := range s.source {
		if p.kind == kept {
			count++
			s.source[i].marker = s.letter + strconv.Itoa(count)
		}
	}
	return s
}

// unusedLetter returns one that no number follows in text.
func unusedLetter(text string) string {
	for _, letter := range []string{"X", "Y", "Z"} {
		if len(markersIn(text, letter)) == 0 {
			return letter
		}
	}
	letter := "Q"
	for len(markersIn(text, letter)) > 0 {
		letter += "X"
	}
	return letter
}

// markersIn returns where text has letter with a number after it. For no letter, that is nowhere.
func markersIn(text, letter string) []bitext.Span {
	var found []bitext.Span
	for at := 0; letter != ""; {
		i := strings.Index(text[at:], letter)
		if i < 0 {
			break
		}
		start, digits := at+i, at+i+len(letter)
		at = len(text) - len(strings.TrimLeft(text[digits:], "0123456789"))
		if at > digits {
			found = append(found, bitext.Span{Start: start, End: at})
		}
	}
	return found
}

// withoutMarkers returns text with letters in place of its markers, so that their digits are not taken for numbers.
func withoutMarkers(text, letter string) string {
	masked := []byte(text)
	for _, m := range markersIn(text, letter) {
		copy(masked[m.Start:], strings.Repeat("x", m.End-m.Start))
	}
	return string(masked)
}
