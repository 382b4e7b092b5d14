package translate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/text/script"
)

// An outcome is what became of a sentence.
type outcome struct {
	pieces     []piece // nil if the sentence stays as it is
	confidence float64
	warnings   []Warning // each Text follows "the translation of …"
}

func (o *outcome) warn(kind WarningKind, format string, args ...any) {
	o.warnings = append(o.warnings, Warning{kind, fmt.Sprintf(format, args...)})
}

// rejected returns the outcome of a sentence whose translation cannot be used, for the given reason.
func rejected(kind WarningKind, reason string) *outcome {
	o := &outcome{}
	o.warn(kind, "%s, so the source stands in its place", reason)
	return o
}

// translateSentences gives each sentence its outcome. Every round finds what the sentences still need of the
// model, and asks for that in one call. After an error, those that the replies suffice for have their outcomes.
func (t *translator) translateSentences(ctx context.Context, sentences []*segment) error {
	var failure error
	for {
		for _, s := range sentences {
			if s.outcome == nil {
				s.outcome = t.attempt(ctx, s)
			}
		}
		if failure != nil || !t.replies.areWanted() {
			return failure
		}
		failure = t.replies.fetch(ctx, t.model)
	}
}

// attempt returns the outcome of a sentence, or nil while the model has yet to answer something that it needs.
// It translates the sentence whole, with markers. If those or its links cannot be placed, it goes piece by piece.
func (t *translator) attempt(ctx context.Context, s *segment) *outcome {
	switch {
	case !hasLetters(s.source):
		return &outcome{pieces: s.source}
	case s.piecewise:
		return t.attemptPiecewise(ctx, s)
	}
	source := shown(s.source)
	d := t.draft(ctx, t.query(s, source))
	switch {
	case d == nil:
		return nil
	case !d.usable() && d.flaws[0].kind == markerLost && len(s.source) > 1:
		s.piecewise = true
		return t.attemptPiecewise(ctx, s)
	case !d.usable():
		return rejected(WarnDoubtful, d.flaws[0].text)
	}
	placed, ready := t.place(ctx, s, d.Text)
	switch {
	case !ready:
		return nil
	case placed == nil:
		s.piecewise = true
		return t.attemptPiecewise(ctx, s)
	}
	placed.confidence = d.Confidence
	placed.warnOf(d, source)
	return placed
}

// query returns the query for some text of a sentence.
func (t *translator) query(s *segment, text string) query {
	return query{text: text, markers: s.markers, glossaries: t.opts.Glossaries, isFormat: s.isFormat}
}

// attemptPiecewise translates each stretch of words by itself, and leaves all else where it is.
func (t *translator) attemptPiecewise(ctx context.Context, s *segment) *outcome {
	if slices.ContainsFunc(s.source, func(p piece) bool { return p.reason == accessKey }) { // it may cut a word in two
		return rejected(WarnLayout, "has no place for its markup")
	}
	o := &outcome{pieces: slices.Clone(s.source), confidence: 1}
	var unusable *draft
	ready := true
	for i, p := range s.source {
		if !hasLetters(s.source[i : i+1]) {
			continue
		}
		inner := strings.TrimFunc(p.text, func(r rune) bool { return !script.InWord(r) })
		d := t.draft(ctx, t.query(s, plainText(inner)))
		switch {
		case d == nil:
			ready = false
		case !d.usable():
			unusable = d
		default:
			o.pieces[i] = newWords(strings.Replace(p.text, inner, d.Text, 1))
			o.confidence *= d.Confidence
			o.warnOf(d, inner)
		}
	}
	switch {
	case !ready:
		return nil
	case unusable != nil:
		return rejected(WarnDoubtful, unusable.flaws[0].text)
	}
	o.warn(WarnLayout, "was made piece by piece, to keep its links and placeholders")
	return o
}

// warnOf adds warnings for what is wrong with a draft that was used.
func (o *outcome) warnOf(d *draft, source string) {
	for _, w := range d.Warnings {
		o.warn(w.Kind, "is in doubt: %s", w.Text)
	}
	for _, f := range d.flaws {
		switch {
		case f.kind == termInLongerWord: // the search put it in, and the model made a compound of it
		case f.kind == copied && !strings.Contains(source, " "): // one word is often the same in both languages
		case f.kind == termLost:
			o.warn(WarnSearch, "%s", f.text)
		default:
			o.warn(WarnDoubtful, "%s", f.text)
		}
	}
}
