package translate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/text/bitext"
	"github.com/plumb/plumb/internal/text/script"
)

// Above sureLikeness, words are taken for those of a link with no more ado. Below fairLikeness they are a guess.
const sureLikeness, fairLikeness = 0.75, 0.4

// A placer puts the pieces of a sentence that are not words into its translation.
// Pieces go by their index in the source, and spans are in the translation.
type placer struct {
	source  []piece
	partner []int
	target  string

	markers  map[int]bitext.Span    // by kept piece
	phrases  map[int]*bitext.Phrase // by opening: what to look for
	likeness map[int]float64        // by opening: how like that the words are that it got
}

// place returns a translation with the markup of its sentence, or nil if that cannot be placed.
// It is not ready while the model has yet to answer.
//
// The words of a link are looked for as they are. If that leaves doubt, the model translates them by
// themselves, and then the sentence with them in quotation marks, which a translator keeps around them.
func (t *translator) place(ctx context.Context, s *segment, translation string) (_ *outcome, ready bool) {
	p := newPlacer(s, translation)
	if !p.keepsOrder() {
		return nil, true
	}
	for _, phrase := range p.phrases {
		if glossed := t.withTerms(ctx, phrase.Text, ""); glossed != phrase.Text {
			phrase.Hints = append(phrase.Hints, glossed)
		}
	}
	pieces := p.arrange()
	for _, hint := range []func(*placer, int) bool{t.hintAlone, t.hintQuoted} {
		doubtful := p.doubtful()
		if len(doubtful) == 0 {
			break
		}
		ready = true
		for _, i := range doubtful {
			ready = hint(p, i) && ready
		}
		if !ready {
			return nil, false
		}
		pieces = p.arrange()
	}
	if pieces == nil {
		return nil, true
	}
	o := &outcome{pieces: keepApart(pieces)}
	for i := range p.source {
		if likeness, sought := p.likeness[i]; sought && likeness < fairLikeness {
			o.warn(WarnLayout, "may have the link or emphasis of %q on other words", brief(p.phrases[i].Text))
		}
	}
	return o, true
}

func newPlacer(s *segment, translation string) *placer {
	p := &placer{source: s.source, partner: partners(s.source), target: translation}
	p.markers = map[int]bitext.Span{}
	p.phrases = map[int]*bitext.Phrase{}
	for _, m := range s.markers.in(translation) {
		p.markers[slices.IndexFunc(s.source, func(kept piece) bool { return kept.marker == m.In(translation) })] = m
	}
	for i, piece := range s.source {
		if piece.kind != opening {
			continue
		}
		before, inner, after := p.around(i)
		phrase := &bitext.Phrase{Text: shown(inner), From: p.share(i), To: p.share(p.partner[i])}
		phrase.Recurs = bitext.SharesWords(phrase.Text, shown(before)+" "+shown(after))
		if !hasWords(before) && !hasWords(after) {
			phrase.Hints = []string{translation}
		}
		p.phrases[i] = phrase
	}
	return p
}

// around returns the pieces before, within and after the pair that opens at i.
func (p *placer) around(i int) (before, inner, after []piece) {
	return p.source[:i], p.source[i+1 : p.partner[i]], p.source[p.partner[i]+1:]
}

// share returns how far into the sentence a piece is, from 0 to 1.
func (p *placer) share(i int) float64 {
	return float64(len(outline(p.source[:i]))) / float64(len(outline(p.source)))
}

// keepsOrder reports whether the placeholders that get their values by order, such as %s, have kept it.
func (p *placer) keepsOrder() bool {
	var places []int
	for i, piece := range p.source {
		if piece.kind == kept && bitext.Positional(piece.text) {
			places = append(places, p.markers[i].Start)
		}
	}
	return slices.IsSorted(places)
}

// doubtful returns the openings whose words have not surely been found.
func (p *placer) doubtful() []int {
	var openings []int
	for i := range p.source {
		if likeness, sought := p.likeness[i]; sought && (likeness < sureLikeness || p.phrases[i].Recurs) {
			openings = append(openings, i)
		}
	}
	return openings
}

// hintAlone adds the translation of a pair's words by themselves, and reports whether the model has given it.
func (t *translator) hintAlone(p *placer, i int) bool {
	if _, inner, _ := p.around(i); !hasLetters(inner) {
		return true
	}
	phrase := p.phrases[i]
	reply, ok := t.replies.ask(Request{Text: phrase.Text})
	phrase.Hints = append(phrase.Hints, reply.Text)
	return ok
}

// hintQuoted adds what a pair's words become in quotation marks, and reports whether the model has given it.
func (t *translator) hintQuoted(p *placer, i int) bool {
	bare := func(pieces []piece) string {
		isQuote := func(r rune) bool { return strings.ContainsRune(bitext.QuotationMarks, r) }
		return strings.Join(strings.FieldsFunc(shown(pieces), isQuote), "")
	}
	before, inner, after := p.around(i)
	reply, ok := t.replies.ask(Request{Text: plainText(bare(before) + ` "` + bare(inner) + `" ` + bare(after))})
	if quoted, found := bitext.Quoted(reply.Text); found {
		phrase := p.phrases[i]
		phrase.Hints = append(phrase.Hints, quoted.In(reply.Text))
		if phrase.Recurs {
			size := float64(len(reply.Text))
			phrase.From, phrase.To = float64(quoted.Start)/size, float64(quoted.End)/size
		}
	}
	return ok
}

// A spot is a stretch of the translation, with the pieces that take its place.
type spot struct {
	bitext.Span
	pieces []piece
}

