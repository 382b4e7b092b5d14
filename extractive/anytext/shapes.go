package anytext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/extractive/internal/ranker"
	"github.com/plumb/plumb/internal/text/words"
)

// shapes is the lexicon of a model without a vocabulary. All that it says of a
// word is part of the file format.
type shapes struct{}

// The rows of the vectors.
const (
	numberRow   = iota
	unspacedRow // a character of a script without spaces
	letterRow   // a word of one letter; longer words follow, up to longWord

	longWord    = 12
	stemLetters = 5
)

func (shapes) Rows() int { return letterRow + longWord }

func (shapes) LookUp(s *words.Scanner) ranker.Entry {
	word := s.String()
	switch first, _ := utf8.DecodeRuneInString(word); {
	case unicode.IsDigit(first):
		return ranker.Entry{Row: numberRow, Rarity: 3, Letters: utf8.RuneCountInString(word), Stem: word}
	case unspaced(first):
		return ranker.Entry{Row: unspacedRow, Rarity: 2, Letters: 3, Stem: word}
	}
	stem, letters := stemOf(word)
	letters = min(letters, longWord)
	// In every language the common words are the short ones.
	rarity := min(max(0.7*float32(letters)-1, 0.3), 4.5)
	return ranker.Entry{Row: int32(letterRow + letters - 1), Rarity: rarity, Letters: letters, Stem: stem}
}

func unspaced(r rune) bool {
	return r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao,
		unicode.Khmer, unicode.Myanmar)
}

// stemOf returns the first stemLetters of a word, and how many letters it has.
// Most languages inflect at the end, so no more need be known of them.
func stemOf(word string) (stem string, letters int) {
	if word[0] >= utf8.RuneSelf {
		word = withoutArticle(strings.Map(dropPointing, word))
	}
	stem = word
	for i, r := range word {
		if letters >= stemLetters && len(stem) == len(word) {
			stem = word[:i]
		}
		letters++
		if '가' <= r && r <= '힣' {
			letters += 2 // a syllable of Hangul is two or three letters
		}
	}
	return stem, max(letters, 1)
}

// dropPointing drops the marks that writers add at will: stress, and the vowels of Arabic and Hebrew.
func dropPointing(r rune) rune {
	const firstIndic = 0x0900 // from here on, marks are spelling
	if r >= 0x0300 && r < firstIndic && unicode.Is(unicode.Mn, r) {
		return -1
	}
	return r
}

// withoutArticle drops Arabic's article, alone or after a particle. It is written
// as part of the word, and would take up most of a stem.
func withoutArticle(word string) string {
	for _, article := range []string{"ال", "وال", "بال", "كال", "فال", "لل"} {
		if rest, ok := strings.CutPrefix(word, article); ok && utf8.RuneCountInString(rest) >= 3 {
			return rest
		}
	}
	return word
}

// Gap gives other scripts' punctuation the English form that the model was trained on.
func (shapes) Gap(text string) string {
	if text == "'" || text == "’" { // an elision, as in l'île, opens no quotation
		return ""
	}
	return strings.Map(func(r rune) rune {
		switch r {
		case '，', '、', '،':
			return ','
		case '：', '；', '؛':
			return ':'
		case '«', '»', '‹', '›', '„', '‚', '「', '」', '『', '』':
			return '"'
		case '（', '【':
			return '('
		case '）', '】':
			return ')'
		case '？', '؟':
			return '?'
		}
		return r
	}, text)
}
