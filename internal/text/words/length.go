package words

import "strings"

// Length returns the length of text as a reader counts it: the fields between
// spaces, where each character of a script without spaces is a field of its own.
func Length(text string) int {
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
