package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/plumb/plumb/internal/text/stem"
)

// Content yields the words of text that are not function words of l. A script
// without spaces gives each pair of neighbouring characters, and Han characters
// count alone as well.
func (l Language) Content(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var s Scanner
		previous, previousEnd := "", -1 // a character of a script without spaces
		for s.Reset(text); s.Next(); {
			word := s.String()
			if l.IsFunction(word) {
				continue
			}
			if r, _ := utf8.DecodeRuneInString(word); r >= firstUnspaced && classOf(r) == ideograph {
				if s.start == previousEnd && !yield(previous+word) {
					return
				}
				if previous, previousEnd = word, s.end; !unicode.Is(unicode.Han, r) {
					continue
				}
			}
			if !yield(word) {
				return
			}
		}
	}
}

// Stem returns what the forms of a word have in common: Porter's stem in English,
// and otherwise the first five letters, without accents or a last vowel.
func (l Language) Stem(word string) string {
	const kept = 5
	if IsNumber(word) {
		return word
	}
	word = unaccented(word)
	if l == English {
		return stem.NLTK(word)
	}
	letters := 0
	for i := range word {
		if letters++; letters > kept {
			return word[:i]
		}
	}
	if last, size := utf8.DecodeLastRuneInString(word); letters > 3 && strings.ContainsRune("aeiouyаеиоуыья", last) {
		return word[:len(word)-size]
	}
	return word
}

// Akin returns a test of whether a word is a form of the given one. Outside
// English, that is a word that holds all of it but an ending, or that it so holds:
// "Brücke" is akin to "Hafenbrücken", and "моста" to "мостом".
func (l Language) Akin(word string) func(other string) bool {
	if l == English || IsNumber(word) {
		stem := l.Stem(word)
		return func(other string) bool {
			// A stemmer leaves the first letter alone, which spares stemming most words.
			return (other[0] == stem[0] || other[0] >= utf8.RuneSelf) && l.Stem(other) == stem
		}
	}
	word = unaccented(word)
	root := withoutEnding(word)
	return func(other string) bool {
		other = unaccented(other)
		return other == word || holds(other, root) || strings.HasPrefix(word, withoutEnding(other)) && holds(word, withoutEnding(other))
	}
}

const shortestRoot = 4

// withoutEnding drops up to a quarter of word, and three letters at most.
func withoutEnding(word string) string {
	letters := []rune(word)
	n := len(letters)
	return string(letters[:n-max(0, min(3, (n+1)/4, n-shortestRoot))])
}

// holds reports whether root is in word. A short one counts only at the start of a word little longer.
func holds(word, root string) bool {
	if n := utf8.RuneCountInString(root); n <= shortestRoot {
		return n == shortestRoot && strings.HasPrefix(word, root) && utf8.RuneCountInString(word) <= n+3
	}
	return strings.Contains(word, root)
}

// IsNumber reports whether word, as a [Scanner] gives it, is made of digits.
func IsNumber(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return unicode.IsDigit(r)
}

// unaccented drops the accents of Latin, Greek and Cyrillic letters.
func unaccented(word string) string {
	if norm.NFD.IsNormalString(word) {
		return word
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36F {
			return -1
		}
		return r
	}, norm.NFD.String(word)))
}
