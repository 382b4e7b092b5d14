// Package tokenizer turns text into the token ids of T5, BART and Marian
// checkpoints, and back.
//
// It reads the files that transformers saves and gives the ids that
// transformers gives. Where the tokenizers library and SentencePiece disagree
// about a T5 vocabulary, it follows SentencePiece, which made the training data.
package tokenizer

import (
	"slices"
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
	addedIndex     trie     // content → index in added
	tokens         []string // by id
	special        map[int]bool
	unknown        int
	byteLevel      bool
	languages      languages
	join           func([]string) string // tokens → text
	cleanUp        bool
	size           int
}

// An encoder appends the ids of a text that holds no added token.
type encoder func(ids []int, text string, control bool) []int

// An addedToken is found in the text as it stands, before the rest is split.
type addedToken struct {
	ID         int    `json:"id"`
	Content    string `json:"content"`
	Special    bool   `json:"special"`     // left out when decoding
	TrimLeft   bool   `json:"lstrip"`      // swallows the white space before it
	TrimRight  bool   `json:"rstrip"`      // and after it
	SingleWord bool   `json:"single_word"` // is not matched inside a word
}

// Options say how [Tokenizer.Pieces] reads a text.
type Options struct {
	Target  bool // it is in the language that the model writes
	Control bool // where it spells a special token, such as </s>, it means that token
}

// Encode returns the ids of a source text as transformers does: with the model's
// start and end tokens, and with any special tokens that the text spells.
func (t *Tokenizer) Encode(text string) []int { return t.framed(text, Options{Control: true}) }

// EncodeTarget is Encode for a text in the language that the model writes.
func (t *Tokenizer) EncodeTarget(text string) []int {
	return t.framed(text, Options{Target: true, Control: true})
}

func (t *Tokenizer) framed(text string, o Options) []int {
	return append(t.appendPieces(append(make([]int, 0, len(text)/3+4), t.first...), text, o), t.last...)
}

// Pieces returns the ids of text alone, with no start or end token.
func (t *Tokenizer) Pieces(text string, o Options) []int { return t.appendPieces(nil, text, o) }

// Size returns a number above every id that encoding gives.
func (t *Tokenizer) Size() int { return t.size }

// Unknown returns the token that stands for text outside the vocabulary, or -1 if all text has tokens.
func (t *Tokenizer) Unknown() int { return t.unknown }

// Warnings names the settings in the tokenizer's files that are not honoured.
func (t *Tokenizer) Warnings() []string { return nil }

// Controls returns the special tokens that text spells, each once, in order.
func (t *Tokenizer) Controls(text string) []string {
	var found []string
	if code, _, ok := strings.Cut(text, "<<"); ok && strings.HasPrefix(code, ">>") && len(t.languages.ids) > 0 {
		found = append(found, code+"<<")
	}
	for text != "" {
		var token *addedToken
		if _, token, text = t.cutAtAdded(text, true); token != nil && token.Special && !slices.Contains(found, token.Content) {
			found = append(found, token.Content)
		}
	}
	return found
}

// Bytes returns, by id, the bytes that a token adds in the middle of a text. They
// are nil for a special token. The caller owns the result.
func (t *Tokenizer) Bytes() [][]byte {
	all := make([][]byte, len(t.tokens))
	for id, token := range t.tokens {
		switch {
		case token == "" || t.special[id]:
		case t.byteLevel:
			all[id] = appendUnspelled(nil, token)
		default:
			all[id] = []byte(strings.ReplaceAll(token, space, " "))
		}
	}
	return all
}

// StripsSpace reports whether decoding drops a space at the start of an output.
func (t *Tokenizer) StripsSpace() bool { return !t.byteLevel }

func (t *Tokenizer) appendPieces(ids []int, text string, o Options) []int {
	plain := t.source
	if o.Target {
		plain = t.target
	}
	for text != "" {
		before, token, after := t.cutAtAdded(text, o.Control)
		if before != "" {
			ids = plain(ids, before, o.Control)
		}
		if token != nil {
			ids = append(ids, token.ID)
		}
		text = after
	}
	return ids
}

// cutAtAdded cuts text around its leftmost, longest added token, if it has one.
func (t *Tokenizer) cutAtAdded(text string, control bool) (before string, token *addedToken, after string) {
	for i := range len(text) {
		var length, index int
		for n, j := range t.addedIndex.prefixes(text[i:]) {
			if control || !t.added[j].Special {
				length, index = n, j
			}
		}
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
func (t *Tokenizer) Decode(ids []int) string { return t.decode(ids, false) }

// DecodeAll is Decode, but it spells the special tokens.
func (t *Tokenizer) DecodeAll(ids []int) string { return t.decode(ids, true) }

func (t *Tokenizer) decode(ids []int, special bool) string {
	tokens := make([]string, 0, len(ids))
	for _, id := range ids {
		if 0 <= id && id < len(t.tokens) && t.tokens[id] != "" && (special || !t.special[id]) {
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
