package bitext

import (
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/text/script"
)

// A Doubt is what looks wrong with a translation. A graver one is greater.
type Doubt int

// The doubts.
const (
	Sound Doubt = iota
	Copied
	Long
	Short
	Loops
	Empty
)

func (d Doubt) String() string {
	return [...]string{
		"is sound", "is the same as its source", "is far longer than its source", "is far shorter than its source", "repeats itself", "is empty",
	}[d]
}

// Judge compares a translation with its source, in whatever two languages.
func Judge(source, translation string) Doubt {
	in, out := length(source), length(translation)
	switch most := repeats(translation); {
	case !strings.ContainsFunc(translation, script.InWord):
		return Empty
	case most >= 3 && most > repeats(source)+1:
		return Loops
	case in >= 30 && 2*out < in:
		return Short
	case out > 2*in+12:
		return Long
	case source == translation && smallWords(source) >= 4: // and so no list of names
		return Copied
	}
	return Sound
}

// length counts characters, and more for those that write a syllable or a word.
func length(text string) (n int) {
	for _, r := range text {
		switch {
		case r < unicode.MaxLatin1:
			n++
		case unicode.Is(unicode.Han, r):
			n += 3
		case unicode.In(r, unicode.Hangul, unicode.Hiragana, unicode.Katakana):
			n += 2
		default:
			n++
		}
	}
	return n
}

// repeats returns how often the commonest three words in a row occur.
func repeats(text string) (most int) {
	var last [3]string
	counts := map[[3]string]int{}
	for start, end := range script.Words(text) {
		last = [3]string{last[1], last[2], text[start:end]}
		counts[last]++
		most = max(most, counts[last])
	}
	return most
}

func smallWords(text string) (n int) {
	for start := range script.Words(text) {
		if unicode.IsLower(script.First(text[start:])) {
			n++
		}
	}
	return n
}
