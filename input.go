package plumb

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/text/script"
)

// read sets the tokens of j's input, and warns of what the model will not see as it was written.
func (p *plan) read(ctx context.Context, j *job) error {
	text, intact, err := p.fit(ctx, j)
	if err != nil {
		return err
	}
	if !utf8.ValidString(text) {
		j.warn(WarnLost, "the input is not valid UTF-8, so the model cannot read all of it")
	}
	var specials []string
	if p.readSpecial && !p.chat {
		if specials = p.model.spelledSpecials(ctx, text); len(specials) > 0 {
			j.warn(WarnSpecial, "the input spells %s, which the model reads as special tokens and not as text", quoteSome(specials))
		}
	}
	if intact {
		return nil
	}
	text = p.prefix + text
	for _, special := range specials {
		text = strings.ReplaceAll(text, special, " ")
	}
	if lost := p.lostIn(ctx, text, false); len(lost) > 0 {
		j.warn(WarnLost, "the model cannot read %s in the input", quoteSome(lost))
	}
	return nil
}

// longestToken is the most bytes that a token is taken to stand for.
const longestToken = 1024

// fit encodes j's text, or as much of it as the model takes, and returns that, and
// whether it is sure that none of that is lost. It reads no further into a long text than it must.
func (p *plan) fit(ctx context.Context, j *job) (text string, intact bool, err error) {
	limit := p.inputLimit()
	const slack = 64 // tokens that may change when the text goes on
	for size := 16 * min(limit+slack, 1<<24); ; size += min(size, len(j.text)-size) {
		if text, intact, err = p.encodeReadable(ctx, j, p.excerpt(j.text, size)); err != nil {
			return "", false, err
		}
		whole := size >= len(j.text)
		switch n := len(j.input); {
		case whole && n <= limit:
			return text, intact, nil
		case !whole && n <= limit+slack && size/longestToken < limit:
		case p.truncate:
			j.warn(WarnTruncated, "the input was cut to the %d tokens that the model takes", limit)
			text, err = p.cut(ctx, j, text, limit)
			return text, intact, err
		case !whole && n <= limit+slack: // a run of unknown characters or of spaces may be one token
			return "", false, failf(ErrTooLong, "the input has %d bytes, and the model takes at most %d tokens (%v cuts it)", len(j.text), limit, optionName("Truncate"))
		case whole:
			return "", false, failf(ErrTooLong, "the input has %d tokens, and the model takes at most %d (%v cuts it)", n, limit, optionName("Truncate"))
		default:
			return "", false, failf(ErrTooLong, "the input has more than %d tokens, and the model takes at most %d (%v cuts it)", n-slack, limit, optionName("Truncate"))
		}
	}
}

// encodeReadable gives j the input for text or, if the model would lose some of that, for its readable form, which it returns.
func (p *plan) encodeReadable(ctx context.Context, j *job, text string) (_ string, intact bool, err error) {
	if j.input, err = p.encodeInput(ctx, text); err != nil || p.holds(ctx, j.input, text) {
		return text, true, err
	}
	if readable := p.readable(ctx, text); readable != text {
		text = readable
		j.input, err = p.encodeInput(ctx, text)
	}
	return text, false, err
}

// holds reports whether an input surely has all of the text that it was made from.
func (p *plan) holds(ctx context.Context, input []int, text string) bool {
	if !p.chat {
		return !p.loses(ctx, p.prefix+text, input[len(p.frame.Before):len(input)-len(p.frame.After)])
	}
	if p.lossless || p.unknown >= 0 {
		return !p.loses(ctx, text, input)
	}
	prompt, err := p.model.decode(ctx, input, true)
	return err == nil && strings.Contains(prompt, strings.TrimSpace(p.prefix+text))
}

// loses reports whether tokens leave out some of the text that they encode.
func (p *plan) loses(ctx context.Context, text string, tokens []int) bool {
	switch {
	case p.lossless:
		return false
	case p.unknown >= 0:
		return slices.Contains(tokens, p.unknown)
	}
	decoded, err := p.model.decode(ctx, tokens, true)
	return err == nil && !readsAlike(decoded, text)
}