// arrange returns the pieces of the whole translation, or nil if a pair finds no words.
func (p *placer) arrange() []piece {
	p.likeness = map[int]float64{}
	return p.arrangeWithin(0, len(p.source), bitext.Span{End: len(p.target)})
}

// arrangeWithin is arrange for the stretch of the translation that source[first:last] became.
func (p *placer) arrangeWithin(first, last int, within bitext.Span) []piece {
	var taken []spot
	var openings, floaters []int
	for i := first; i < last; i++ {
		switch p.source[i].kind {
		case kept:
			taken = append(taken, spot{p.markers[i], p.source[i : i+1]})
		case floating:
			floaters = append(floaters, i)
		case opening:
			openings = append(openings, i)
			i = p.partner[i]
		}
	}
	// The pair whose words are found best chooses first.
	for _, i := range openings {
		_, p.likeness[i] = p.find(i, within, taken)
	}
	slices.SortStableFunc(openings, func(a, b int) int { return cmp.Compare(p.likeness[b], p.likeness[a]) })
	for _, i := range openings {
		span, likeness := p.find(i, within, taken)
		p.likeness[i] = likeness
		if likeness < 0 {
			return nil
		}
		closing := p.partner[i]
		inner := p.arrangeWithin(i+1, closing, span)
		if inner == nil {
			return nil
		}
		taken = append(taken, spot{span, slices.Concat(p.source[i:i+1], inner, p.source[closing:closing+1])})
	}
	for _, i := range floaters {
		taken = append(taken, p.float(i, within, taken))
	}
	return p.fill(within, taken)
}

// fill returns the pieces of a stretch of the translation: those of the spots, and new words between them.
func (p *placer) fill(within bitext.Span, taken []spot) []piece {
	slices.SortStableFunc(taken, func(a, b spot) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var pieces []piece
	at := within.Start
	for _, s := range append(taken, spot{Span: bitext.Span{Start: within.End, End: within.End}}) {
		if at < s.Start {
			pieces = append(pieces, newWords(p.target[at:s.Start]))
		}
		pieces = append(pieces, s.pieces...)
		at = s.End
	}
	return pieces
}

// find returns the words of the pair that opens at i. They hold its own markers and no others.
func (p *placer) find(i int, within bitext.Span, taken []spot) (bitext.Span, float64) {
	fits := func(words bitext.Span) bool {
		for kept, marker := range p.markers {
			isOwn := i < kept && kept < p.partner[i]
			isInside := words.Start <= marker.Start && marker.End <= words.End
			if isOwn && !isInside || !isOwn && marker.Overlaps(words) {
				return false
			}
		}
		return !slices.ContainsFunc(taken, func(s spot) bool { return s.Overlaps(words) })
	}
	return p.phrases[i].Find(p.target, within, fits)
}

// float returns the empty spot where a floating piece goes: after the word that it followed, or one near its place.
func (p *placer) float(i int, within bitext.Span, taken []spot) spot {
	if p.source[i].reason == accessKey {
		return p.placeAccessKey(i, within, taken)
	}
	before := shown(p.source[:i])
	upToWord := strings.TrimRightFunc(before, func(r rune) bool { return !script.InWord(r) })
	at := within.Start
	if upToWord != "" {
		word, punctuation := upToWord[len(strings.TrimRightFunc(upToWord, script.InWord)):], before[len(upToWord):]
		share := 1.0
		if hasWords(p.source[i:]) {
			share = p.share(i)
		}
		at = bitext.After(p.target, within, word, share)
		if strings.HasPrefix(p.target[at:within.End], punctuation) {
			at += len(punctuation)
		}
	}
	for _, s := range taken {
		if s.Start < at && at < s.End {
			at = s.End
		}
	}
	pieces := p.source[i : i+1]
	if p.source[i-1].kind == space && at > within.Start { // a sentence neither begins nor ends with a floating piece
		if p.source[i+1].kind != space && strings.HasPrefix(p.target[at:within.End], " ") {
			at++
		} else {
			pieces = []piece{newWords(" "), p.source[i]}
		}
	}
	return spot{bitext.Span{Start: at, End: at}, pieces}
}

// keepApart changes the new words that would alter the meaning of a kept piece beside them.
func keepApart(pieces []piece) []piece {
	for i := 1; i < len(pieces); i++ {
		before, after := pieces[i-1], pieces[i]
		switch {
		case before.kind == kept && after.kind == words && isAddress(before) && continuesAddress(after.text):
			pieces[i] = newWords(" " + strings.TrimPrefix(after.text, "-")) // German joins nouns by a hyphen
		case before.kind == words && after.kind == kept && strings.IndexAny(after.text, "{#") == 0:
			// In an ICU message, the apostrophe of l'{name} would make text of the placeholder.
			if stem, ok := strings.CutSuffix(before.text, "'"); ok && script.InWord(script.Last(stem)) {
				pieces[i-1] = newWords(stem + "’")
			}
		}
	}
	return pieces
}

// continuesAddress reports whether text would be read as more of a URL that it follows.
func continuesAddress(text string) bool {
	first := script.First(text)
	return script.InWord(first) || strings.ContainsRune("-/&+", first)
}

// isAddress reports whether a kept piece is a URL or a mail address with no markup around it.
func isAddress(p piece) bool {
	isBare := p.inside == nil && p.part.Kind == document.Prose
	isURL := strings.Contains(p.text, "://") || strings.HasPrefix(p.text, "www.")
	return isBare && (isURL || strings.Index(p.text, "@") > 0)
}
