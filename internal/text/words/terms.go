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

// Akin returns a measure of how far a word stands for the given one: 1 for a form
// of it, and 0 for a stranger. Outside English, a form holds all of it but an ending,
// as "мостом" does "моста", or is a compound that ends in one: "Hafenbrücken" is a kind
// of "Brücke". A word that goes on past an ending is about something else, and counts
// for less, as "kostenlose" does for "kostet", and the other way round.
func (l Language) Akin(word string) func(other string) float32 {
	if l == English || IsNumber(word) {
		stem := l.Stem(word)
		return func(other string) float32 {
			// A stemmer leaves the first letter alone, which spares stemming most words.
			if (other[0] == stem[0] || other[0] >= utf8.RuneSelf) && l.Stem(other) == stem {
				return 1
			}
			return 0
		}
	}
	word = unaccented(word)
	root := withoutEnding(word)
	return func(other string) float32 {
		if other = unaccented(other); other == word {
			return 1
		}
		kinship := kinshipOf(other, root)
		if otherRoot := withoutEnding(other); strings.HasPrefix(word, otherRoot) {
			kinship = max(kinship, kinshipOf(word, otherRoot))
		}
		return kinship
	}
}

const shortestRoot, longestEnding = 4, 3

// withoutEnding drops up to a quarter of word, and three letters at most.
func withoutEnding(word string) string {
	letters := []rune(word)
	n := len(letters)
	return string(letters[:n-max(0, min(longestEnding, (n+1)/4, n-shortestRoot))])
}

// kinshipOf says how far word stands for a root in it. A short one counts only at the start, and before an ending.
func kinshipOf(word, root string) float32 {
	const derived = 0.25
	n, at := utf8.RuneCountInString(root), strings.LastIndex(word, root)
	switch {
	case n < shortestRoot || at < 0 || n == shortestRoot && at > 0:
		return 0
	case utf8.RuneCountInString(word[at+len(root):]) <= longestEnding:
		return 1
	case n == shortestRoot:
		return 0
	}
	return derived
}

// IsNumber reports whether word, as a [Scanner] gives it, is made of digits.
func IsNumber(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return unicode.IsDigit(r)
}

// unaccented drops the accents of Latin, Greek and Cyrillic letters.
func unaccented(word string) string {
	if utf8.RuneCountInString(word) == len(word) || norm.NFD.IsNormalString(word) {
		return word
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36F {
			return -1
		}
		return r
	}, norm.NFD.String(word)))
}
