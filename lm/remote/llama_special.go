package remote

import (
	"bytes"
	"context"
	"slices"
	"unicode/utf8"
)

// llama-server does not list its special tokens. This file finds them by tokenizing
// a text twice: with special tokens parsed, and without.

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
