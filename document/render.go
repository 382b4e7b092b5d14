package document

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
)

// Render returns the source of Runs[run] when it is made of parts: its own, in any
// order that keeps Open and Close nested, and new Prose. An own Prose part whose
// Text was changed counts as new.
//
// Own parts come back byte for byte. New prose has its line ends made spaces, is
// wrapped if it replaces any, and is escaped only as far as it must be for the
// document to keep its blocks, links and code.
//
// Lines break only at spaces, so Chinese and Japanese come out unwrapped.
//
// Markdown can force more than a backslash. A link whose text is its label, as in
// [label], gets the label after the new text. Space at the edge of emphasis moves
// outside it, and emphasis around nothing is dropped. A letter that would keep emphasis
// from opening or closing becomes an entity. Where escaping the new prose is not enough,
// own prose is escaped too, and emphasis is written as HTML. A line that would be
// empty, or begin with a comment or a block's tag, begins with &#32;, which shows nothing.
func (d *Document) Render(run int, parts []Part) string {
	text, _ := d.render(&d.Runs[run], parts, nil)
	return text
}

// render is Render with the edits made that lie within the run's markup. It reports whether the text reads back right.
func (d *Document) render(r *Run, parts []Part, inner []edit) (text string, readsBack bool) {
	whole := span{r.Start, r.End}
	if d.unchanged(r, parts) {
		return edited(d.Source, whole, inner), true
	}
	segments := d.segments(r, parts, inner)
	var out draft
	switch {
	case r.place.isMarkdown():
		return d.renderMarkdown(r, segments, d.layoutOf(r, parts))
	case r.place == inCue || r.place == inSubRip:
		return edited(d.Source, whole, d.cueEdits(r, parts)), true
	case r.place.isHTML():
		for i, s := range segments {
			s.raw = escapeHTML(segments, i, out.text)
			out.add(s, r.place == inHTMLBlock)
		}
	default:
		for _, s := range segments {
			if s.fresh {
				s.raw = spellings[r.place].escape(s.raw)
			}
			out.add(s, false)
		}
	}
	if r.place == inText || r.place.isHTML() {
		out = out.wrapped(d.layoutOf(r, parts))
	}
	if r.place == inHTMLBlock {
		out = out.guarded(func(line string, _ bool) bool { return line == "" }, true)
	}
	return r.place.quoted(string(out.text)), true
}

func (d *Document) unchanged(r *Run, parts []Part) bool {
	at := r.Start
	for _, p := range parts {
		if p == (Part{}) {
			continue
		}
		if p.Start != at || !d.owns(p) {
			return false
		}
		at = p.End
	}
	return at == r.End
}

// A segment is a part on its way out.
type segment struct {
	Part
	raw   string
	fresh bool // new prose, whose raw is its Text until it is escaped
}

func newProse(text string) segment { return segment{Part: Part{Text: text}, raw: text, fresh: true} }

var (
	lineEnds   = regexp.MustCompile(`[ \t]*[\r\n\f][ \t\r\n\f]*`)
	whiteSpace = regexp.MustCompile(`[ \t\r\n\f]{2,}|[\t\r\n\f]`)
)

// segments joins neighbouring new prose, and takes from it the space that would
// double its neighbour's or stand at the edge of a line.
func (d *Document) segments(r *Run, parts []Part, inner []edit) []segment {
	space := whiteSpace
	if r.place.keepsSpaces() {
		space = lineEnds
	}
	var out []segment
	for i := 0; i < len(parts); {
		if p := parts[i]; d.keeps(r, p) {
			out = append(out, segment{Part: p, raw: edited(d.Source, span{p.Start, p.End}, inner)})
			i++
			continue
		}
		var joined strings.Builder
		for ; i < len(parts) && !d.keeps(r, parts[i]); i++ {
			joined.WriteString(parts[i].Text)
		}
		text := space.ReplaceAllString(joined.String(), " ")
		if len(out) == 0 || out[len(out)-1].absorbsSpace(r.place) {
			text = strings.TrimLeft(text, spaces)
		}
		if i == len(parts) || isSpace(d.Source[parts[i].Start]) {
			text = strings.TrimRight(text, spaces)
		}
		if text != "" {
			out = append(out, newProse(text))
		}
	}
	return out
}

// keeps reports whether a part is written as the source spells it. In a cue or a scalar
// of YAML, prose is not: it may hold the times between two cues, or come to stand in quotes.
func (d *Document) keeps(r *Run, p Part) bool {
	respelled := r.place == inCue || r.place == inSubRip || r.place == inPlainScalar
	return d.owns(p) && (p.Kind != Prose || !respelled)
}

// absorbsSpace reports whether a space after the segment would be one too many.
func (s segment) absorbsSpace(p place) bool {
	isLineBreak := s.Kind == Break && (strings.ContainsAny(s.raw, "\r\n") || strings.EqualFold(s.raw, "<br>"))
	return isLineBreak && p == inParagraph || isSpace(s.raw[len(s.raw)-1])
}

var (
	htmlEscaper     = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	templateEscaper = strings.NewReplacer("{{", "&#123;&#123;", "{%", "&#123;%", "{#", "&#123;#")
	// halfEntity is the end of prose that what follows could make an entity.
	halfEntity = regexp.MustCompile(`&#?[0-9A-Za-z]*$`)
)

// escapeHTML returns segment i as it is written after some text. Prose from
// the source is safe where it stood, but not beside what it never touched.
func escapeHTML(segments []segment, i int, before []byte) string {
	const longestEntity = 34
	s := segments[i]
	follows := func(i int) bool { return !segments[i].fresh && segments[i-1].End == segments[i].Start }
	raw := s.raw
	switch {
	case s.Kind != Prose:
		return raw
	case s.fresh:
		raw = templateEscaper.Replace(htmlEscaper.Replace(raw))
	}
	if i+1 == len(segments) || !follows(i+1) {
		if rest, ok := strings.CutSuffix(raw, "<"); ok {
			raw = rest + "&lt;"
		}
	}
	before = before[max(0, len(before)-longestEntity):]
	makesEntity := (isAlphanumeric(raw[0]) || raw[0] == '#' || raw[0] == ';') && halfEntity.Match(before)
	makesTemplate := strings.IndexByte("{%#", raw[0]) >= 0 && bytes.HasSuffix(before, []byte("{"))
	if i > 0 && !follows(i) && (makesEntity || makesTemplate && s.fresh) {
		return firstAsEntity(raw)
	}
	return raw
}

func firstAsEntity(text string) string {
	r, size := utf8.DecodeRuneInString(text)
	return entity(r) + text[size:]
}

func entity(r rune) string { return "&#" + strconv.Itoa(int(r)) + ";" }

func isAlphanumeric(c byte) bool { return c < utf8.RuneSelf && script.InWord(rune(c)) }
