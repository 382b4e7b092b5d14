// Package tokenizer turns text into the token ids of T5, BART and Marian
// checkpoints, and back.
//
// It reads the files that transformers saves and gives the ids that
// transformers gives. Where the tokenizers library and SentencePiece disagree
// about a T5 vocabulary, it follows SentencePiece, which made the training data.
package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWordBytes bounds the scratch space of encoding. A longer word, which is far
// more than any model reads, is encoded in parts of this size.
const maxWordBytes = 1 << 18

// A Tokenizer never changes, and is safe for concurrent use. Its time and
// memory are linear in the length of a text.
type Tokenizer struct {
	source, target encoder
	first, last    []int // the ids around every text
	added          []addedToken
	addedIndex     trie                  // content → index in added
	tokens         []string              // by id; empty if decoding skips it
	join           func([]string) string // tokens → text
	cleanUp        bool
	size           int
}

// An encoder appends the ids of a text that holds no added token.
type encoder func(ids []int, text string) []int

// An addedToken is found in the text as it stands, before the rest is split.
type addedToken struct {
	ID         int    `json:"id"`
	Content    string `json:"content"`
	Special    bool   `json:"special"`     // left out when decoding
	TrimLeft   bool   `json:"lstrip"`      // swallows the white space before it
	TrimRight  bool   `json:"rstrip"`      // and after it
	SingleWord bool   `json:"single_word"` // is not matched inside a word
}

// Encode returns the ids of a source text, with the model's start and end tokens.
func (t *Tokenizer) Encode(text string) []int { return t.encode(text, t.source) }

// EncodeTarget is Encode for a text in the language that the model writes.
func (t *Tokenizer) EncodeTarget(text string) []int { return t.encode(text, t.target) }

// Size returns a number above every id that encoding gives.
func (t *Tokenizer) Size() int { return t.size }

func (t *Tokenizer) encode(text string, plain encoder) []int {
	ids := append(make([]int, 0, len(text)/3+4), t.first...)
	for text != "" {
		before, token, after := t.cutAtAdded(text)
		if before != "" {
			ids = plain(ids, before)
		}
		if token != nil {
			ids = append(ids, token.ID)
		}
		text = after
	}
	return append(ids, t.last...)
}

// cutAtAdded cuts text around its leftmost, longest added token, if it has one.
func (t *Tokenizer) cutAtAdded(text string) (before string, token *addedToken, after string) {
	for i := range len(text) {
		length, index := t.addedIndex.longest(text[i:])
		if length == 0 {
			continue
		}
		before, token, after = text[:i], &t.added[index], text[i+length:]
		if token.SingleWord && touchesWord(before, after) {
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
	word := []*unicode.RangeTable{unicode.L, unicode.M, unicode.Nd, unicode.Pc}
	return unicode.In(left, word...) || unicode.In(right, word...)
}

// Decode returns the text of generated ids. It skips special tokens, and ids
// that have no token: a model's vocabulary is often padded.
func (t *Tokenizer) Decode(ids []int) string {
	tokens := make([]string, 0, len(ids))
	for _, id := range ids {
		if 0 <= id && id < len(t.tokens) && t.tokens[id] != "" {
			tokens = append(tokens, t.tokens[id])
		}
	}
	text := t.join(tokens)
	if t.cleanUp {
		text = cleanUpSpaces(text)
	}
	return text
}

// cleanUpSpaces is transformers' clean_up_tokenization_spaces. Each
// replacement sees the result of those before it.
func cleanUpSpaces(text string) string {
	for _, spaced := range []string{" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're"} {
		text = strings.ReplaceAll(text, spaced, strings.TrimSpace(spaced))
	}
	return text
}