// inputLimit leaves a model that continues its input room to do so.
func (p *plan) inputLimit() int {
	switch {
	case !p.continues:
		return p.maxInput
	case p.truncate:
		return p.maxInput - min(p.search.MaxLen, p.maxInput/2)
	}
	return p.maxInput - 1
}

// excerpt returns the whole characters within size bytes of the end of text that matters.
func (p *plan) excerpt(text string, size int) string {
	if size >= len(text) {
		return text
	}
	keepsEnd := p.continues && !p.chat
	at, step := size, -1
	if keepsEnd {
		at, step = len(text)-size, 1
	}
	for i := 1; i < utf8.UTFMax && at > 0 && at < len(text) && !utf8.RuneStart(text[at]); i++ {
		at += step
	}
	if keepsEnd {
		return text[at:]
	}
	return text[:at]
}

// cut shortens j's input, which has the tokens of text, to limit.
func (p *plan) cut(ctx context.Context, j *job, text string, limit int) (_ string, err error) {
	if len(j.input) <= limit {
		return text, nil
	}
	if after := p.frame.After; !p.continues && limit > len(after) {
		j.input = append(j.input[:limit-len(after)], after...)
		return text, nil
	}
	// A prompt has its prefix or its template to keep, so the text itself is cut.
	size := sort.Search(len(text), func(size int) bool {
		tokens, err := p.encodeInput(ctx, p.excerpt(text, size+1))
		return err != nil || len(tokens) > limit
	})
	text = p.excerpt(text, size)
	if j.input, err = p.encodeInput(ctx, text); err == nil && (size == 0 || len(j.input) > limit) {
		err = failf(ErrTooLong, "what comes before the input has %d tokens, and the model takes at most %d", len(j.input), limit)
	}
	return text, err
}

// encodeInput returns all that the model is given for text.
func (p *plan) encodeInput(ctx context.Context, text string) ([]int, error) {
	if p.chat {
		var messages []chat.Message
		if p.system != "" {
			messages = append(messages, chat.Message{Role: "system", Content: p.system})
		}
		for _, m := range p.history {
			messages = append(messages, chat.Message(m))
		}
		return p.model.chatPrompt(ctx, append(messages, chat.Message{Role: "user", Content: p.prefix + text}))
	}
	tokens, err := p.model.encode(ctx, p.prefix+text, tokenizer.Options{Control: p.readSpecial})
	return slices.Concat(p.frame.Before, tokens, p.frame.After), err
}

// readable writes what the model cannot read in another way that means the same,
// if there is one: accents composed, odd spaces plain, and invisible characters left out.
func (p *plan) readable(ctx context.Context, text string) string {
	if len(p.lostIn(ctx, text, false)) == 0 {
		return text
	}
	text = norm.NFC.String(text)
	lost := map[rune]bool{}
	for _, r := range strings.Join(p.lostIn(ctx, text, false), "") {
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

// lostIn returns the characters of text that the model cannot read, or with target write, once each.
func (p *plan) lostIn(ctx context.Context, text string, target bool) (lost []string) {
	loses := func(text string) bool {
		tokens, err := p.model.encode(ctx, text, tokenizer.Options{Target: target})
		return err == nil && p.loses(ctx, text, tokens)
	}
	if p.lossless || !loses(text) {
		return nil
	}
	if p.unknown >= 0 {
		seen := map[rune]bool{}
		for _, r := range text {
			// A space is lost only between words.
			if !seen[r] && (loses(string(r)) || unicode.IsSpace(r) && loses("a"+string(r)+"a") && !loses("a a")) {
				lost = append(lost, string(r))
			}
			seen[r] = true
		}
		return lost
	}
	// A user's tokenizer may have words alone.
	words := strings.Fields(text)
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return !loses(word) })
}

// readsAlike reports whether two texts differ only in spaces, case and the form of their characters.
func readsAlike(a, b string) bool {
	visible := func(text string) string {
		return strings.Join(strings.FieldsFunc(norm.NFKC.String(text), script.Blank), "")
	}
	return a == b || strings.EqualFold(visible(a), visible(b))
}

// quoteSome lists the first few items for a message.
func quoteSome(items []string) string {
	const most = 12
	quoted := make([]string, min(len(items), most))
	for i := range quoted {
		quoted[i] = strconv.Quote(items[i])
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(items)-most)
	}
	return strings.Join(quoted, ", ")
}
