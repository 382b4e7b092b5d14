package codec

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/text/script"
)

// A Form is what holds an output to its shape.
type Form int

// The forms.
const (
	FreeText Form = iota
	Choice        // one of some given texts
	Grammar       // a pattern or a schema
)

// A Decoder turns the outputs of one call into text.
type Decoder struct {
	codec *Codec
	form  Form
	eos   []int
	stops []string
}

// Decoder returns a Decoder for outputs that end at one of eos, or before one of stops.
func (c *Codec) Decoder(form Form, eos []int, stops []string) *Decoder {
	return &Decoder{codec: c, form: form, eos: eos, stops: stops}
}

// Text returns what tokens write, of which the first so many were forced. It ends before the first stop after those.
func (d *Decoder) Text(ctx context.Context, tokens []int, forced int) (text string, stopped bool, err error) {
	text, err = d.decode(ctx, tokens)
	if err != nil || len(d.stops) == 0 {
		return text, false, err
	}
	forcedText, err := d.decode(ctx, tokens[:min(forced, len(tokens))])
	from, end := min(len(forcedText), len(text)), len(text)
	for _, stop := range d.stops {
		if i := strings.Index(text[from:], stop); i >= 0 {
			end = min(end, from+i)
		}
	}
	return text[:end], end < len(text), err
}

func (d *Decoder) decode(ctx context.Context, tokens []int) (string, error) {
	c := d.codec
	tokens = d.withoutFrame(ctx, tokens)
	if len(tokens) == 0 {
		return "", nil
	}
	if d.form == Grammar {
		return d.spell(ctx, tokens)
	}
	text, err := c.model.Decode(ctx, tokens, c.opts.KeepSpecial)
	switch {
	case err != nil || !c.Completes():
		return text, err
	case d.form == Choice:
		return strings.TrimPrefix(text, " "), nil
	case c.traits.StripsSpace:
		// The space is part of a continuation.
		first, err := c.model.Piece(ctx, tokens[0])
		if strings.HasPrefix(first, " ") {
			text = " " + text
		}
		return text, err
	}
	return text, nil
}

// withoutFrame leaves out the tokens that begin and end an output, and are not its text.
func (d *Decoder) withoutFrame(ctx context.Context, tokens []int) []int {
	if last := len(tokens) - 1; last >= 0 && slices.Contains(d.eos, tokens[last]) {
		// A checkpoint may end at a token that is text, such as a full stop. Free text keeps that.
		piece, err := d.codec.model.Piece(ctx, tokens[last])
		if d.form != FreeText || piece == "" && err == nil {
			tokens = tokens[:last]
		}
	}
	head := d.codec.Head()
	if d.codec.opts.KeepSpecial && len(tokens) >= len(head) && slices.Equal(tokens[:len(head)], head) {
		tokens = tokens[len(head):]
	}
	return tokens
}

// spell returns the text that a grammar has read in tokens. A tokenizer's own
// decoding may tidy spaces away, and the text would then no longer match.
func (d *Decoder) spell(ctx context.Context, tokens []int) (string, error) {
	var joined strings.Builder
	for _, token := range tokens {
		piece, err := d.codec.model.Piece(ctx, token)
		if err != nil {
			return "", err
		}
		joined.WriteString(piece)
	}
	text := strings.ToValidUTF8(joined.String(), "\uFFFD") // a stream may pause inside a character
	if d.codec.traits.StripsSpace {
		return strings.TrimPrefix(text, " "), nil
	}
	return text, nil
}

// A Word is package plumb's type of that name.
type Word struct {
	Text       string
	Confidence float64
}

// Words shares the tokens of h out among its words, as far as they lie within text.
func (d *Decoder) Words(ctx context.Context, h beam.Hypothesis, text string, stopped bool) ([]Word, error) {
	var words []Word
	afterSpace := false
	for i, token := range h.Tokens {
		piece, err := d.codec.model.Piece(ctx, token)
		if err != nil {
			return nil, err
		}
		if piece == "" {
			continue
		}
		first := script.First(piece)
		beginsWord := afterSpace || unicode.IsSpace(first) || script.Unspaced(first)
		if len(words) == 0 || beginsWord && words[len(words)-1].Text != "" {
			words = append(words, Word{Confidence: 1})
		}
		word := &words[len(words)-1]
		word.Text += strings.TrimSpace(piece)
		word.Confidence *= min(1, math.Exp(h.TokenLogProbs[i]))
		afterSpace = unicode.IsSpace(script.Last(piece))
	}
	if stopped {
		cutWords(words, text)
	}
	for i := range words {
		words[i].Text = strings.ToValidUTF8(words[i].Text, "\uFFFD")
	}
	return slices.DeleteFunc(words, func(w Word) bool { return w.Text == "" }), nil
}

// cutWords empties the words, or the parts of them, that come after text.
func cutWords(words []Word, text string) {
	left := len(strings.Join(strings.Fields(text), ""))
	for i := range words {
		words[i].Text = words[i].Text[:min(left, len(words[i].Text))]
		left -= len(words[i].Text)
	}
}

// Stopper returns the test of whether a hypothesis has written a stop after its forced tokens. There must be stops.
func (d *Decoder) Stopper(ctx context.Context, forced int) func(beam.Row) bool {
	c := d.codec
	longest := len(slices.MaxFunc(d.stops, func(a, b string) int { return len(a) - len(b) }))
	piece := func(output []int, i int) string {
		piece, _ := c.model.Piece(ctx, output[i]) // if that fails, so does the result
		if i == 0 && c.traits.StripsSpace && !c.Completes() {
			return strings.TrimPrefix(piece, " ")
		}
		return piece
	}
	return func(r beam.Row) bool {
		output := r.Output()
		last := len(output) - 1
		if last < forced {
			return false
		}
		// A stop that is new ends in the last token.
		tail := piece(output, last)
		enough := len(tail) + longest
		for i := last - 1; i >= forced && len(tail) < enough; i-- {
			tail = piece(output, i) + tail
		}
		return slices.ContainsFunc(d.stops, func(stop string) bool { return strings.Contains(tail, stop) })
	}
}
