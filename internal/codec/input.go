package codec

import (
	"context"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/failure"
	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

// An Input is all that the model is given for a text, and what it will not see as that was written.
type Input struct {
	Tokens   []int
	CutTo    int      // the limit in tokens, if the text was cut to it
	Invalid  bool     // the text is not valid UTF-8
	Specials []string // spelled by the text, and read as special tokens
	Lost     []string // see [Codec.Unreadable]
}

// An encoding is a text with its whole input.
type encoding struct {
	text   string
	tokens []int
	intact bool // it is sure that the tokens lose none of the text
	cut    bool
}

// LongestToken is the most bytes that a token is taken to stand for.
const LongestToken = 1024

// Read returns the input for a text. Where it must be cut, a decoder-only model is left room for maxLen tokens.
func (c *Codec) Read(ctx context.Context, text string, maxLen int) (Input, error) {
	limit := c.inputLimit(maxLen)
	e, err := c.encodeWithin(ctx, text, limit)
	if err != nil {
		return Input{}, err
	}
	input := Input{Tokens: e.tokens, Invalid: !utf8.ValidString(e.text)}
	if e.cut {
		input.CutTo = limit
	}
	if c.opts.ReadSpecial && !c.opts.Chat {
		input.Specials = c.model.SpelledSpecials(ctx, e.text)
	}
	if !e.intact {
		ordinary := c.opts.Prefix + e.text
		for _, special := range input.Specials {
			ordinary = strings.ReplaceAll(ordinary, special, " ")
		}
		input.Lost = c.lost(ctx, ordinary, asInput)
	}
	return input, nil
}

func (c *Codec) inputLimit(maxLen int) int {
	limit := c.traits.MaxInput
	switch {
	case !c.traits.DecoderOnly:
		return limit
	case c.opts.Truncate:
		return limit - min(maxLen, limit/2)
	}
	return limit - 1
}

// encodeWithin encodes text in at most limit tokens, or refuses it. It doubles
// an excerpt until that is whole or too long, so a huge text is never read to its end.
func (c *Codec) encodeWithin(ctx context.Context, text string, limit int) (encoding, error) {
	const (
		slack         = 64 // tokens that may change when the text goes on
		bytesPerToken = 16 // more than usual
	)
	for size := bytesPerToken * min(limit+slack, 1<<24); ; size += min(size, len(text)-size) {
		e, err := c.encodeReadable(ctx, c.excerpt(text, size))
		if err != nil {
			return encoding{}, err
		}
		whole, tokens := size >= len(text), len(e.tokens)
		mayFit := !whole && tokens <= limit+slack
		switch {
		case whole && tokens <= limit:
			return e, nil
		case mayFit && size/LongestToken < limit:
			continue
		case c.opts.Truncate:
			return c.cut(ctx, e, limit)
		case mayFit: // a run of unknown characters or of spaces may be one token
			return encoding{}, errTooLong("", len(text), "bytes", limit)
		case whole:
			return encoding{}, errTooLong("", tokens, "tokens", limit)
		}
		return encoding{}, errTooLong("more than ", tokens-slack, "tokens", limit)
	}
}

func errTooLong(moreThan string, size int, unit string, limit int) error {
	return failure.Errorf(failure.ErrTooLong, "the input has %s%d %s, and the model takes at most %d tokens (%v cuts it)",
		moreThan, size, unit, limit, failure.Option("Truncate"))
}

// encodeReadable encodes text or, if the model would lose some of that, its readable form.
func (c *Codec) encodeReadable(ctx context.Context, text string) (encoding, error) {
	tokens, err := c.Prompt(ctx, text)
	if err != nil {
		return encoding{}, err
	}
	if c.holds(ctx, tokens, text) {
		return encoding{text: text, tokens: tokens, intact: true}, nil
	}
	readable := c.Readable(ctx, text)
	if readable != text {
		tokens, err = c.Prompt(ctx, readable)
	}
	return encoding{text: readable, tokens: tokens}, err
}

// excerpt returns the whole characters within size bytes of the end of text that matters.
func (c *Codec) excerpt(text string, size int) string {
	if size >= len(text) {
		return text
	}
	if c.Completes() {
		return text[toRuneStart(text, len(text)-size, +1):]
	}
	return text[:toRuneStart(text, size, -1)]
}

// toRuneStart moves a place in text by steps until it is between characters.
func toRuneStart(text string, at, step int) int {
	for i := 1; i < utf8.UTFMax && at > 0 && at < len(text) && !utf8.RuneStart(text[at]); i++ {
		at += step
	}
	return at
}

// cut shortens an encoding to limit tokens.
func (c *Codec) cut(ctx context.Context, e encoding, limit int) (encoding, error) {
	e.cut = true
	if len(e.tokens) <= limit {
		return e, nil
	}
	if after := c.frame.After; !c.traits.DecoderOnly && !c.opts.Chat && limit > len(after) {
		e.tokens = append(e.tokens[:limit-len(after)], after...)
		return e, nil
	}
	// A prompt has its prefix or its template to keep, so the text itself is cut.
	size := sort.Search(len(e.text), func(size int) bool {
		tokens, err := c.Prompt(ctx, c.excerpt(e.text, size+1))
		return err != nil || len(tokens) > limit
	})
	e.text = c.excerpt(e.text, size)
	tokens, err := c.Prompt(ctx, e.text)
	if err != nil {
		return encoding{}, err
	}
	if size == 0 || len(tokens) > limit {
		return encoding{}, failure.Errorf(failure.ErrTooLong,
			"what comes before the input has %d tokens, and the model takes at most %d", len(tokens), limit)
	}
	e.tokens = tokens
	return e, nil
}

// Prompt returns all the tokens that the model is given for text, however many they are.
func (c *Codec) Prompt(ctx context.Context, text string) ([]int, error) {
	text = c.opts.Prefix + text
	if !c.opts.Chat {
		tokens, err := c.model.Encode(ctx, text, tokenizer.Options{Control: c.opts.ReadSpecial})
		return slices.Concat(c.frame.Before, tokens, c.frame.After), err
	}
	var messages []chat.Message
	if c.opts.System != "" {
		messages = append(messages, chat.Message{Role: "system", Content: c.opts.System})
	}
	messages = append(messages, c.opts.History...)
	messages = append(messages, chat.Message{Role: "user", Content: text})
	return c.model.ChatPrompt(ctx, messages)
}
