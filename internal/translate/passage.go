package translate

import (
	"context"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/text/bitext"
	"github.com/plumb/plumb/internal/text/script"
)

// A passage is a run of a document, taken apart into the text that the model is to see and the marks that it is not.
type passage struct {
	run      int
	text     string // the prose, with standIn for each held mark
	marks    []mark
	segments []*segment
	// own returns text[from:to] as the source spells it. It is nil where lines end within sentences, and must be wrapped anew.
	own func(from, to int) document.Part
}

// standIn looks like a name, to the sentence splitter.
const standIn = "Xxx"

// A mark is something in a passage that is not prose.
type mark struct {
	kind    markKind
	at      int // in the passage's text
	parts   []document.Part
	partner int // of an opening or a closing: the index of the other
	// skew is how much further on the run's own Text is than the passage's, after this mark.
	skew int
	// unread is whether it is a word that the model has no tokens for.
	unread bool
	// term is whether it is a glossary's term, already translated.
	term bool
}

type markKind int

const (
	held     markKind = iota // it plays a word's part, so the model is shown a marker for it
	floating                 // it plays none, like an emoji or a footnote, and is put back where it fits
	opens
	closes
	breaks
)

func (m mark) end() int {
	if m.kind == held {
		return m.at + len(standIn)
	}
	return m.at
}

func textOf(parts []document.Part) string {
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	return text.String()
}

func prose(text string) document.Part { return document.Part{Kind: document.Prose, Text: text} }

// A passageReader builds a passage from the parts of a run.
type passageReader struct {
	*translator
	text  strings.Builder
	marks []mark
	texts []placed // the source's parts for text
	open  []int    // the openings that are not yet closed
	seen  int      // bytes of the run's Text
}

func (t *translator) readPassage(ctx context.Context, run int) *passage {
	r := passageReader{translator: t}
	for parts := t.doc.Runs[run].Parts; len(parts) > 0; parts = parts[1:] {
		switch part, n := parts[0], r.addWhole(parts); {
		case n > 0:
			parts = parts[n-1:]
		case part.Kind == document.Prose:
			r.addProse(ctx, part)
		case part.Kind == document.Open:
			r.open = append(r.open, len(r.marks))
			r.addMark(mark{kind: opens}, part, 0)
		case part.Kind == document.Close:
			opening := r.open[len(r.open)-1]
			r.open, r.marks[opening].partner = r.open[:len(r.open)-1], len(r.marks)
			r.addMark(mark{kind: closes, partner: opening}, part, 0)
			if len(parts) > 2 && parts[1].Kind == document.Open && unicode.IsLower(script.Last(r.text.String())) && unicode.IsUpper(script.First(parts[2].Text)) {
				r.addMark(mark{kind: breaks}, document.Part{}, 0) // two labels side by side, such as buttons
			}
		case part.Kind == document.Break:
			r.addMark(mark{kind: breaks}, part, len(part.Text))
		case script.AllBlank(part.Text):
			r.addMark(mark{kind: floating}, part, len(part.Text))
		default:
			r.addMark(mark{kind: held}, part, len(part.Text))
		}
	}
	p := &passage{run: run, text: r.text.String(), marks: r.marks}
	p.hugWords()
	t.segment(ctx, p)
	if !slices.ContainsFunc(p.segments, func(s *segment) bool { return strings.ContainsAny(t.doc.Source[s.pair.Start:s.pair.End], "\r\n") }) {
		texts := r.texts
		p.own = func(from, to int) document.Part {
			if i := sort.Search(len(texts), func(i int) bool { return texts[i].End >= to }); texts[i].Start <= from {
				return t.doc.Slice(texts[i].parts[0], from-texts[i].Start, to-texts[i].Start)
			}
			return prose(p.text[from:to])
		}
	}
	return p
}

// addMark adds a mark that stands for so many bytes of the run's Text. Held marks that touch become one.
func (r *passageReader) addMark(m mark, part document.Part, size int) {
	r.seen += size
	if n := len(r.marks) - 1; m.kind == held && n >= 0 && r.marks[n].kind == held && r.marks[n].end() == r.text.Len() {
		last := &r.marks[n]
		last.parts, last.skew = append(last.parts, part), r.seen-r.text.Len()
		last.unread, last.term = last.unread || m.unread, last.term || m.term
		return
	}
	if m.at = r.text.Len(); m.kind == held {
		r.text.WriteString(standIn)
	}
	m.parts, m.skew = []document.Part{part}, r.seen-r.text.Len()
	r.marks = append(r.marks, m)
}

