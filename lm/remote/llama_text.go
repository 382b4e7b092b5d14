package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/model/chat"
)

type tokenizeRequest struct {
	Content      string `json:"content"`
	AddSpecial   bool   `json:"add_special"`
	ParseSpecial bool   `json:"parse_special"`
	WithPieces   bool   `json:"with_pieces"`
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
	l.mu.Lock()
	piece, ok := l.known[token]
	if l.all != nil {
		piece, ok = l.all[token], true
	}
	l.mu.Unlock()
	if slices.Contains(l.end, token) { // a server started with --special spells them
		return nil, nil
	} else if ok {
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
	if _, err := l.complete(ctx, [][]int{{l.plain}}, l.vocab); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.known) < l.vocab {
		return nil, fmt.Errorf("%s gave the bytes of only %d of its %d tokens", l, len(l.known), l.vocab)
	}
	l.all = make([][]byte, l.vocab)
	for token, piece := range l.known {
		if len(piece) > 0 && !slices.Contains(l.end, token) {
			l.all[token] = piece
		}
	}
	l.known = nil
	return l.all, nil
}

// A marker is a special token in a text.
type marker struct {
	id       int
	spelling string
}

// markers returns the special tokens that text spells, in order, and all its tokens.
func (l *llama) markers(ctx context.Context, text string) (found []marker, tokens []int, err error) {
	var parsed struct {
		Tokens []struct {
			ID    int
			Piece json.RawMessage // a string, or the bytes of part of a character
		}
	}
	if err := l.call(ctx, "/tokenize", tokenizeRequest{Content: text, ParseSpecial: true, WithPieces: true}, &parsed); err != nil {
		return nil, nil, err
	}
	plain, err := l.encode(ctx, text, false)
	ordinary := make(map[int]bool, len(plain))
	for _, id := range plain {
		ordinary[id] = true
	}
	for _, t := range parsed.Tokens {
		tokens = append(tokens, t.ID)
		m := marker{id: t.ID}
		var special bool
		if err == nil && !ordinary[t.ID] && json.Unmarshal(t.Piece, &m.spelling) == nil {
			if special, err = l.isSpecial(ctx, m); special {
				found = append(found, m)
			}
		}
	}
	return found, tokens, err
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

// A conversation remembers the server's answers while one prompt is made, which mostly needs each once.
type conversation struct {
	*llama
	asked    []chat.Message
	rendered string
	parsed   string
	found    []marker
	tokens   []int
}

func (c *conversation) render(ctx context.Context, messages []chat.Message) (string, error) {
	if !slices.Equal(messages, c.asked) {
		var reply struct{ Prompt string }
		if err := c.call(ctx, "/apply-template", map[string][]chat.Message{"messages": messages}, &reply); err != nil {
			return "", fmt.Errorf("the chat template failed: change the messages if it says how, "+
				"start the server with another --chat-template-file, or write the prompt yourself without chat: %w", err)
		}
		c.asked, c.rendered = messages, reply.Prompt
	}
	return c.rendered, nil
}

// parse sets the markers and the tokens of text.
func (c *conversation) parse(ctx context.Context, text string) (err error) {
	if text != c.parsed {
		c.parsed = text
		c.found, c.tokens, err = c.markers(ctx, text)
	}
	return err
}

func (l *llama) chat(ctx context.Context, messages []chat.Message) ([]int, error) {
	c := &conversation{llama: l}
	d := chat.Dialect{
		Render: func(messages []chat.Message) (string, error) { return c.render(ctx, messages) },
		Markers: func(text string) (ids []int, err error) {
			err = c.parse(ctx, text)
			for _, m := range c.found {
				ids = append(ids, m.id)
			}
			return ids, err
		},
	}
	// The special tokens are not listed anywhere, so a first rendering shows those that matter.
	text, _, err := chat.Render(messages, d)
	if err == nil {
		err = c.parse(ctx, text)
	}
	if err != nil {
		return nil, err
	}
	for _, m := range c.found {
		if !slices.Contains(d.Special, m.spelling) {
			d.Special = append(d.Special, m.spelling)
		}
	}
	text, restore, err := chat.Render(messages, d)
	if err == nil {
		err = c.parse(ctx, text)
	}
	tokens := c.tokens
	if err == nil && restore(text) != text {
		tokens, err = l.encodeBetween(ctx, text, c.found, restore)
	}
	if err != nil {
		return nil, err
	}
	// The server drops a template's start token where its tokenizer would add one.
	if n := len(l.start); len(tokens) < n || !slices.Equal(tokens[:n], l.start) {
		tokens = slices.Concat(l.start, tokens)
	}
	return tokens, nil
}

// encodeBetween encodes as ordinary text, once restored, what lies between the markers of text.
func (l *llama) encodeBetween(ctx context.Context, text string, markers []marker, restore func(string) string) ([]int, error) {
	var tokens []int
	for _, m := range markers {
		before, after, _ := strings.Cut(text, m.spelling)
		ids, err := l.encode(ctx, restore(before), false)
		if err != nil {
			return nil, err
		}
		tokens, text = append(append(tokens, ids...), m.id), after
	}
	ids, err := l.encode(ctx, restore(text), false)
	return append(tokens, ids...), err
}
