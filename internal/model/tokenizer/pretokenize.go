package tokenizer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// space is how SentencePiece writes one.
const space = "▁"

// withPreTokenizer returns an encoder that cuts a text into words for next.
func withPreTokenizer(s *stage, next encoder) (_ encoder, err error) {
	for _, s := range slices.Backward(s.steps()) {
		next, err = s.preTokenizer(next)
		if err != nil {
			return nil, err
		}
	}
	return next, nil
}

func (s *stage) preTokenizer(next encoder) (encoder, error) {
	switch s.Type {
	case "ByteLevel":
		return byteLevel(s, next), nil
	case "SentencePiece":
		return markSpaces(s, next), nil
	case "Metaspace":
		return metaspace(s, next), nil
	case "WhitespaceSplit":
		return split(runes(unicode.IsSpace), removed, false, next), nil
	case "BertPreTokenizer":
		return split(runes(unicode.IsSpace), removed, false, split(runes(isPunctuation), isolated, false, next)), nil
	case "CharDelimiterSplit":
		return split(literal(s.Delimiter), removed, false, next), nil
	case "Whitespace":
		words, err := regex(`\w+|[^\w\s]+`)
		return split(words, removed, true, next), err
	case "Digits":
		if s.IndividualDigits {
			return split(runes(unicode.IsNumber), isolated, false, next), nil
		}
		return split(runes(unicode.IsNumber), contiguous, false, next), nil
	case "Punctuation":
		b, err := s.behavior()
		return split(runes(isPunctuation), b, false, next), err
	case "Split":
		b, err1 := s.behavior()
		p, err2 := s.pattern()
		return split(p, b, s.Invert, next), cmp.Or(err1, err2)
	}
	return nil, fmt.Errorf("the pre-tokenizer %q is not supported", s.Type)
}

func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r <= unicode.MaxASCII && unicode.IsSymbol(r)
}

// reserve makes room to write n bytes, and returns where they will start. Words
// that were written before stay valid.
func (e *encoding) reserve(n int) (start int) {
	if e.written.Cap()-e.written.Len() < n {
		e.written.Reset()
		e.written.Grow(max(n, 256))
	}
	return e.written.Len()
}

// markSpaces does to spaces what SentencePiece does. It leaves the text in one piece.
func markSpaces(s *stage, next encoder) encoder {
	prefix := valueOr(s.AddPrefixSpace, true)
	return func(e *encoding, text string) {
		start := e.reserve(len(space) + len(text) + (len(space)-1)*strings.Count(text, " "))
		if prefix {
			e.written.WriteString(space)
		}
		for i := range len(text) {
			if text[i] != ' ' {
				e.written.WriteByte(text[i])
			} else if !s.collapseSpaces || i > 0 && text[i-1] != ' ' {
				e.written.WriteString(space)
			}
		}
		text = e.written.String()[start:]
		if s.collapseSpaces {
			text = strings.TrimRight(text, space)
		}
		next(e, text)
	}
}

// metaspace is the tokenizers library's counterpart of markSpaces.
func metaspace(s *stage, next encoder) encoder {
	mark, scheme := cmp.Or(s.Replacement, space), s.prependScheme()
	if valueOr(s.Split, true) {
		next = split(literal(mark), mergedWithNext, false, next)
	}
	return func(e *encoding, text string) {
		text = strings.ReplaceAll(text, " ", mark)
		if (scheme == "always" || scheme == "first" && len(e.ids) == e.start) && !strings.HasPrefix(text, mark) {
			start := e.reserve(len(mark) + len(text))
			e.written.WriteString(mark)
			e.written.WriteString(text)
			text = e.written.String()[start:]
		}
		next(e, text)
	}
}

// prependScheme says which stretches between added tokens get a space before them: always, first or never.
func (s *stage) prependScheme() string {
	if !valueOr(s.AddPrefixSpace, true) {
		return "never"
	}
	return cmp.Or(s.PrependScheme, "always")
}
