package tokenizer

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A wordPiece is BERT's model: it takes the longest piece that begins the rest of
// a word, and a word that it cannot finish is unknown as a whole.
type wordPiece struct {
	opening, inner trie
	unknown        int
	maxRunes       int
}

func newWordPiece(m *model, special map[int]bool) *wordPiece {
	w := &wordPiece{unknown: m.unknown(), maxRunes: cmp.Or(m.MaxWordRunes, 100)}
	for token, id := range m.Vocab.ids {
		if special[id] {
			continue
		}
		w.opening.put(token, id)
		if rest, ok := strings.CutPrefix(token, m.Prefix); ok {
			w.inner.put(rest, id)
		}
	}
	return w
}

func (w *wordPiece) encode(e *encoding, word string) {
	start, tooLong := len(e.ids), utf8.RuneCountInString(word) > w.maxRunes
	for pieces := &w.opening; word != ""; pieces = &w.inner {
		length, id := pieces.longest(word)
		if length == 0 || tooLong {
			e.ids = append(e.ids[:start], w.unknown)
			return
		}
		e.ids, word = append(e.ids, id), word[length:]
	}
}

// joinWordPiece is the WordPiece decoder.
func (s *stage) joinWordPiece(token string) string {
	if rest, ok := strings.CutPrefix(token, s.Prefix); ok && s.Prefix != "" {
		return rest
	}
	if s.CleanUp {
		return cleanUpSpaces(" " + token)
	}
	return " " + token
}

// normalizeForBERT is the BertNormalizer.
func (s *stage) normalizeForBERT(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range text {
		switch {
		case ' ' <= r && r <= '~':
			out.WriteByte(byte(r))
		case s.CleanText && (r == utf8.RuneError ||
			unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) && !strings.ContainsRune("\t\n\r", r)):
		case s.CleanText && unicode.IsSpace(r):
			out.WriteByte(' ')
		case s.SplitChinese && unicode.Is(ideographs, r):
			out.WriteString(" " + string(r) + " ")
		default:
			out.WriteRune(r)
		}
	}
	text = out.String()
	if valueOr(s.StripAccents, s.Lowercase) {
		text = without(unicode.Mn, norm.NFD.String(text))
	}
	if s.Lowercase {
		text = lower(text)
	}
	return text
}

// ideographs are what the tokenizers library takes for Chinese characters.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{{0x3400, 0x4dbf, 1}, {0x4e00, 0x9fff, 1}, {0xf900, 0xfaff, 1}},
	R32: []unicode.Range32{{0x20000, 0x2a6df, 1}, {0x2a700, 0x2b81f, 1}, {0x2b920, 0x2ceaf, 1}, {0x2f800, 0x2fa1f, 1}},
}
