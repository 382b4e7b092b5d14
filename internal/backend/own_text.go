package backend

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

// OwnText is a user's own tokenizer. All but Encode and Decode may be left out.
type OwnText struct {
	Encode        func(text string) []int
	Decode        func(tokens []int) string
	Before, After []int
	TokenBytes    [][]byte
	Special       map[string]int
	Chat          func([]chat.Message) ([]int, error)
}

type ownText struct {
	user      OwnText
	ends      []int
	spellings map[int]string // of the special tokens
	special   *regexp.Regexp // matches any of those; nil if there are none
	vocab     int
	pieces    atomic.Pointer[[][]byte] // once they have all been decoded
}

// newOwnText also sets the traits that follow from the tokenizer. It needs Vocab among them.
func newOwnText(user OwnText, ends []int, t *Traits) *ownText {
	o := &ownText{user: user, ends: ends, vocab: t.Vocab, spellings: map[int]string{}}
	var patterns []string
	for _, spelling := range slices.Sorted(maps.Keys(user.Special)) {
		if spelling != "" {
			o.spellings[user.Special[spelling]] = spelling
			patterns = append(patterns, regexp.QuoteMeta(spelling))
		}
	}
	if len(patterns) > 0 {
		o.special, _ = regexp.Compile(strings.ToValidUTF8(strings.Join(patterns, "|"), "\uFFFD"))
	}
	if o.special != nil {
		o.special.Longest()
	}
	t.Chats = user.Chat != nil
	t.StripsSpace = o.stripsSpace()
	return o
}

func (o *ownText) Encode(_ context.Context, text string, opts tokenizer.Options) ([]int, error) {
	if !opts.Control || o.special == nil {
		return o.user.Encode(text), nil
	}
	var tokens []int
	done := 0
	for _, at := range o.special.FindAllStringIndex(text, -1) {
		if at[0] > done {
			tokens = append(tokens, o.user.Encode(text[done:at[0]])...)
		}
		tokens = append(tokens, o.user.Special[text[at[0]:at[1]]])
		done = at[1]
	}
	if done < len(text) {
		tokens = append(tokens, o.user.Encode(text[done:])...)
	}
	return tokens, nil
}

func (o *ownText) Decode(_ context.Context, tokens []int, keepSpecial bool) (string, error) {
	isSpecial := func(token int) bool { return o.spellings[token] != "" }
	if !keepSpecial {
		return o.user.Decode(slices.DeleteFunc(slices.Clone(tokens), isSpecial)), nil
	}
	var text strings.Builder
	for {
		i := slices.IndexFunc(tokens, isSpecial)
		if i < 0 {
			return text.String() + o.user.Decode(tokens), nil
		}
		text.WriteString(o.user.Decode(tokens[:i]))
		text.WriteString(o.spellings[tokens[i]])
		tokens = tokens[i+1:]
	}
}

func (o *ownText) Piece(_ context.Context, token int) (string, error) { return o.piece(token), nil }

func (o *ownText) piece(token int) string {
	switch {
	case o.user.TokenBytes != nil:
		return pieceOf(o.user.TokenBytes, token)
	case slices.Contains(o.ends, token) || o.spellings[token] != "":
		return ""
	}
	// What a token adds in the middle of a text is what it adds after itself.
	return strings.TrimPrefix(o.user.Decode([]int{token, token}), o.user.Decode([]int{token}))
}

// Pieces takes no lock and keeps no failure, so a stall or a panic in the user's Decode stays with one caller.
func (o *ownText) Pieces(context.Context) ([][]byte, error) {
	if known := o.pieces.Load(); known != nil {
		return *known, nil
	}
	pieces := make([][]byte, o.vocab)
	for token := range pieces {
		if piece := o.piece(token); piece != "" {
			pieces[token] = []byte(piece)
		}
	}
	o.pieces.Store(&pieces)
	return pieces, nil
}

// stripsSpace reports whether a token that has a space in the middle of a text lacks it at the start.
func (o *ownText) stripsSpace() bool {
	const sample = 256
	for token := 0; token < o.vocab; token += 1 + o.vocab/sample {
		if piece := o.piece(token); len(piece) > 1 && piece[0] == ' ' {
			return o.user.Decode([]int{token}) == piece[1:]
		}
	}
	return false
}

func (o *ownText) SpelledSpecials(_ context.Context, text string) []string {
	if o.special == nil {
		return nil
	}
	spelled := o.special.FindAllString(text, -1)
	slices.Sort(spelled)
	return slices.Compact(spelled)
}

func (o *ownText) Frame(_, _ string) (tokenizer.Frame, error) {
	return tokenizer.Frame{Before: o.user.Before, After: o.user.After}, nil
}

func (o *ownText) ChatPrompt(_ context.Context, messages []chat.Message) ([]int, error) {
	return o.user.Chat(messages)
}
