package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// An addedToken is found in a text before the rest is split.
type addedToken struct {
	ID         int    `json:"id"`
	Content    string `json:"content"`
	Special    bool   `json:"special"`     // left out when decoding
	Normalized *bool  `json:"normalized"`  // is sought in normalized text; by default, unless special
	TrimLeft   bool   `json:"lstrip"`      // swallows the white space before it
	TrimRight  bool   `json:"rstrip"`      // and after it
	SingleWord bool   `json:"single_word"` // is not matched inside a word
}

type addedTokens struct {
	list  []addedToken
	index trie // spelling → index in list
}

func (a *addedTokens) add(spelling string, token addedToken) {
	if spelling != "" {
		a.index.put(spelling, len(a.list))
		a.list = append(a.list, token)
	}
}

// split appends the ids of the added tokens in text, and hands what lies between them to between.
func (a *addedTokens) split(e *encoding, text string, between encoder) {
	for text != "" {
		before, token, after := a.cut(text, e.control)
		if before != "" {
			between(e, before)
		}
		if token != nil {
			e.ids = append(e.ids, token.ID)
		}
		text = after
	}
}

// cut cuts text around its leftmost, longest added token, if it has one.
func (a *addedTokens) cut(text string, special bool) (before string, token *addedToken, after string) {
	for i := 0; i < len(text) && a.list != nil; i++ {
		token = nil
		for length, j := range a.index.prefixes(text[i:]) {
			if special || !a.list[j].Special {
				before, after = text[:i], text[i+length:]
				token = &a.list[j]
			}
		}
		if token == nil || token.SingleWord && touchesWord(before, after) {
			continue
		}
		if token.TrimLeft {
			before = strings.TrimRightFunc(before, unicode.IsSpace)
		}
		if token.TrimRight {
			after = strings.TrimLeftFunc(after, unicode.IsSpace)
		}
		return before, token, after
	}
	return text, nil, ""
}

func touchesWord(before, after string) bool {
	left, _ := utf8.DecodeLastRuneInString(before)
	right, _ := utf8.DecodeRuneInString(after)
	return unicode.In(left, wordCharacters...) || unicode.In(right, wordCharacters...)
}

var wordCharacters = []*unicode.RangeTable{unicode.L, unicode.M, unicode.Nd, unicode.Pc}
