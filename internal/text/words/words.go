// Package words cuts text into the tokens that the summarization models see.
//
// A word is a run of letters, digits and combining marks, in lower case and in
// Unicode's composed form. Punctuation only separates words. Scripts written
// without spaces give one word a character.
//
// Corpora come raw or tokenized in the Treebank manner, with hyphens split or
// not. All these forms give the same words, because the splits that such
// tokenizers make inside a run of letters are made here too: "won't" is "wo"
// and "n't", "cannot" is "can" and "not", and "9am" is "9" and "am".
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Split returns the words of text.
func Split(text string) []string {
	var (
		s   Scanner
		out []string
	)
	for s.Reset(text); s.Next(); {
		out = append(out, s.String())
	}
	return out
}

// Count returns the number of words in text.
func Count(text string) int {
	var s Scanner
	n := 0
	for s.Reset(text); s.Next(); {
		n++
	}
	return n
}

// A Scanner reads words one at a time, and stops allocating once its buffer
// fits the longest of them. The zero value is ready for Reset.
type Scanner struct {
	text       string
	start, end int
	word       []byte
}

// Reset starts the scanner on text.
func (s *Scanner) Reset(text string) { s.text, s.start, s.end = text, 0, 0 }

// Bytes returns the current word, valid until the next call of Next.
func (s *Scanner) Bytes() []byte { return s.word }

// String returns the current word. It may share memory with the text.
func (s *Scanner) String() string {
	if spelled := s.text[s.start:s.end]; spelled == string(s.word) {
		return spelled
	}
	return string(s.word)
}

// Span returns the byte offsets of the current word in the text.
func (s *Scanner) Span() (start, end int) { return s.start, s.end }

// Next moves to the next word and reports whether there is one.
func (s *Scanner) Next() bool {
	for s.end < len(s.text) {
		s.start = s.end
		c, size := classAt(s.text, s.start)
		s.end += size
		switch c {
		case separator, mark:
			if s.text[s.start] == '-' && isBracketName(s.text[s.start:]) {
				s.end = s.start + len("-lrb-")
			}
			continue
		case ideograph:
			s.readRun(mark)
		default:
			s.readRun(c)
			s.splitContraction()
		}
		return true
	}
	return false
}

// readRun extends the word over characters of class c and their marks.
func (s *Scanner) readRun(c class) {
	text, end := s.text, s.start
	s.word = s.word[:0]
	for end < len(text) && asciiClass[text[end]] == c {
		s.word = append(s.word, text[end]|0x20) // lowers letters and leaves digits alone
		end++
	}
	if end > s.start && (end == len(text) || text[end] < utf8.RuneSelf) {
		s.end = end
		return
	}
	for end = max(end, s.end); end < len(text); {
		next, size := classAt(text, end)
		if next != c && next != mark {
			break
		}
		end += size
	}
	s.end = end
	s.word = norm.NFC.AppendString(s.word[:0], strings.ToLower(text[s.start:end]))
}

// splitContraction shortens the word to its first half if the Treebank would
// split it, or completes it if it is the "n" of "n't".
func (s *Scanner) splitContraction() {
	if s.word[len(s.word)-1] == 'n' && s.text[s.end-1]|0x20 == 'n' {
		if size := negationLen(s.text[s.end:]); size > 0 && len(s.word) == 1 {
			s.word = append(s.word, "'t"...)
			s.end += size
			return
		} else if size > 0 {
			s.word = s.word[:len(s.word)-1]
			s.end--
		}
	}
	switch string(s.word) {
	case "cannot", "gonna", "gotta", "wanna", "gimme", "lemme":
		if s.end-s.start == len(s.word) {
			s.word, s.end = s.word[:3], s.start+3
		}
	}
}

// negationLen returns the length of the "'t" that begins text and ends a word, or 0.
func negationLen(text string) int {
	rest, ok := strings.CutPrefix(text, "'")
	if !ok {
		rest, ok = strings.CutPrefix(text, "’")
	}
	if !ok || rest == "" || rest[0]|0x20 != 't' {
		return 0
	}
	if len(rest) > 1 {
		if c, _ := classAt(rest, 1); c == letter || c == mark {
			return 0
		}
	}
	return len(text) - len(rest) + 1
}

// isBracketName reports whether text begins with one of the Treebank's names for brackets.
func isBracketName(text string) bool {
	if len(text) < 5 || text[4] != '-' {
		return false
	}
	side, shape := text[1]|0x20, text[2]|0x20
	return (side == 'l' || side == 'r') && (shape == 'r' || shape == 's' || shape == 'c') && text[3]|0x20 == 'b'
}

type class uint8

const (
	separator class = iota
	letter
	digit
	mark
	ideograph // a letter of a script that does not space its words
)

var asciiClass = func() (classes [256]class) {
	for b := range utf8.RuneSelf {
		classes[b] = classOf(rune(b))
	}
	return classes
}()

func classAt(text string, i int) (c class, size int) {
	if b := text[i]; b < utf8.RuneSelf {
		return asciiClass[b], 1
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	return classOf(r), size
}

const firstUnspaced = 0x0E00 // Thai

var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func classOf(r rune) class {
	switch {
	case unicode.IsLetter(r):
		if r >= firstUnspaced && unicode.In(r, unspaced...) {
			return ideograph
		}
		return letter
	case unicode.IsDigit(r):
		return digit
	case unicode.IsMark(r):
		return mark
	}
	return separator
}
