package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// GPT-2's vocabulary spells each byte as a printable character: itself where it is
// one in Latin-1, and otherwise the next free one from U+0100.
var byteToRune, runeToByte = func() (runes [256]rune, bytes map[rune]byte) {
	bytes = map[rune]byte{}
	free := rune(0x100)
	for b := range rune(256) {
		r := b
		if b == ' ' || !unicode.IsPrint(b) {
			r = free
			free++
		}
		runes[b], bytes[r] = r, byte(b)
	}
	return runes, bytes
}()

// byteLevel is the pre-tokenizer that cuts text into GPT-2's words and spells their bytes.
func byteLevel(s *stage, next encoder) encoder {
	prefix, split := valueOr(s.AddPrefixSpace, false), valueOr(s.UseRegex, true)
	return func(e *encoding, text string) {
		if prefix && text[0] != ' ' {
			text = " " + text
		}
		for text != "" {
			n := min(len(text), maxWordBytes)
			if split {
				n = wordLength(text[:n])
			}
			start := e.reserve(2 * n)
			for i := range n {
				e.written.WriteRune(byteToRune[text[i]])
			}
			next(e, e.written.String()[start:])
			text = text[n:]
		}
	}
}

// unspell returns the bytes that a token spells.
func unspell(token string) string {
	text := make([]byte, 0, 32)
	for _, r := range token {
		b, ok := runeToByte[r]
		if !ok { // an added token, which is spelled as it reads
			return token
		}
		text = append(text, b)
	}
	return string(text)
}

// wordLength returns the length of the first match in text, which is not empty, of
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
func wordLength(text string) int {
	for _, contraction := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
		if strings.HasPrefix(text, contraction) {
			return len(contraction)
		}
	}
	body := text
	if len(text) > 1 && text[0] == ' ' {
		body = text[1:]
	}
	first, _ := utf8.DecodeRuneInString(body)
	class := classOf(first)
	rest := strings.TrimLeftFunc(body, func(r rune) bool { return classOf(r) == class })
	n := len(text) - len(rest)
	if _, last := utf8.DecodeLastRuneInString(text[:n]); class == whiteSpace && rest != "" && n > last {
		return n - last // the last space is left for the next word
	}
	return n
}

type runeClass int

const (
	letter runeClass = iota
	number
	whiteSpace
	other
)

func classOf(r rune) runeClass {
	switch {
	case unicode.IsLetter(r):
		return letter
	case unicode.IsNumber(r):
		return number
	case unicode.IsSpace(r):
		return whiteSpace
	}
	return other
}