// addWhole adds as one mark the link or emphasis that parts begin with, if it has
// no words to translate: only signs, or a power as in m<sup>2</sup>. It returns how many parts that took.
func (r *passageReader) addWhole(parts []document.Part) (n int) {
	const mostParts = 16
	for depth := 0; n == 0 || depth > 0; n++ {
		switch {
		case parts[0].Kind != document.Open || n == mostParts || parts[n].Kind == document.Break:
			return 0
		case parts[n].Kind == document.Open:
			depth++
		case parts[n].Kind == document.Close:
			depth--
		}
	}
	inner, before := textOf(parts[:n]), script.Last(r.text.String())
	attached := script.InWord(before) && !script.Unspaced(before) || strings.ContainsRune(".,;:!?", before)
	isIndex := attached && (len(inner) <= 2 || len(inner) <= 8 && !strings.ContainsFunc(inner, unicode.IsLetter))
	if !isIndex && strings.ContainsFunc(inner, script.InWord) {
		return 0
	}
	m := mark{kind: floating}
	if withinWord := isIndex && n < len(parts) && script.InWord(script.First(parts[n].Text)); !script.AllBlank(inner) && (withinWord || unicode.IsSpace(before)) {
		m.kind = held
	}
	r.addMark(m, parts[0], len(inner))
	last := &r.marks[len(r.marks)-1]
	last.parts = append(last.parts, parts[1:n]...)
	return n
}

func (r *passageReader) addText(part document.Part, from, to int) {
	at := r.text.Len()
	r.texts = append(r.texts, placed{bitext.Span{Start: at, End: at + to - from}, []document.Part{r.doc.Slice(part, from, to)}})
	r.text.WriteString(part.Text[from:to])
	r.seen += to - from
}

// addProse holds back the literals of a part, and the terms that the model cannot write.
func (r *passageReader) addProse(ctx context.Context, part document.Part) {
	done := 0
	for _, literal := range append(bitext.Literals(part.Text), bitext.Span{Start: len(part.Text), End: len(part.Text)}) {
		from := done
		for at, term := range termsIn(r.glossaries, part.Text[from:literal.Start]) {
			if len(r.writable(ctx, term.Targets)) == 0 {
				r.addReadable(ctx, part, done, from+at.Start)
				r.addMark(mark{kind: held, term: true}, prose(term.Targets[0]), at.End-at.Start)
				done = from + at.End
			}
		}
		r.addReadable(ctx, part, done, literal.Start)
		if done = literal.End; literal.Start < literal.End {
			m, kept := mark{kind: held}, r.doc.Slice(part, literal.Start, literal.End)
			if bitext.Control(kept.Text) {
				m.kind = breaks
			}
			r.addMark(m, kept, len(kept.Text))
		}
	}
}

// addReadable adds part.Text[from:to], and holds back what the model would lose of it.
func (r *passageReader) addReadable(ctx context.Context, part document.Part, from, to int) {
	text := part.Text[from:to]
	lost := r.lostRunes(ctx, text)
	for done := 0; done < len(text); {
		start, size := firstLost(text[done:], lost)
		if start < 0 {
			r.addText(part, from+done, to)
			return
		}
		start += done
		m, first := mark{kind: held}, script.First(text[start:])
		goesOn := func(c rune) bool { return lost[c] && !script.InWord(c) || isEmojiPart(c) }
		switch {
		case script.InWord(first) && !isEmojiPart(first):
			m.unread, goesOn = true, script.InWord
			if script.Unspaced(first) {
				goesOn = func(c rune) bool { return lost[c] }
			}
			start = done + len(strings.TrimRightFunc(text[done:start], goesOn))
		case !unicode.In(first, unicode.Sm, unicode.Sc):
			m.kind = floating
		}
		end := len(text) - len(strings.TrimLeftFunc(text[start+size:], goesOn))
		if m.kind == floating && start > done && text[start-1] == ' ' && !script.InWord(script.First(text[end:])) {
			start-- // its space goes with it
		}
		r.addText(part, from+done, from+start)
		r.addMark(m, r.doc.Slice(part, from+start, from+end), end-start)
		done = end
	}
}

