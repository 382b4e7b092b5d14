package bitext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
)

// A Doubt is what looks wrong with a translation.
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
		Sound:  "is sound",
		Copied: "is the same as its source",
		Long:   "is far longer than its source",
		Short:  "is far shorter than its source",
		Loops:  "repeats itself",
		Empty:  "is empty",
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
	case slices.Equal(wordsOf(source), wordsOf(translation)):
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

// repeats returns how often the commonest three words in a row occur. A sign by itself counts as a word.
func repeats(text string) (most int) {
	var last [3]string
	counts := map[[3]string]int{}
	add := func(word string) {
		last = [3]string{last[1], last[2], word}
		counts[last]++
		most = max(most, counts[last])
	}
	for field := range strings.FieldsSeq(text) {
		if !script.HasWord(field) {
			add(field)
		}
		for start, end := range script.Words(field) {
			add(field[start:end])
		}
	}
	return most
}

// wordsOf returns the words of a text, each with a small first letter.
func wordsOf(text string) []string {
	var words []string
	for start, end := range script.Words(text) {
		first, size := utf8.DecodeRuneInString(text[start:])
		words = append(words, string(unicode.ToLower(first))+text[start+size:end])
	}
	return words
}
