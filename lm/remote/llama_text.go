package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"
)

type tokenizeRequest struct {
	Content      string `json:"content"`
	AddSpecial   bool   `json:"add_special"`
	ParseSpecial bool   `json:"parse_special"`
	WithPieces   bool   `json:"with_pieces"`
}

// A spelledToken is a token of a text, with its piece.
type spelledToken struct {
	ID    int
	Piece json.RawMessage // a string, or the bytes of part of a character
}

// spelling returns "" for part of a character.
func (t spelledToken) spelling() string {
	var text string
	_ = json.Unmarshal(t.Piece, &text)
	return text
}

func (l *llama) tokenize(ctx context.Context, request tokenizeRequest) ([]spelledToken, error) {
	request.WithPieces = true
	var reply struct{ Tokens []spelledToken }
	err := l.call(ctx, "/tokenize", request, &reply)
	return reply.Tokens, err
}

func (l *llama) encode(ctx context.Context, text string, special bool) ([]int, error) {
	if text == "" {
		return nil, ctx.Err()
	}
	var reply struct{ Tokens []int }
	err := l.call(ctx, "/tokenize", tokenizeRequest{Content: text, ParseSpecial: special}, &reply)
	return reply.Tokens, err
}

func (l *llama) spell(ctx context.Context, token int) (string, error) {
	var reply struct{ Content string }
	err := l.call(ctx, "/detokenize", map[string][]int{"tokens": {token}}, &reply)
	return reply.Content, err
}

func (l *llama) piece(ctx context.Context, token int) ([]byte, error) {
	if l.hidden[token] {
		return nil, nil
	}
	l.mu.Lock()
	piece, ok := l.known[token]
	if l.all != nil {
		piece, ok = l.all[token], true
	}
	l.mu.Unlock()
	if ok {
		return piece, nil
	}
	all, err := l.pieces(ctx)
	if err != nil {
		return nil, err
	}
	return all[token], nil
}

// pieces asks for one whole row, since only there does the server give every token's exact bytes.
func (l *llama) pieces(ctx context.Context) ([][]byte, error) {
	select {
	case l.fetching <- struct{}{}:
		defer func() { <-l.fetching }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.all != nil {
		return l.all, nil
	}
	if _, err := l.complete(ctx, completionRequest{Prompt: [][]int{{l.plain}}, Listed: l.vocab}); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.known) < l.vocab {
		return nil, fmt.Errorf("%s gave the bytes of only %d of its %d tokens", l, len(l.known), l.vocab)
	}
	l.all = make([][]byte, l.vocab)
	for token, piece := range l.known {
		if len(piece) > 0 && !l.hidden[token] {
			l.all[token] = piece
		}
	}
	l.known = nil
	return l.all, nil
}

// hideSpecials finds the special tokens of a server started with --special,
// which spells them in its lists as if they were text.
func (l *llama) hideSpecials(ctx context.Context) error {
	if len(l.end) == 0 {
		return nil
	}
	var reply struct{ Content string }
	request := completionRequest{Prompt: [][]int{{l.plain}}, Predict: 1, Bias: [][2]int{{l.end[0], certain}}}
	if err := l.call(ctx, "/completion", request, &reply); err != nil {
		return err
	}
	if reply.Content == "" { // it wrote the end token as nothing
		return nil
	}
	pieces, err := l.pieces(ctx)
	if err != nil {
		return err
	}
	whole := slices.DeleteFunc(slices.Clone(pieces), func(piece []byte) bool { return !utf8.Valid(piece) })
	// The server's time for a text grows faster than its length.
	for some := range slices.Chunk(whole, 1024) {
		found, _, err := l.markers(ctx, string(bytes.Join(some, []byte("\n"))))
		if err != nil {
			return err
		}
		for _, m := range found {
			l.hidden[m.id] = true
		}
	}
	for token := range pieces {
		if l.hidden[token] {
			pieces[token] = nil
		}
	}
	return nil
}

// A marker is a special token in a text.
type marker struct {
	id       int
	spelling string
}

// markers returns the special tokens that text spells, in order, and all its tokens.
func (l *llama) markers(ctx context.Context, text string) (found []marker, tokens []int, err error) {
	parsed, err := l.tokenize(ctx, tokenizeRequest{Content: text, ParseSpecial: true})
	if err != nil {
		return nil, nil, err
	}
	plain, err := l.encode(ctx, text, false)
	if err != nil {
		return nil, nil, err
	}
	ordinary := make(map[int]bool, len(plain))
	for _, id := range plain {
		ordinary[id] = true
	}
	for _, t := range parsed {
		tokens = append(tokens, t.ID)
		if ordinary[t.ID] {
			continue
		}
		m := marker{t.ID, t.spelling()}
		special, err := l.isSpecial(ctx, m)
		if err != nil {
			return nil, nil, err
		}
		if special {
			found = append(found, m)
		}
	}
	return found, tokens, nil
}

// isSpecial reports whether a token's spelling gives it only when special tokens are parsed.
func (l *llama) isSpecial(ctx context.Context, m marker) (bool, error) {
	l.mu.Lock()
	special, ok := l.specials[m.spelling]
	l.mu.Unlock()
	if ok {
		return special, nil
	}
	parsed, err := l.encode(ctx, m.spelling, true)
	if err != nil {
		return false, err
	}
	plain, err := l.encode(ctx, m.spelling, false)
	if err != nil {
		return false, err
	}
	special = slices.Equal(parsed, []int{m.id}) && !slices.Equal(parsed, plain)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.specials[m.spelling] = special
	return special, nil
}