// firstLost returns the place of the first lost character of text, or -1, and its
// size. A letter and its accents are lost if the character that they compose is.
func firstLost(text string, lost map[rune]bool) (at, size int) {
	isLost := func(c rune) bool { return lost[c] }
	for ; at < len(text); at += size {
		size = norm.NFC.NextBoundaryInString(text[at:], true)
		written := text[at : at+size]
		if i := strings.IndexFunc(written, isLost); i >= 0 {
			return at + i, size - i
		}
		if strings.ContainsFunc(norm.NFC.String(written), isLost) {
			return at, size
		}
	}
	return -1, 0
}

func isEmojiPart(r rune) bool { return r == '\u200D' || r == '\uFE0F' || r == '\u20E3' }

// lostRunes returns the characters of text that would not come through the model:
// those that it cannot read, and the symbols that it cannot write or tends to leave out.
func (t *translator) lostRunes(ctx context.Context, text string) map[rune]bool {
	lost := map[rune]bool{}
	for _, c := range text {
		if c == utf8.RuneError || c >= 0x2190 && unicode.In(c, unicode.So, unicode.Sk, unicode.Co) {
			lost[c] = true
		}
	}
	for _, s := range t.model.Unreadable(ctx, text) {
		lost[script.First(s)] = lost[script.First(s)] || utf8.RuneCountInString(s) == 1 && !script.AllBlank(s)
	}
	symbols := strings.Map(func(c rune) rune {
		if unicode.IsSymbol(c) {
			return c
		}
		return -1
	}, text)
	for _, s := range t.model.Unwritable(ctx, symbols) {
		lost[script.First(s)] = true
	}
	return lost
}

// hugWords moves the spaces at the inner edges of links and emphasis outside them.
func (p *passage) hugWords() {
	limit := len(p.text)
	for i := range slices.Backward(p.marks) {
		if m := &p.marks[i]; m.kind == opens {
			m.at = limit - len(strings.TrimLeftFunc(p.text[m.at:limit], unicode.IsSpace))
		}
		limit = p.marks[i].at
	}
	limit = 0
	for i := range p.marks {
		if m := &p.marks[i]; m.kind == closes {
			m.at = limit + len(strings.TrimRightFunc(p.text[limit:m.at], unicode.IsSpace))
		}
		limit = p.marks[i].end()
	}
}

// markFrom returns the index of the first mark at or after a place.
func (p *passage) markFrom(at int) int {
	return sort.Search(len(p.marks), func(i int) bool { return p.marks[i].at >= at })
}

func (p *passage) translated() bool {
	return len(p.segments) == 0 || p.segments[len(p.segments)-1].parts != nil
}

// original returns the parts of text[from:to] and marks[first:last] as they were.
func (p *passage) original(from, to, first, last int) (parts []document.Part) {
	textUpTo := func(end int) []document.Part {
		if p.own != nil && from < end {
			return append(parts, p.own(from, end))
		}
		return appendProse(parts, p.text[from:end])
	}
	for _, m := range p.marks[first:last] {
		parts, from = append(textUpTo(m.at), m.parts...), m.end()
	}
	return textUpTo(to)
}

func appendProse(parts []document.Part, text string) []document.Part {
	if text == "" {
		return parts
	}
	return append(parts, prose(text))
}

// assemble returns the parts of the translated run.
func (p *passage) assemble(source string) (parts []document.Part) {
	at, next, before := 0, 0, ""
	for _, s := range p.segments {
		gap, between := p.original(at, s.Start, next, s.first), p.text[at:s.Start]
		// Some scripts put a space between sentences, and some do not.
		spaced := !script.Unspaced(script.Last(before)) && !script.Unspaced(script.First(s.pair.Text))
		switch {
		case before == "" || s.pair.Text == s.pair.Source && !script.Unspaced(script.Last(before)) && between != "":
		case spaced && textOf(gap) == "" && script.Unspaced(script.Last(p.text[:at])):
			closers := max(0, slices.IndexFunc(append(gap, prose("")), func(part document.Part) bool { return part.Kind != document.Close }))
			gap = slices.Insert(gap, closers, prose(" "))
		case !spaced && between == " " && len(gap) == 1 && !strings.Contains(source[gap[0].Start:gap[0].End], "\n"):
			gap = nil
		}
		parts, at, next, before = append(append(parts, gap...), s.parts...), s.End, s.last, s.pair.Text
	}
	return append(parts, p.original(at, len(p.text), next, len(p.marks))...)
}
