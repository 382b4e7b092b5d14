package bitext

import (
	"regexp"
	"strings"
)

var (
	number     = regexp.MustCompile(`\d+(?:[.,]\d+)*`)
	separators = strings.NewReplacer(".", "", ",", "", " ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "")
)

// LostNumbers returns the numbers of a source whose digits its translation lacks,
// however it groups them. Short ones may rightly become words, or another hour, and are passed over.
func LostNumbers(source, translation string) (lost []string) {
	const shortest = 4
	have := separators.Replace(translation)
	for _, n := range number.FindAllString(source, -1) {
		if digits := separators.Replace(n); len(digits) >= shortest && !strings.Contains(have, digits) {
			lost = append(lost, n)
		}
	}
	return lost
}

// Regrouped returns a number with its points and commas exchanged.
func Regrouped(number string) string { return strings.NewReplacer(".", ",", ",", ".").Replace(number) }
