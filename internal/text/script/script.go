// Package script tells where words begin and end, in scripts with spaces and without.
package script

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"
)

// InWord reports whether r is a letter, a digit or an accent.
func InWord(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// HasWord reports whether text has a letter or a digit. A mark alone is no word: many emoji end in one.
func HasWord(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return InWord(r) && !unicode.IsMark(r) })
}

// Space reports whether r may be trimmed from a sentence. Not all that is [Blank]
// may: a joiner or a mark of direction changes how its neighbours are shown.
func Space(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' }

// Blank reports whether r is a space, or has nothing to show.
func Blank(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Cc) }

// AllBlank reports whether text has nothing to show.
func AllBlank(text string) bool { return strings.TrimLeftFunc(text, Blank) == "" }

// unspacedScripts holds the scripts that put no spaces between words. Thai comes first in Unicode.
var unspacedScripts = rangetable.Merge(
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Bopomofo, unicode.Yi,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
	unicode.Tai_Le, unicode.New_Tai_Lue, unicode.Tai_Tham, unicode.Tai_Viet, unicode.Ahom,
	unicode.Balinese, unicode.Javanese, unicode.Buginese, unicode.Tangut, unicode.Nushu,
	rangetable.New('ー', '〆'), // shared between scripts
)

const startOfThai = 0x0E00

// InUnspacedScript reports whether r belongs to a script that has no spaces between words, such as Han, kana or Thai.
// The scores of package rouge depend on this set.
func InUnspacedScript(r rune) bool { return r >= startOfThai && unicode.Is(unspacedScripts, r) }

// Unspaced reports whether r is written with no space beside it. That is so if it is [InUnspacedScript], or one of the
// stops, signs and full-width forms that Chinese and Japanese share.
func Unspaced(r rune) bool {
	return '\u3000' <= r && r <= '\u30FF' || '\uFF00' <= r && r <= '\uFF65' || InUnspacedScript(r)
}

// First returns the first character of text, or [utf8.RuneError] if it is empty.
func First(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// Last is [First] for the last character.
func Last(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// Edge reports whether a place in text is not within a word.
func Edge(text string, at int) bool {
	before, after := Last(text[:at]), First(text[at:])
	if !InWord(before) || !InWord(after) {
		return true
	}
	return (Unspaced(before) || Unspaced(after)) && !unicode.IsMark(after)
}

// Words yields the start and end of each word. In a script without spaces, that is each letter.
func Words(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := -1
		for i, r := range text {
			if start >= 0 && Edge(text, i) {
				if !yield(start, i) {
					return
				}
				start = -1
			}
			if start < 0 && InWord(r) {
				start = i
			}
		}
		if start >= 0 {
			yield(start, len(text))
		}
	}
}

// FindWord returns the first place where text has word, and not within a longer one, or -1.
func FindWord(text, word string) int {
	for from := 0; word != ""; from++ {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		from += i
		if Edge(text, from) && Edge(text, from+len(word)) {
			return from
		}
	}
	return -1
}
