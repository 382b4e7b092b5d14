package plumb

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/beam"
)

// mend returns the text of j's output with the capitals that the model has no
// token for, and reports whether a gap is left. T5 knows "ö" and not "Ö", and
// writes its unknown token before "ffnen".
func (t *documentTranslator) mend(ctx context.Context, j *job) (text string, gap bool) {
	tokens := j.result.Tokens
	if !slices.Contains(tokens, t.unknown) || slices.Contains(t.search.EOS, t.unknown) {
		return j.result.Text, false
	}
	var out strings.Builder
	for i, token := range tokens {
		piece, _ := t.model.piece(ctx, token) // the search has asked for it already
		if token == t.unknown {
			piece = t.capitalAt(ctx, j, i)
			gap = gap || piece == ""
		}
		out.WriteString(piece)
	}
	return out.String(), gap
}

// capitalAt returns the capital that the unknown token at some place of j's output
// stands for, or "". It is the one whose word the model finds clearly likeliest in lower case.
func (t *documentTranslator) capitalAt(ctx context.Context, j *job, at int) string {
	tokens, rest := j.result.Tokens, ""
	for _, token := range tokens[at+1 : min(len(tokens), at+8)] {
		piece, _ := t.model.piece(ctx, token)
		rest += piece
	}
	capitals := t.lostCapitals(ctx)
	if rest = rest[:len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsLower))]; rest == "" || len(capitals) == 0 {
		return ""
	}
	before, space := tokens[:at], ""
	if at > 0 {
		if piece, _ := t.model.piece(ctx, tokens[at-1]); piece == " " {
			before, space = tokens[:at-1], " "
		}
	}
	trial := &job{input: j.input, search: beam.Options{MaxLen: j.search.MaxLen, Raw: j.search.Raw}}
	for _, c := range capitals {
		word, _ := t.write(ctx, "", space+string(unicode.ToLower(c))+rest, true)
		trial.outputs = append(trial.outputs, slices.Concat(before, word))
	}
	plain := plan{Generator: t.Generator, frame: t.frame}
	found, err := plain.searchAll(ctx, []*job{trial})
	if err != nil {
		return "" // and the gap is reported
	}
	scores := found[0].Hypotheses
	best := 0
	for i, h := range scores {
		if h.LogProb > scores[best].LogProb {
			best = i
		}
	}
	const clearly = 1 // nats
	for i, h := range scores {
		if i != best && h.LogProb > scores[best].LogProb-clearly {
			return ""
		}
	}
	return string(capitals[best])
}

// lostCapitals returns the Latin capitals that the model can write only in lower case.
func (t *documentTranslator) lostCapitals(ctx context.Context) []rune {
	if t.capitals == nil {
		t.capitals = []rune{}
		for c := 'À'; c <= 'ț'; c++ {
			small := unicode.ToLower(c)
			if small > unicode.MaxASCII && small != c && t.lostIn(ctx, string(c), true) != nil && t.lostIn(ctx, string(small), true) == nil {
				t.capitals = append(t.capitals, c)
			}
		}
	}
	return t.capitals
}
