package words

import (
	"iter"
	"slices"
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
				previous, previousEnd = word, s.end
				if !unicode.Is(unicode.Han, r) {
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
		letters++
		if letters > kept {
			return word[:i]
		}
	}
	if last, size := utf8.DecodeLastRuneInString(word); letters > 3 && strings.ContainsRune("aeiouyаеиоуыья", last) {
		return word[:len(word)-size]
	}
	return word
}

// Akin returns a measure of how far another word stands for the given one, from 1 for a form of it to 0 for
// a stranger. It goes by the letters that they share, and so needs to know nothing of a language:
// "мостом" is a form of "моста", "septicemic" is near to "septicemia", and "Hafenbrücken" to "Brücke".
// In English the words of one stem are forms too.
func (l Language) Akin(word string) func(other string) float32 {
	stem := l.Stem(word)
	letters := []rune(unaccented(word))
	return func(other string) float32 {
		switch {
		case other == word:
			return 1
		case IsNumber(word) || IsNumber(other):
			return 0
		// A stemmer leaves the first letter alone, which spares stemming most words.
		case l == English && (other[0] == stem[0] || other[0] >= utf8.RuneSelf) && l.Stem(other) == stem:
			return 1
		}
		var buffer [32]rune
		others := buffer[:0]
		for _, r := range unaccented(other) {
			others = append(others, r)
		}
		if l == English {
			return 0.7 * kinshipOf(letters, others, 5) // its forms have been found, so this is a relative at most
		}
		return kinshipOf(letters, others, 4)
	}
}

// kinshipOf goes by the longest run of letters that begins one word and lies in the other.
// That must be long or most of the shorter word, and the more else the two have, the less they are akin.
func kinshipOf(a, b []rune, shortestRoot int) float32 {
	const longestWord, longestEnding, longRoot = 48, 3, 7
	if slices.Equal(a, b) {
		return 1
	}
	shorter, longer := min(len(a), len(b)), max(len(a), len(b))
	if shorter < shortestRoot || longer > longestWord {
		return 0
	}
	root := sharedStart(a, b)
	isMost := func(root int) bool { return root >= shortestRoot && 100*root >= 65*shorter }
	if isMost(root) && longer-root <= longestEnding {
		return 1
	}
	for _, pair := range [][2][]rune{{a, b}, {b, a}} {
		inner, end := longestInside(pair[0], pair[1])
		if inner <= shortestRoot { // within a word, so short a run is shared by chance
			continue
		}
		if isMost(inner) && len(pair[0])-inner <= longestEnding && len(pair[1])-end <= longestEnding {
			return 0.75 // a compound is a kind of the word that it ends in
		}
		root = max(root, inner)
	}
	if !isMost(root) && root < longRoot {
		return 0
	}
	shared := float32(2*root) / float32(shorter+longer)
	return shared * shared * shared
}

func sharedStart(a, b []rune) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// longestInside returns how much of the start of part is found within word, and where in word that ends.
func longestInside(part, word []rune) (longest, end int) {
	for at := 1; at < len(word); at++ {
		if n := sharedStart(part, word[at:]); n > longest {
			longest, end = n, at+n
		}
	}
	return longest, end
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
