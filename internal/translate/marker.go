package translate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb/internal/text/bitext"
)

// A markerSet is what the model is shown in place of the kept pieces of a sentence: names such as X1,
// which translators copy well. A count gets a number, or "X1 files" would be taken for files of the kind X1.
// The zero value has no markers.
type markerSet struct {
	letter  string
	numbers []string
}

// newSentence gives each kept piece a marker that the sentence's own words do not have.
// Before is the text of its run up to it.
func newSentence(pieces []piece, before string) *segment {
	s := &segment{source: slices.Clone(pieces), isSentence: true}
	if !slices.ContainsFunc(pieces, func(p piece) bool { return p.kind == kept }) {
		return s
	}
	text := shown(pieces)
	s.markers.letter = unusedLetter(text)
	names := 0
	count := 17 // a small one might come back as a word
	if singularArm.MatchString(before[max(0, len(before)-16):]) && !strings.Contains(text, "1") {
		count = 1
	}
	for i, p := range s.source {
		switch {
		case p.kind != kept:
		case countPlaceholder.MatchString(p.text):
			for strings.Contains(text, strconv.Itoa(count)) {
				count++
			}
			s.source[i].marker = strconv.Itoa(count)
			s.markers.numbers = append(s.markers.numbers, s.source[i].marker)
			count++
		default:
			names++
			s.source[i].marker = s.markers.letter + strconv.Itoa(names)
		}
	}
	return s
}

// singularArm matches what comes before the arm of an ICU plural that is for one thing.
var singularArm = regexp.MustCompile(`(?:\bone|=1)\s*\{\s*$`)

// countPlaceholder matches ICU's #, the %d of printf, and a placeholder with a name such as count.
var countPlaceholder = regexp.MustCompile(
	`^(?:#|%(?:\(\w+\)|\d+\$)?l{0,2}[diu]|[%$:{( ]+(?:n|num|\w*[cC]ount)[})s ]*)$`)

func unusedLetter(text string) string {
	isUsed := func(letter string) bool { return len(markerSet{letter: letter}.in(text)) > 0 }
	for _, letter := range []string{"X", "Y", "Z"} {
		if !isUsed(letter) {
			return letter
		}
	}
	letter := "Q"
	for isUsed(letter) {
		letter += "X"
	}
	return letter
}

var digitRun = regexp.MustCompile(`[0-9]+`)

// in returns where text has one of the set's numbers, or its letter with any number.
func (m markerSet) in(text string) []bitext.Span {
	if m.letter == "" {
		return nil
	}
	var found []bitext.Span
	for _, at := range digitRun.FindAllStringIndex(text, -1) {
		span := bitext.Span{Start: at[0], End: at[1]}
		if strings.HasSuffix(text[:span.Start], m.letter) {
			span.Start -= len(m.letter)
			found = append(found, span)
		} else if slices.Contains(m.numbers, span.In(text)) {
			found = append(found, span)
		}
	}
	return found
}

// hiddenIn returns text with letters in place of its markers, so that their digits are not taken for its numbers.
func (m markerSet) hiddenIn(text string) string {
	masked := []byte(text)
	for _, span := range m.in(text) {
		copy(masked[span.Start:], strings.Repeat("x", span.End-span.Start))
	}
	return string(masked)
}
