package plumb

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/beam"
)

// A mender restores the capitals that a model has no token for. T5 knows "ö" and
// not "Ö", and writes its unknown token before "ffnen".
type mender struct {
	call     *call
	capitals []rune // nil until lostCapitals has looked
}

// mend returns the text of an output for j, and reports whether every unknown token in it was restored.
func (m *mender) mend(ctx context.Context, j *job, output []int) (text string, whole bool) {
	var joined strings.Builder
	whole = true
	for i, token := range output {
		piece := m.piece(ctx, token)
		if token == m.call.model.Traits().Unknown {
			piece = m.capitalAt(ctx, j, output, i)
			whole = whole && piece != ""
		}
		joined.WriteString(piece)
	}
	return joined.String(), whole
}

func (m *mender) piece(ctx context.Context, token int) string {
	piece, _ := m.call.model.Piece(ctx, token) // the result has asked for it already
	return piece
}

// capitalAt returns the capital that the unknown token at some place of an output stands
// for, or "". It is the one whose word the model finds clearly likeliest in lower case.
func (m *mender) capitalAt(ctx context.Context, j *job, output []int, at int) string {
	capitals, rest := m.lostCapitals(ctx), m.restOfWord(ctx, output[at+1:])
	if rest == "" || len(capitals) == 0 {
		return ""
	}
	before, space := output[:at], ""
	if at > 0 && m.piece(ctx, output[at-1]) == " " {
		before, space = output[:at-1], " "
	}
	trial := &job{input: j.input, search: beam.Options{MaxLen: j.search.MaxLen, Raw: j.search.Raw}}
	for _, capital := range capitals {
		word, _ := m.call.codec.Within(ctx, "", space+string(unicode.ToLower(capital))+rest)
		trial.addOutput(slices.Concat(before, word))
	}
	plain := *m.call.runner
	plain.rectifier = rectifier{} // it could remove every one of the words
	plain.run(ctx, []*job{trial})
	if trial.err != nil {
		return "" // and the gap is reported
	}
	words := trial.found.Hypotheses
	order := make([]int, len(words))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(words[b].LogProb, words[a].LogProb) })
	const clearly = 1 // nats
	if len(order) > 1 && words[order[1]].LogProb > words[order[0]].LogProb-clearly {
		return ""
	}
	return string(capitals[order[0]])
}

// restOfWord returns the small letters that some tokens begin with.
func (m *mender) restOfWord(ctx context.Context, tokens []int) string {
	const longestWord = 7 // tokens
	var joined strings.Builder
	for _, token := range tokens[:min(len(tokens), longestWord)] {
		joined.WriteString(m.piece(ctx, token))
	}
	text := joined.String()
	return strings.TrimSuffix(text, strings.TrimLeftFunc(text, unicode.IsLower))
}

// lostCapitals returns the Latin capitals that the model can write only in lower case.
func (m *mender) lostCapitals(ctx context.Context) []rune {
	if m.capitals != nil {
		return m.capitals
	}
	writes := func(r rune) bool { return len(m.call.codec.Unwritable(ctx, string(r))) == 0 }
	m.capitals = []rune{}
	for capital := 'À'; capital <= 'ț'; capital++ {
		small := unicode.ToLower(capital)
		if small > unicode.MaxASCII && small != capital && !writes(capital) && writes(small) {
			m.capitals = append(m.capitals, capital)
		}
	}
	return m.capitals
}
