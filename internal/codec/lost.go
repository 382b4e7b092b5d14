package codec

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/plumb/plumb/internal/backend"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/text/script"
)

// Some models have one vocabulary for what they read, and another for what they write.
var (
	asInput  = tokenizer.Options{}
	asOutput = tokenizer.Options{Target: true}
)

// Unreadable returns what the model would lose of an input, once each: characters,
// or whole words if it has no unknown token. It leaves out what [Codec.Readable] mends.
func (c *Codec) Unreadable(ctx context.Context, text string) []string {
	return c.lost(ctx, c.Readable(ctx, text), asInput)
}

// Unwritable is [Codec.Unreadable] for text that an output is to hold, just as it is.
func (c *Codec) Unwritable(ctx context.Context, text string) []string {
	return c.lost(ctx, text, asOutput)
}

// Readable writes what the model cannot read in another way that means the same,
// if there is one: accents composed, odd spaces plain, and invisible characters left out.
func (c *Codec) Readable(ctx context.Context, text string) string {
	if len(c.lost(ctx, text, asInput)) == 0 {
		return text
	}
	text = norm.NFC.String(text)
	lost := map[rune]bool{}
	for _, r := range strings.Join(c.lost(ctx, text, asInput), "") {
		lost[r] = true
	}
	return strings.Map(func(r rune) rune {
		switch {
		case !script.Blank(r) || !lost[r]:
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return -1
	}, text)
}

func (c *Codec) lost(ctx context.Context, text string, side tokenizer.Options) []string {
	loses := func(text string) bool {
		tokens, err := c.model.Encode(ctx, text, side)
		return err == nil && c.loses(ctx, text, tokens)
	}
	if c.traits.Lossless || !loses(text) {
		return nil
	}
	if c.traits.Unknown == backend.NoToken {
		// A user's tokenizer may have words alone.
		words := strings.Fields(text)
		slices.Sort(words)
		return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return !loses(word) })
	}
	var lost []string
	seen := map[rune]bool{}
	for _, r := range text {
		if seen[r] {
			continue
		}
		seen[r] = true
		// Spaces at the ends of a text are dropped, so one is tried between words.
		if loses(string(r)) || unicode.IsSpace(r) && loses("a"+string(r)+"a") && !loses("a a") {
			lost = append(lost, string(r))
		}
	}
	return lost
}

// holds reports whether a whole input surely has all of the text that it was made from.
func (c *Codec) holds(ctx context.Context, input []int, text string) bool {
	text = c.opts.Prefix + text
	if !c.opts.Chat {
		return !c.loses(ctx, text, input[len(c.frame.Before):len(input)-len(c.frame.After)])
	}
	if c.traits.Lossless || c.traits.Unknown != backend.NoToken {
		return !c.loses(ctx, text, input)
	}
	prompt, err := c.model.Decode(ctx, input, true)
	return err == nil && strings.Contains(prompt, strings.TrimSpace(text))
}

// loses reports whether tokens leave out some of the text that they encode.
func (c *Codec) loses(ctx context.Context, text string, tokens []int) bool {
	switch {
	case c.traits.Lossless:
		return false
	case c.traits.Unknown != backend.NoToken:
		return slices.Contains(tokens, c.traits.Unknown)
	}
	decoded, err := c.model.Decode(ctx, tokens, true)
	return err == nil && !readsAlike(decoded, text)
}

// readsAlike reports whether two texts differ only in spaces, case and the form of their characters.
func readsAlike(a, b string) bool {
	visible := func(text string) string {
		return strings.Join(strings.FieldsFunc(norm.NFKC.String(text), script.Blank), "")
	}
	return a == b || strings.EqualFold(visible(a), visible(b))
}
