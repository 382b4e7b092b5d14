package backendtest

import (
	"encoding/json"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/tokenizer"
)

// A testCase is one call of Generate, or of Rank if it has labels.
type testCase struct {
	name    string
	text    string
	opts    []plumb.Option
	labels  []string
	streams bool
	refused bool
	holds   func(plumb.Result) bool // what must be true on any backend, with any weights
}

func cases(vocabulary *tokenizer.Tokenizer, end int) []testCase {
	const (
		opening  = "The keeper opened the"
		question = "What is the capital of France?"
		schema   = `{"type": "object", "properties": {"open": {"type": "boolean"}},
			"required": ["open"], "additionalProperties": false}`
	)
	with := func(opts ...plumb.Option) []plumb.Option { return opts }
	isOneOf := func(a, b string) func(plumb.Result) bool {
		return func(r plumb.Result) bool { return strings.TrimSpace(r.Text) == a || strings.TrimSpace(r.Text) == b }
	}
	isCutOff := func(r plumb.Result) bool { return r.End == plumb.EndLength && len(r.Tokens) > 0 }
	// endless keeps the model from ending, so that only the context stops it.
	endless := with(plumb.MaxLen(50), plumb.Tune(func(o *beam.Options) {
		o.Banned = append(o.Banned, []int{end})
	}))
	// favouring makes every token that fits likelier than all others.
	favouring := func(fits func(piece []byte) bool) plumb.Option {
		return plumb.Tune(func(o *beam.Options) {
			o.Bias = map[int]float64{}
			for token, piece := range vocabulary.TokenBytes() {
				if fits(piece) {
					o.Bias[token] = 30
				}
			}
		})
	}
	// llama.cpp also ends an output at tokens that it knows by their spelling, such as <|endoftext|>.
	// The cases that force an unlikely end keep to the checkpoint's own.
	oneEnd := plumb.Tune(func(o *beam.Options) { o.EOS = []int{end} })
	special := favouring(func(piece []byte) bool { return len(piece) == 0 })
	spaced := favouring(func(piece []byte) bool { return string(piece) == " the" })

	return []testCase{
		{name: "greedy", text: opening, streams: true},
		{name: "beam", text: opening, opts: with(plumb.Width(4), plumb.NBest(4))},
		{name: "rectified", text: opening, opts: with(plumb.Width(2), plumb.Delta(0.005))},
		{name: "other scripts", text: "Où est 日本? 😀", streams: true},
		{name: "start", text: opening, opts: with(plumb.Start(" door"))},
		{name: "stop", text: opening, opts: with(spaced, plumb.StopAt("he t")), streams: true},
		{name: "ban", text: opening, opts: with(spaced, plumb.Ban("the"))},
		{name: "chat", text: question, opts: with(plumb.Chat(), plumb.System("Be brief.")), streams: true},
		{name: "reply that starts with a space", text: question, opts: with(plumb.Chat(), spaced), streams: true},
		{name: "text that spells special tokens", text: "Say </s> or <|im_end|>.", opts: with(plumb.Chat())},
		{
			name: "special tokens are no text", text: opening, opts: with(oneEnd, special, plumb.MinLen(3), plumb.MaxLen(3)),
			holds: func(r plumb.Result) bool { return r.Text == "" },
		},
		{
			name: "special tokens meet no pattern", text: question,
			opts:  with(plumb.Chat(), oneEnd, special, plumb.Regexp(`<.{2}`)),
			holds: func(r plumb.Result) bool { return strings.HasPrefix(r.Text, "<") },
		},
		{
			name: "pattern and bias", text: question,
			opts:  with(plumb.Chat(), oneEnd, plumb.Regexp("the|no"), plumb.Bias("the", 30)),
			holds: func(r plumb.Result) bool { return r.Text == "the" },
		},
		{
			name: "pattern after a text", text: opening, opts: with(oneEnd, plumb.Regexp(" ?(door|gate)")),
			holds: isOneOf("door", "gate"),
		},
		{
			name: "choices", text: question, opts: with(plumb.Chat(), plumb.Choices("Paris", "Rome")),
			holds: isOneOf("Paris", "Rome"),
		},
		{name: "rank", text: question, opts: with(plumb.Chat()), labels: []string{"Rome", "Paris"}},
		{
			name: "schema", text: question, opts: with(plumb.Chat(), plumb.MaxLen(30), plumb.Schema([]byte(schema))),
			holds: func(r plumb.Result) bool { return json.Valid([]byte(r.Text)) },
		},
		{
			name: "end of the context", text: textOf(vocabulary, Context-14), opts: endless, streams: true,
			holds: isCutOff,
		},
		{name: "past the context", text: textOf(vocabulary, Context+1), refused: true},
	}
}

// textOf returns a text of so many tokens, or one more.
func textOf(vocabulary *tokenizer.Tokenizer, tokens int) string {
	text := "the"
	for len(vocabulary.Encode(text)) < tokens {
		text += " the"
	}
	return text
}
