package translate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/text/bitext"
	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
)

// A segment is a stretch of a passage that is translated as one: a sentence, or
// a clause of a long one. Every link and emphasis among its marks is closed among them.
type segment struct {
	*passage
	bitext.Span
	first, last int // its marks

	letter  string      // a marker is this and a number
	markers map[int]int // by mark, the number of its marker

	parts []document.Part // the translation; nil until it is made
	pair  Sentence
}

// segment cuts a passage into segments.
func (t *translator) segment(ctx context.Context, p *passage) {
	from := 0
	for _, m := range append(slices.Clip(p.marks), mark{kind: breaks, at: len(p.text)}) {
		if m.kind == breaks {
			for _, s := range t.splitter.Split(p.text[from:m.at]) {
				t.addSentence(ctx, p, from+s.Start, from+s.End)
			}
			from = m.at
		}
	}
}

// maxMarks is the most marks in a segment.
const maxMarks = 64

// addSentence adds the segments of text[start:end].
func (t *translator) addSentence(ctx context.Context, p *passage, start, end int) {
	trimmed := sentence.Trim(p.text, start, end)
	start, end = trimmed.Start, trimmed.End
	if start >= end {
		return
	}
	first, last := p.markFrom(start+1), p.markFrom(end)
	cut := start
	if last-first > maxMarks || !t.model.Fits(ctx, p.text[start:end]) {
		cut = start + bitext.Clause(p.text[start:end])
		if i := p.markFrom(cut) - 1; i >= 0 && cut < p.marks[i].end() {
			cut = p.marks[i].end()
		}
	} else if i := slices.IndexFunc(p.marks[first:last], func(m mark) bool { return !p.staysWithin(m, start, end) }); i >= 0 {
		cut = p.marks[first+i].at
	}
	if cut > start && cut < end {
		t.addSentence(ctx, p, start, cut)
		t.addSentence(ctx, p, cut, end)
		return
	}

	if first > 0 && p.marks[first-1].kind == held && p.marks[first-1].at == start {
		first--
	}
	// The marks at its edges belong to it only if their partners are within.
	for _, m := range p.marks[first:last] {
		if m.kind == opens || m.kind == closes {
			first, last = min(first, m.partner), max(last, m.partner+1)
		}
	}
	s := &segment{passage: p, Span: bitext.Span{Start: start, End: end}, first: first, last: last}
	if s.nameMarkers(); s.hasProse(start, end) || slices.ContainsFunc(p.marks[first:last], func(m mark) bool { return m.unread || m.term }) {
		from, to := p.inRun(start, first), p.inRun(end, last)
		s.pair.Source = t.doc.Runs[p.run].Text[from:to]
		s.pair.Start, s.pair.End = t.doc.Span(p.run, from, to)
		p.segments = append(p.segments, s)
	}
}

// staysWithin reports whether a mark can move about in the translation of text[start:end].
// A link or an emphasis cannot if it goes on beyond that, or has no words to follow.
func (p *passage) staysWithin(m mark, start, end int) bool {
	if m.kind != opens && m.kind != closes {
		return true
	}
	own := p.marks[m.partner].partner
	pair := p.marks[min(own, m.partner) : max(own, m.partner)+1]
	from, to := pair[0].at, pair[len(pair)-1].at
	return from >= start && to <= end && p.hasWords(from, to) && !slices.ContainsFunc(pair, func(m mark) bool { return m.kind == breaks })
}

func (p *passage) hasWords(from, to int) bool {
	return strings.ContainsFunc(p.text[from:to], script.InWord)
}

// inRun returns the place in the run's Text of a place in the passage that has so many marks before it.
func (p *passage) inRun(at, marks int) int {
	if marks == 0 {
		return at
	}
	return at + p.marks[marks-1].skew
}

// nameMarkers gives each held mark a name such as X1, which translators copy well.
func (s *segment) nameMarkers() {
	text := s.text[s.Start:s.End]
	for _, s.letter = range []string{"X", "Y", "Z", "Q", "XQ"} {
		if len(markersIn(text, s.letter)) == 0 {
			break
		}
	}
	s.markers = map[int]int{}
	for i := s.first; i < s.last; i++ {
		if s.marks[i].kind == held {
			s.markers[i] = len(s.markers) + 1
		}
	}
}

// A marker is a held mark's name in a text that the model read or wrote.
type marker struct {
	bitext.Span
	number int
}

func markersIn(text, letter string) (found []marker) {
	for at := 0; ; {
		i := strings.Index(text[at:], letter)
		if i < 0 {
			return found
		}
		start, digits := at+i, at+i+len(letter)
		at = len(text) - len(strings.TrimLeft(text[digits:], "0123456789"))
		if number, err := strconv.Atoi(text[digits:at]); err == nil {
			found = append(found, marker{bitext.Span{Start: start, End: at}, number})
		}
	}
}

// shown returns what the model is given for text[from:to].
func (s *segment) shown(from, to int) string {
	var text strings.Builder
	for i := max(s.first, s.markFrom(from)); i < s.last && s.marks[i].at < to; i++ {
		if m := s.marks[i]; m.kind == held {
			fmt.Fprintf(&text, "%s%s%d", s.text[from:m.at], s.letter, s.markers[i])
			if from = m.end(); unicode.IsDigit(script.First(s.text[from:to])) {
				text.WriteByte(' ')
			}
		}
	}
	text.WriteString(s.text[from:to])
	return plainText(text.String())
}

// hasProse reports whether text[from:to] has a letter that is not held.
func (s *segment) hasProse(from, to int) bool {
	for i := s.markFrom(from); i < s.last && s.marks[i].at < to; i++ {
		if strings.ContainsFunc(s.text[from:s.marks[i].at], unicode.IsLetter) {
			return true
		}
		from = s.marks[i].end()
	}
	return strings.ContainsFunc(s.text[from:to], unicode.IsLetter)
}

