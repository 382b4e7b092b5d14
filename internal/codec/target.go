package codec

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/failure"
	"github.com/plumb/plumb/internal/text/script"
)

// This file turns text that an output must or must not hold into tokens. Errors name the option that gave the text.

// Writable returns text in a form that the model can write, or an error that names what it cannot.
func (c *Codec) Writable(ctx context.Context, option failure.Option, text string) (string, error) {
	text = c.Readable(ctx, text)
	if lost := c.Unwritable(ctx, text); len(lost) > 0 {
		return "", failure.Errorf(failure.ErrUnwritable, "%v %.80q has characters that the model cannot write: %s",
			option, strings.TrimSpace(text), failure.Quote(lost...))
	}
	return text, nil
}

// Within returns the tokens that text has in the middle of an output.
func (c *Codec) Within(ctx context.Context, option failure.Option, text string) ([]int, error) {
	text, err := c.Writable(ctx, option, text)
	if err != nil {
		return nil, err
	}
	// A tokenizer treats the start of a text in its own way, so something is put there.
	const before = "a"
	head, err := c.model.Encode(ctx, before, asOutput)
	if err != nil {
		return nil, err
	}
	all, err := c.model.Encode(ctx, before+text, asOutput)
	if err != nil {
		return nil, err
	}
	if len(all) > len(head) && slices.Equal(all[:len(head)], head) {
		return all[len(head):], nil
	}
	return c.model.Encode(ctx, text, asOutput)
}

// Phrase returns the tokens that text has after a space.
func (c *Codec) Phrase(ctx context.Context, option failure.Option, text string) ([]int, error) {
	if script.AllBlank(text) {
		return nil, failure.Errorf(failure.ErrOption, "%v has no text", option)
	}
	return c.Within(ctx, option, " "+strings.TrimSpace(text))
}

// NeedsSpace reports whether a word that continues input needs a space before it.
func (c *Codec) NeedsSpace(input string) bool {
	last := script.Last(input)
	opensBracket := unicode.In(last, unicode.Ps, unicode.Pi)
	return c.Completes() && !unicode.IsSpace(last) && !script.Unspaced(last) && !opensBracket
}

// Opening returns the tokens of an output that begins with text. For needsSpace, see [Codec.NeedsSpace].
func (c *Codec) Opening(ctx context.Context, option failure.Option, text string, needsSpace bool) ([]int, error) {
	if first := script.First(text); needsSpace && script.InWord(first) && !script.Unspaced(first) {
		text = " " + text
	}
	if c.Completes() {
		tokens, err := c.Within(ctx, option, text)
		return slices.Concat(c.Head(), tokens), err
	}
	text, err := c.Writable(ctx, option, text)
	if err != nil {
		return nil, err
	}
	tokens, err := c.model.Encode(ctx, text, asOutput)
	return slices.Concat(c.Head(), tokens), err
}

// Ending returns the tokens with which an output ends, given the search's end tokens.
func (c *Codec) Ending(eos []int) []int {
	for i, token := range c.frame.TargetAfter {
		if slices.Contains(eos, token) {
			return c.frame.TargetAfter[:i+1]
		}
	}
	return eos[:min(1, len(eos))]
}
