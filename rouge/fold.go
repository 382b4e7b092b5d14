package rouge

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/plumb/plumb/internal/text/script"
)

// Each profile's tokenizer is a fold: it appends a line's tokens to dst, with one
// or more spaces between them.

// foldASCII keeps the runs of ASCII letters and digits, and reports whether the
// line was all ASCII.
func foldASCII(dst []byte, line string) (_ []byte, ascii bool) {
	start := len(dst)
	dst = append(dst, line...)
	dst = append(dst, "       "...) // to fill the last eight bytes
	var union uint64                // of all the bytes' bits
	for rest := dst[start:]; len(rest) >= 8; rest = rest[8:] {
		eight := binary.LittleEndian.Uint64(rest)
		union |= eight
		binary.LittleEndian.PutUint64(rest, foldEight(eight))
	}
	return dst[:start+len(line)], union&highBits == 0
}

// The lowest and the highest bit of each of eight bytes.
const (
	lowBits  = 0x0101010101010101
	highBits = lowBits << 7
)

// foldEight maps each byte that is a letter or a digit to its lower case, and the
// others to a space.
func foldEight(eight uint64) uint64 {
	const spaces = lowBits * ' ' // also the bit that lower case and digits have
	low := eight &^ highBits
	alphanumeric := inRange(low|spaces, 'a', 'z') | inRange(low, '0', '9')
	kept := alphanumeric &^ eight & highBits // 0x80 in each such byte that is ASCII
	mask := kept - kept>>7                   // 0x7f in those bytes
	return eight&mask | spaces
}

// inRange sets the high bit of each byte that lies from first to last. All must be ASCII.
func inRange(eight, first, last uint64) uint64 {
	return (eight + lowBits*(0x80-first)) &^ (eight + lowBits*(0x7f-last))
}

func foldPerl(dst []byte, line string) []byte {
	dst, _ = foldASCII(dst, line)
	return dst
}

func foldGoogle(dst []byte, line string) []byte {
	folded, ascii := foldASCII(dst, line)
	if ascii {
		return folded
	}
	// Python's str.lower takes two letters into ASCII: the Kelvin sign, and the
	// dotted capital I, whose dot then ends the word.
	line = strings.ReplaceAll(line, "\u212a", "k")
	return foldPerl(dst, strings.ReplaceAll(line, "\u0130", "i "))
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
	inToken := false
	alone := false // the token is one character, and only marks may join it
	for _, r := range text {
		switch {
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			unspaced := script.InUnspacedScript(r) && !unicode.IsDigit(r)
			if unspaced || alone {
				dst = append(dst, ' ')
			}
			inToken, alone = true, unspaced
		case !inToken || !unicode.IsMark(r):
			inToken, alone = false, false
			r = ' '
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}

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
