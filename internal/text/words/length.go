package words

import (
	"strings"
	"unicode/utf8"
)

// Length returns the length of text as a reader counts it: the fields between
// spaces, where each character of a script without spaces is a field of its own.
func Length(text string) int {
	total, inField := 0, false
	for i := range len(text) {
		c := text[i]
		if c >= utf8.RuneSelf {
			return anyLength(text)
		}
		space := c == ' ' || '\t' <= c && c <= '\r'
		if !space && !inField {
			total++
		}
		inField = !space
	}
	return total
}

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
