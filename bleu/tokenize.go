package bleu

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/intern"
)

// A tokenizer does in one pass what SacreBLEU does with several regular expressions.
//
// One of those matches a mark of punctuation together with the character before it, unless that is a digit, and sets
// the mark apart. Matches cannot overlap, so in a run of marks only every other one is matched. A mark that was not
// matched stays attached to a digit that follows it: "a..5" gives "a", "." and ".5".
type tokenizer struct {
	in, out []byte
}

// tokenize returns the tokens of line with spaces between them, padded for
// intern.Table.AppendFields. The result is valid until the next call.
func (t *tokenizer) tokenize(kind Tokenizer, line string) []byte {
	line = strings.TrimRightFunc(line, isSpace)
	out := t.out[:0]
	switch kind {
	case Tokenize13a:
		t.in = append(t.in[:0], ' ')
		t.in = append(t.in, unescape(line)...)
		t.in = append(t.in, ' ')
		out = splitASCII(out, t.in)
	case TokenizeIntl:
		out = splitInternational(out, line)
	case TokenizeZh:
		t.in = isolate(t.in[:0], strings.TrimLeftFunc(line, isSpace), isChinese)
		out = splitASCII(out, t.in)
	case TokenizeChar:
		out = isolate(out, line, func(rune) bool { return true })
	case TokenizeNone:
		out = isolate(out, line, func(rune) bool { return false })
	}
	t.out = append(out, intern.Padding...)
	return t.out
}

// isSpace is Python's str.isspace, which also counts the four ASCII separators.
func isSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

// escapes are undone one after another, so "&amp;lt;" ends as "<".
var escapes = []struct{ old, new string }{
	{"<skipped>", ""}, {"-\n", ""}, {"&quot;", `"`}, {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"},
}

func unescape(line string) string {
	if strings.IndexByte(line, '&') < 0 && strings.IndexByte(line, '<') < 0 && strings.IndexByte(line, '\n') < 0 {
		return line
	}
	for _, e := range escapes {
		line = strings.ReplaceAll(line, e.old, e.new)
	}
	return line
}

// What splitASCII does with a byte.
const (
	plain      = iota
	symbol     // always a token of its own
	point      // the same, unless it lies within a number
	hyphen     // the same, only after a digit
	maybeSpace // it may begin white space other than ' '
)

var byteClass = func() (table [256]uint8) {
	for class, members := range [...]string{
		symbol:     "!\"#$%&()*+/:;<=>?@[\\]^_`{|}~",
		point:      ".,",
		hyphen:     "-",
		maybeSpace: "\t\n\v\f\r\x1c\x1d\x1e\x1f\xc2\xe1\xe2\xe3",
	} {
		for i := range len(members) {
			table[members[i]] = uint8(class)
		}
	}
	return table
}()

// splitASCII sets ASCII punctuation apart, as mteval-v13a does.
func splitASCII(dst, text []byte) []byte {
	copied := 0   // text[:copied] is in dst
	matched := -1 // the last point that was matched with the character before it
	for i, c := range text {
		class := byteClass[c]
		if class == plain {
			continue
		}
		switch class {
		case maybeSpace:
			if r, size := utf8.DecodeRune(text[i:]); isSpace(r) {
				dst = append(dst, text[copied:i]...)
				dst = append(dst, ' ')
				copied = i + size
			}
			continue
		case hyphen:
			if i == 0 || !isDigit(text[i-1]) {
				continue
			}
		case point:
			if i > 0 && i-1 != matched && !isDigit(text[i-1]) {
				matched = i
			} else if i+1 == len(text) || isDigit(text[i+1]) {
				continue
			}
		}
		dst = append(dst, text[copied:i]...)
		dst = append(dst, ' ', c, ' ')
		copied = i + 1
	}
	return append(dst, text[copied:]...)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// splitInternational sets punctuation and symbols apart, as mteval-v14 does.
func splitInternational(dst []byte, text string) []byte {
	canMatch := false // the character before is neither a number nor a mark that was matched
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		char, rest := text[:size], text[size:]
		if unicode.IsPunct(r) {
			next, _ := utf8.DecodeRuneInString(rest)
			alone := canMatch || rest != "" && !unicode.IsNumber(next)
			dst = appendChar(dst, r, char, alone)
			canMatch = !canMatch
		} else {
			dst = appendChar(dst, r, char, unicode.IsSymbol(r))
			canMatch = !unicode.IsNumber(r)
		}
		text = rest
	}
	return dst
}

// isolate appends text, making a token of each character for which alone holds.
func isolate(dst []byte, text string, alone func(rune) bool) []byte {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		dst = appendChar(dst, r, text[:size], alone(r))
		text = text[size:]
	}
	return dst
}

// appendChar appends char, the bytes of r, with any white space as ' '.
func appendChar(dst []byte, r rune, char string, alone bool) []byte {
	switch {
	case isSpace(r):
		return append(dst, ' ')
	case alone:
		dst = append(dst, ' ')
		dst = append(dst, char...)
		return append(dst, ' ')
	}
	return append(dst, char...)
}

func isChinese(r rune) bool { return unicode.Is(chinese, r) }

// chinese is what SacreBLEU's zh tokenizer takes for Chinese. Its first range,
// general punctuation and symbols, comes from misreading U+20000 to U+2A6D6 as
// four-digit escapes. Published scores depend on that.
var chinese = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x2001, Hi: 0x2a6d, Stride: 1},
	{Lo: 0x2e80, Hi: 0x2fdf, Stride: 1},
	{Lo: 0x2ff0, Hi: 0x303f, Stride: 1},
	{Lo: 0x3100, Hi: 0x312f, Stride: 1},
	{Lo: 0x31a0, Hi: 0x31ef, Stride: 1},
	{Lo: 0x3200, Hi: 0x4db5, Stride: 1},
	{Lo: 0x4e00, Hi: 0x9fbb, Stride: 1},
	{Lo: 0xf900, Hi: 0xfa2d, Stride: 1},
	{Lo: 0xfa30, Hi: 0xfa6a, Stride: 1},
	{Lo: 0xfa70, Hi: 0xfad9, Stride: 1},
	{Lo: 0xfe10, Hi: 0xfe1f, Stride: 1},
	{Lo: 0xfe30, Hi: 0xfe4f, Stride: 1},
	{Lo: 0xff00, Hi: 0xffef, Stride: 1},
}}
