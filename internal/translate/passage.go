package translate

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/text/script"
)

// A passage is a run of a document on its way into another language.
type passage struct {
	doc       *document.Document
	run       int
	segments  []*segment // they cover the run
	sentences []*segment // in the order of the source, with those inside other pieces
}

func (t *translator) readPassage(ctx context.Context, j *job, run int) *passage {
	doc := j.doc
	s := segmenter{translator: t, doc: doc, text: doc.Runs[run].Text}
	pieces := t.readRun(ctx, j, doc.Runs[run]).pieces()
	isVerb := func(p piece) bool { return p.kind == kept && strings.HasPrefix(p.text, "%") }
	isFormat := slices.ContainsFunc(pieces, isVerb)
	segments := s.segments(ctx, s.nest(ctx, pieces))
	for _, sentence := range s.sentences {
		sentence.isFormat = isFormat
	}
	slices.SortStableFunc(s.sentences, func(a, b *segment) int { return a.source[0].start - b.source[0].start })
	return &passage{doc: doc, run: run, segments: segments, sentences: s.sentences}
}

func (p *passage) isFinished() bool {
	// The last sentences are the last to be translated.
	for _, s := range slices.Backward(p.sentences) {
		if s.outcome == nil {
			return false
		}
	}
	return true
}

func (s *segment) isTranslated() bool {
	return s.outcome != nil && s.outcome.pieces != nil && !s.withheld
}

// current returns the pieces that are written for a segment as things stand.
func (s *segment) current() []piece {
	if s.isTranslated() {
		return s.outcome.pieces
	}
	return s.source
}

// parts returns the run as it is to be written, or nil if nothing of it could be translated.
func (p *passage) parts() []document.Part {
	own := p.doc.Runs[p.run]
	if len(p.sentences) > 0 && !slices.ContainsFunc(p.sentences, (*segment).isTranslated) {
		return nil
	}
	w := partWriter{passage: p}
	w.writeSegments(p.segments)
	if textOf(w.parts) == own.Text {
		return own.Parts
	}
	if slices.ContainsFunc(p.sentences, p.spansLines) {
		// The run was wrapped, and its old line ends would leave it ragged.
		for _, i := range w.gaps {
			w.parts[i] = newWords(w.parts[i].Text).part
		}
	}
	return slices.Clone(w.parts) // without the room that it grew by, since it is kept until the document is written
}

func (p *passage) spansLines(s *segment) bool {
	start, end := p.sourceSpan(s)
	return strings.ContainsAny(p.doc.Source[start:end], "\r\n")
}

// textSpan returns where a sentence is in its run's Text.
func (s *segment) textSpan() (start, end int) {
	start = s.source[0].start
	for _, p := range s.source {
		if p.text != "" {
			end = max(end, p.end())
		}
	}
	return start, end
}

// sourceSpan returns where a sentence is in the document's source.
func (p *passage) sourceSpan(s *segment) (start, end int) {
	from, to := s.textSpan()
	return p.doc.Span(p.run, from, to)
}

// A partWriter turns pieces into a document's parts.
type partWriter struct {
	*passage
	parts []document.Part
	gaps  []int // the parts that are spaces between sentences
}

func (w *partWriter) writePieces(pieces []piece) {
	for _, p := range pieces {
		if p.inside == nil {
			w.parts = append(w.parts, p.part)
		}
		w.writeSegments(p.inside)
	}
}

// writeSegments sees to the spaces between sentences, which some scripts have and some do not.
func (w *partWriter) writeSegments(segments []*segment) {
	for i := 0; i < len(segments); i++ {
		s := segments[i]
		if !s.isSentence {
			w.writeGap(s.source)
			continue
		}
		w.writePieces(s.current())
		var gap []piece
		if i+1 < len(segments) && !segments[i+1].isSentence {
			i++
			gap = segments[i].source
		}
		if i+1 < len(segments) {
			gap = w.respace(s, gap, segments[i+1])
		}
		w.writeGap(gap)
	}
}

func (w *partWriter) writeGap(gap []piece) {
	for i, p := range gap {
		if p.kind == space {
			w.gaps = append(w.gaps, len(w.parts))
		}
		w.writePieces(gap[i : i+1])
	}
}

