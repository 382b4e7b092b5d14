package rouge

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

// Each profile's tokenizer is a fold: it appends a line's tokens to dst, with one
// or more spaces between them.

// asciiFold maps a letter or digit to its lower case, and other bytes to a space.
var asciiFold = func() (table [256]byte) {
	for c := range table {
		switch {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9':
			table[c] = byte(c)
		case 'A' <= c && c <= 'Z':
			table[c] = byte(c - 'A' + 'a')
		default:
			table[c] = ' '
		}
	}
	return table
}()

// foldASCII keeps the runs of ASCII letters and digits, and reports whether the
// line was all ASCII.
func foldASCII(dst []byte, line string) (_ []byte, ascii bool) {
	start := len(dst)
	dst = slices.Grow(dst, len(line))[:start+len(line)]
	folded := dst[start:][:len(line)]
	var union byte
	for i := range folded {
		union |= line[i]
		folded[i] = asciiFold[line[i]]
	}
	return dst, union < utf8.RuneSelf
}

func foldPerl(dst []byte, line string) []byte {
	dst, _ = foldASCII(dst, line)
	return dst
}

// lowersToASCII holds the two letters that Python's str.lower takes into ASCII:
// the Kelvin sign, and the dotted capital I, whose dot then ends the word.
var lowersToASCII = strings.NewReplacer("\u212a", "k", "\u0130", "i ")

func foldGoogle(dst []byte, line string) []byte {
	folded, ascii := foldASCII(dst, line)
	if ascii {
		return folded
	}
	return foldPerl(dst, lowersToASCII.Replace(line))
}

func foldUnicode(dst []byte, line string) []byte {
	if folded, ascii := foldASCII(dst, line); ascii {
		return folded
	}
	// Normalising is slow, so it is kept to the words that need it.
	for word := range strings.SplitSeq(line, " ") {
		if folded, ascii := foldASCII(dst, word); ascii {
			dst = folded
		} else {
			dst = appendWords(dst, normalize(word))
		}
		dst = append(dst, ' ')
	}
	return dst
}

// appendWords appends the tokens of normalised text.
func appendWords(dst []byte, text string) []byte {
	inToken, alone := false, false // alone: the token is one character, and only marks may join it
	for _, r := range text {
		switch {
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			unspaced := r >= firstUnspaced && !unicode.IsDigit(r) && unicode.Is(unspacedScripts, r)
			if unspaced || alone {
				dst = append(dst, ' ')
			}
			inToken, alone = true, unspaced
		case !inToken || !unicode.IsMark(r):
			inToken, alone, r = false, false, ' '
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}

const firstUnspaced = 0x0e00

// unspacedScripts holds the scripts that put no spaces between words.
var unspacedScripts = rangetable.Merge(
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Bopomofo, unicode.Yi,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
	unicode.Tai_Le, unicode.New_Tai_Lue, unicode.Tai_Tham, unicode.Tai_Viet, unicode.Ahom,
	unicode.Balinese, unicode.Javanese, unicode.Buginese, unicode.Tangut, unicode.Nushu,
	rangetable.New('ー', '〆'), // shared between scripts
)

var caseFolder = cases.Fold() // stateless

// normalize makes equal the spellings that differ only in case, in encoding, or
// in invisible characters.
func normalize(text string) string {
	text = norm.NFKC.String(strings.Map(dropInvisible, text))
	// Folding swaps the two cases of Cherokee, where it should merge them.
	return norm.NFKC.String(strings.ToLower(caseFolder.String(text)))
}

// dropInvisible removes soft hyphens, joiners, direction marks and variation
// selectors. The zero-width space stays, since it separates words.
func dropInvisible(r rune) rune {
	const softHyphen, zeroWidthSpace = '\u00ad', '\u200b'
	if r >= softHyphen && r != zeroWidthSpace &&
		unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
		return -1
	}
	return r
}

func isNotASCII(r rune) bool { return r >= utf8.RuneSelf }
