package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Length returns the length of text as a reader counts it: the fields between
// spaces, where each character of a script without spaces is a field of its own.
func Length(text string) int {
	// Without branches, which a processor would guess wrong at most words.
	var total, previous int
	var all byte
	for i := range len(text) {
		inField := int(inFields[text[i]])
		total, previous, all = total+inField&^previous, inField, all|text[i]
	}
	if all >= utf8.RuneSelf {
		return anyLength(text)
	}
	return total
}

// inFields is 1 for the bytes that are not spaces.
var inFields = func() (in [256]uint8) {
	for b := range in {
		if !unicode.IsSpace(rune(b)) {
			in[b] = 1
		}
	}
	return in
}()

// anyLength is Length for text that is not all ASCII.
func anyLength(text string) int {
	total := 0
	for field := range strings.FieldsSeq(text) {
		ideographs := 0
		for _, r := range field {
			if r >= firstUnspaced && classOf(r) == ideograph {
				ideographs++
			}
		}
		total += max(1, ideographs)
	}
	return total
}