// unread returns the words that the model has no tokens for.
func (s *segment) unread() (words []string) {
	for _, m := range s.marks[s.first:s.last] {
		if m.unread {
			words = append(words, textOf(m.parts))
		}
	}
	return words
}

// request returns what to ask of the model for text[from:to].
func (s *segment) request(from, to int) request {
	r := request{text: s.shown(from, to)}
	if len(s.markers) > 0 {
		r.letter = s.letter
	}
	return r
}

func (s *segment) warn(kind WarningKind, format string, args ...any) {
	text := fmt.Sprintf("the translation of %q ", brief(s.pair.Source)) + fmt.Sprintf(format, args...)
	s.pair.Warnings = append(s.pair.Warnings, Warning{kind, text})
}

// brief returns the start of a sentence, for a message.
func brief(text string) string {
	if short := fmt.Sprintf("%.40s", text); short != text {
		return short + "…"
	}
	return text
}

// translateSegments gives each segment its parts. Each round is one batch of searches.
func (t *translator) translateSegments(ctx context.Context, segments []*segment) error {
	rounds := []func(*segment) []request{t.askWhole, t.askPhrases, t.askQuoted, t.askPieces}
	for _, ask := range rounds {
		var requests []request
		for _, s := range segments {
			if s.parts == nil {
				requests = append(requests, ask(s)...)
			}
		}
		if err := t.render(ctx, requests); err != nil {
			return err
		}
	}
	for _, s := range segments {
		if s.parts == nil {
			t.joinPieces(s)
		}
		if words := s.unread(); len(words) > 0 {
			s.warn(WarnLost, "keeps %s as written, since the model has no tokens for it", brief(quoteSome(words)))
		}
		s.pair.Text = textOf(s.parts)
	}
	return nil
}

func (t *translator) askWhole(s *segment) []request {
	if !s.hasProse(s.Start, s.End) {
		s.parts = s.original(s.Start, s.End, s.first, s.last)
		return nil
	}
	return []request{s.request(s.Start, s.End)}
}

// Above sureLikeness, words are taken for those of a link with no more ado. Below fairLikeness they are a guess.
const sureLikeness, fairLikeness = 0.75, 0.4

// askPhrases translates by themselves the words of each link or emphasis that cannot be found as they are.
func (t *translator) askPhrases(s *segment) (requests []request) {
	for _, i := range t.tryWhole(s, sureLikeness) {
		if from, to := s.marks[i].at, s.marks[s.marks[i].partner].at; s.hasProse(from, to) {
			requests = append(requests, request{text: s.shown(from, to), hint: true})
		}
	}
	return requests
}

// askQuoted translates the sentence with such words in quotes, which a translator keeps around them.
func (t *translator) askQuoted(s *segment) (requests []request) {
	for _, i := range t.tryWhole(s, sureLikeness) {
		requests = append(requests, s.quoting(i))
	}
	return requests
}

// quoting returns the request for the sentence with the words of an opening mark, and no others, in quotes.
func (s *segment) quoting(opening int) request {
	from, to := s.marks[opening].at, s.marks[s.marks[opening].partner].at
	bare := strings.NewReplacer(`"`, "", "“", "", "”", "", "„", "", "«", "", "»", "").Replace
	text := bare(s.shown(s.Start, from)) + ` "` + bare(s.shown(from, to)) + `" ` + bare(s.shown(to, s.End))
	return request{text: plainText(text), hint: true}
}

// askPieces is the last resort: the prose between the marks is translated piece by piece.
func (t *translator) askPieces(s *segment) (requests []request) {
	if t.tryWhole(s, 0); s.parts != nil {
		return nil
	}
	for _, part := range s.original(s.Start, s.End, s.first, s.last) {
		if words, ok := s.pieceOf(part); ok {
			requests = append(requests, request{text: plainText(words)})
		}
	}
	return requests
}

// pieceOf returns the words of a part that is prose of the segment's.
func (s *segment) pieceOf(part document.Part) (words string, ok bool) {
	isMark := slices.ContainsFunc(s.marks[s.first:s.last], func(m mark) bool { return slices.Contains(m.parts, part) })
	words = strings.TrimFunc(part.Text, func(r rune) bool { return !script.InWord(r) })
	return words, !isMark && strings.ContainsFunc(words, unicode.IsLetter)
}

func (t *translator) joinPieces(s *segment) {
	s.parts, s.pair.Confidence = s.original(s.Start, s.End, s.first, s.last), 1
	for i, part := range s.parts {
		if words, ok := s.pieceOf(part); ok {
			r := t.known[request{text: plainText(words)}]
			text := r.text
			if !strings.ContainsAny(words, ".!?") {
				text = strings.TrimRight(text, ".") // a translator makes a sentence of anything
			}
			s.parts[i] = prose(strings.Replace(part.Text, words, text, 1))
			s.take(r, s.pair.Confidence)
		}
	}
	s.warn(WarnLayout, "was made piece by piece, to keep its links and placeholders")
}

// take notes a rendering's confidence, as a share of so much, and its warnings.
func (s *segment) take(r *rendering, share float64) {
	s.pair.Confidence = share * r.confidence
	for _, w := range r.warnings {
		s.warn(w.Kind, "%s", w.Text)
	}
}

// quoteSome lists the first few items for a message.
func quoteSome(items []string) string {
	const most = 12
	var quoted []string
	for _, item := range items[:min(len(items), most)] {
		quoted = append(quoted, strconv.Quote(item))
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(items)-most)
	}
	return strings.Join(quoted, ", ")
}
