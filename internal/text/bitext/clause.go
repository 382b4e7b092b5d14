package bitext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
)

// Clause returns the best place to cut a sentence in two: the strongest break
// that is not near an end, and of those the nearest to the middle. It is 0 only for a single character.
func Clause(sentence string) int {
	best := 0
	bestStrength, bestDistance := -1, 0
	for at, r := range sentence {
		if at == 0 {
			continue
		}
		before, distance := script.Last(sentence[:at]), max(at, len(sentence)-at)
		parts := unicode.IsSpace(r) || script.Unspaced(before)
		strength := 1
		switch {
		case distance > len(sentence)*7/8+utf8.UTFMax || unicode.IsMark(r):
			strength = 0
		case parts && strings.ContainsRune(".!?;:；：—–", before):
			strength = 4
		case parts && strings.ContainsRune(",，、،)", before):
			strength = 3
		case parts:
			strength = 2
		}
		if strength > bestStrength || strength == bestStrength && distance < bestDistance {
			best = at
			bestStrength, bestDistance = strength, distance
		}
	}
	return best
}
