package remote

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/model/chat"
)

func (l *llama) chat(ctx context.Context, messages []chat.Message) ([]int, error) {
	c := &conversation{llama: l}
	dialect := chat.Dialect{
		Render:  func(messages []chat.Message) (string, error) { return c.render(ctx, messages) },
		Markers: func(text string) ([]int, error) { return c.markerIDs(ctx, text) },
	}
	// The special tokens are not listed anywhere, so a first rendering shows those that matter.
	text, _, err := chat.Render(messages, dialect)
	if err != nil {
		return nil, err
	}
	if err := c.parse(ctx, text); err != nil {
		return nil, err
	}
	for _, m := range c.found {
		if !slices.Contains(dialect.Special, m.spelling) {
			dialect.Special = append(dialect.Special, m.spelling)
		}
	}
	text, restore, err := chat.Render(messages, dialect)
	if err != nil {
		return nil, err
	}
	tokens, err := c.encodeRestored(ctx, text, restore)
	if err != nil {
		return nil, err
	}
	// The server drops a template's start token where its tokenizer would add one.
	if commonPrefix(tokens, l.start) < len(l.start) {
		tokens = slices.Concat(l.start, tokens)
	}
	return tokens, nil
}

// A conversation makes one prompt. It keeps the server's last rendering and last parse, since
// the steps of chat usually ask for the same ones, and each would cost requests.
type conversation struct {
	*llama

	asked    []chat.Message
	rendered string

	parsed string
	found  []marker
	tokens []int
}

func (c *conversation) render(ctx context.Context, messages []chat.Message) (string, error) {
	if slices.Equal(messages, c.asked) {
		return c.rendered, nil
	}
	var reply struct{ Prompt string }
	if err := c.call(ctx, "/apply-template", map[string][]chat.Message{"messages": messages}, &reply); err != nil {
		return "", fmt.Errorf("the chat template failed: change the messages if it says how, "+
			"start the server with another --chat-template-file, or write the prompt yourself without chat: %w", err)
	}
	c.asked = messages
	c.rendered = reply.Prompt
	return c.rendered, nil
}

// parse sets c.found to the special tokens of text, and c.tokens to all its tokens.
func (c *conversation) parse(ctx context.Context, text string) (err error) {
	if text != c.parsed {
		c.parsed = text
		c.found, c.tokens, err = c.markers(ctx, text)
	}
	return err
}

func (c *conversation) markerIDs(ctx context.Context, text string) ([]int, error) {
	if err := c.parse(ctx, text); err != nil {
		return nil, err
	}
	ids := make([]int, len(c.found))
	for i, m := range c.found {
		ids[i] = m.id
	}
	return ids, nil
}

// encodeRestored returns the tokens of a rendered prompt. Its markers become special tokens. What lies
// between them gets the messages' own spellings back from restore, and is encoded as ordinary text.
func (c *conversation) encodeRestored(ctx context.Context, text string, restore func(string) string) ([]int, error) {
	if err := c.parse(ctx, text); err != nil {
		return nil, err
	}
	if restore(text) == text {
		return c.tokens, nil
	}
	var tokens []int
	for _, m := range c.found {
		before, after, _ := strings.Cut(text, m.spelling)
		ids, err := c.encode(ctx, restore(before), false)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, ids...)
		tokens = append(tokens, m.id)
		text = after
	}
	ids, err := c.encode(ctx, restore(text), false)
	return append(tokens, ids...), err
}