// respace returns the gap between two sentences as the script of their translations wants it.
func (w *partWriter) respace(before *segment, gap []piece, after *segment) []piece {
	if !before.isTranslated() && !after.isTranslated() {
		return gap
	}
	wasUnspaced := script.Unspaced(script.Last(outline(before.source)))
	isUnspaced := script.Unspaced(script.Last(outline(before.current()))) ||
		script.Unspaced(script.First(outline(after.current())))
	onlyPairs := !slices.ContainsFunc(gap, func(p piece) bool { return p.kind != opening && p.kind != closing })
	switch {
	case wasUnspaced && !isUnspaced && onlyPairs:
		at := 0
		for at < len(gap) && gap[at].kind == closing {
			at++
		}
		return slices.Insert(slices.Clone(gap), at, newWords(" "))
	case !wasUnspaced && isUnspaced && before.isTranslated() && len(gap) == 1 && w.isPlainSpace(gap[0]):
		return nil
	}
	return gap
}

// isPlainSpace reports whether a piece is one space in the source, and no line end.
func (p *passage) isPlainSpace(gap piece) bool {
	return gap.kind == space && p.doc.Source[gap.part.Start:gap.part.End] == " "
}

func textOf(parts []document.Part) string {
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	return text.String()
}

// damaging returns the sentences whose translations would change the structure of the document.
func (p *passage) damaging() []*segment {
	for _, s := range p.sentences {
		s.withheld = true
	}
	const mostHalvings = 6 // each check reads the whole run
	p.admit(p.sentences, mostHalvings)
	var found []*segment
	for _, s := range p.sentences {
		if s.withheld && s.outcome != nil && s.outcome.pieces != nil {
			found = append(found, s)
		}
		s.withheld = false
	}
	return found
}

// admit ends the withholding of those sentences that leave the run sound, which it finds by halving them.
func (p *passage) admit(sentences []*segment, halvings int) {
	for _, s := range sentences {
		s.withheld = false
	}
	if parts := p.parts(); parts == nil || p.doc.Check(p.run, parts) == nil {
		return
	}
	for _, s := range sentences {
		s.withheld = true
	}
	if half := len(sentences) / 2; half > 0 && halvings > 0 {
		p.admit(sentences[:half], halvings-1)
		p.admit(sentences[half:], halvings-1)
	}
}

func (p *passage) rejectDamaging() {
	for _, s := range p.damaging() {
		s.outcome = rejected(WarnLayout, damagesMarkup)
	}
}

// translatedUpTo returns the place in the source up to which the passage's sentences have their outcomes.
func (p *passage) translatedUpTo() int {
	n := sort.Search(len(p.sentences), func(i int) bool { return p.sentences[i].outcome == nil })
	if n == 0 {
		return 0
	}
	_, end := p.sourceSpan(p.sentences[n-1])
	return end
}

// report returns the sentences that have an outcome, each beside its translation.
func (p *passage) report() []Sentence {
	var pairs []Sentence
	for _, s := range p.sentences {
		if s.outcome == nil {
			continue
		}
		from, to := s.textSpan()
		pair := Sentence{Source: p.doc.Runs[p.run].Text[from:to]}
		pair.Start, pair.End = p.sourceSpan(s)
		w := partWriter{passage: p}
		w.writePieces(s.current())
		o := *s.outcome
		o.warnings = slices.Concat(o.warnings, s.unreadWarnings())
		pairs = append(pairs, pair.withOutcome(&o, textOf(w.parts)))
	}
	return pairs
}

// withOutcome returns the sentence with a translation, and the confidence and the warnings of that.
func (s Sentence) withOutcome(o *outcome, text string) Sentence {
	s.Text = text
	s.Confidence = o.confidence
	s.Warnings = nil
	for _, w := range o.warnings {
		w.Text = fmt.Sprintf("the translation of %q %s", brief(s.Source), w.Text)
		s.Warnings = append(s.Warnings, w)
	}
	return s
}

// unreadWarnings tells of the words of a sentence that the model has no tokens for.
func (s *segment) unreadWarnings() []Warning {
	var found []string
	end := -1
	for p := range leaves(s.source) {
		switch {
		case p.reason != unreadable:
			continue
		case p.start == end: // in a script without spaces, each letter is a word
			found[len(found)-1] = brief(found[len(found)-1] + p.text)
		default:
			found = append(found, p.text)
		}
		end = p.end()
	}
	if len(found) == 0 {
		return nil
	}
	list := strconv.Quote(brief(strings.Join(found, ", ")))
	return []Warning{{WarnLost, "keeps " + list + " as written, since the model has no tokens for it"}}
}

// brief returns the start of a text, for a message.
func brief(text string) string {
	if short := fmt.Sprintf("%.40s", text); short != text {
		return short + "…"
	}
	return text
}
