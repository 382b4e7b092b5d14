package plumb

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode"
)

// mend returns the text of an output with the capitals that the model has no
// token for, and reports whether a gap is left. T5 knows "ö" and not "Ö", and
// writes its unknown token before "ffnen". Of the letters that could be meant,
// the right one makes a word that the vocabulary spells in the fewest tokens.
func (t *documentTranslator) mend(ctx context.Context, r Result) (text string, gap bool) {
	if !slices.Contains(r.Tokens, t.unknown) || slices.Contains(t.search.EOS, t.unknown) {
		return r.Text, false
	}
	var out strings.Builder
	for i, token := range r.Tokens {
		piece, _ := t.model.piece(ctx, token) // the search has asked for it already
		if token == t.unknown {
			piece = t.capitalBefore(ctx, r.Tokens[i+1:])
			gap = gap || piece == ""
		}
		out.WriteString(piece)
	}
	return out.String(), gap
}

// capitalBefore returns the capital that best begins a word of which tokens write the rest, or "" if none stands out.
func (t *documentTranslator) capitalBefore(ctx context.Context, tokens []int) (capital string) {
	var rest string
	for _, token := range tokens[:min(len(tokens), 8)] {
		piece, _ := t.model.piece(ctx, token)
		rest += piece
	}
	if rest = rest[:len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsLower))]; rest == "" {
		return ""
	}
	least := math.MaxInt
	for _, c := range t.lostCapitals(ctx) {
		cost := 0
		// Within a compound, the word shows in the vocabulary though it has no token of its own.
		for _, word := range []string{" " + string(unicode.ToLower(c)) + rest, string(unicode.ToLower(c)) + rest} {
			spelled, _ := t.write(ctx, "", word, true)
			cost += len(spelled)
		}
		switch {
		case cost < least:
			capital, least = string(c), cost
		case cost == least:
			capital = ""
		}
	}
	return capital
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
