package remote

import (
	"context"
	"encoding/json"
	"fmt"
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
