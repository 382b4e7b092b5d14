package document

import (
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
// Markdown can force a change to own parts. A link whose text is its label, as in
// [label], gets the label after the new text. Emphasis around nothing is dropped.
// Where escaping the new prose is not enough, own prose is escaped too, and
// emphasis is written as HTML.
func (d *Document) Render(run int, parts []Part) string {
	r := &d.Runs[run]
	if d.unchanged(r, parts) {
		return d.Source[r.Start:r.End]
	}
	if r.place >= inParagraph {
		return d.renderMarkdown(r, parts)
	}
	var out draft
	for _, s := range d.segments(r, parts) {
		if r.place != inText {
			s.raw = escapeHTML(s, out.text)
		}
		out.add(s, r.place == inHTMLBlock)
	}
	out = out.wrapped(d.layoutOf(r, parts))
	if r.place == inHTMLBlock {
		out = out.guarded(func(line string, _ bool) bool { return line == "" }, true)
	}
	return string(out.text)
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
func (d *Document) segments(r *Run, parts []Part) []segment {
	var out []segment
	for i := 0; i < len(parts); {
		if p := parts[i]; d.owns(p) {
			out = append(out, segment{Part: p, raw: d.Source[p.Start:p.End]})
			i++
			continue
		}
		var joined strings.Builder
		for ; i < len(parts) && !d.owns(parts[i]); i++ {
			joined.WriteString(parts[i].Text)
		}
		space := whiteSpace
		if r.place == inText {
			space = lineEnds
		}
		text := space.ReplaceAllString(joined.String(), " ")
		if n := len(out); n == 0 || out[n-1].Kind == Break && r.place == inParagraph || isSpace(out[n-1].raw[len(out[n-1].raw)-1]) {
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

var (
	htmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// halfMarkup is own prose that what follows could make a tag or an entity.
	halfMarkup = regexp.MustCompile(`(<|&#?[0-9A-Za-z]*)$`)
)

func escapeHTML(s segment, before []byte) string {
	const longestEntity = 34
	if !s.fresh {
		return s.raw
	}
	raw := htmlEscaper.Replace(s.raw)
	if c := raw[0]; (isAlphanumeric(c) || strings.IndexByte("#;/!?", c) >= 0) && halfMarkup.Match(before[max(0, len(before)-longestEntity):]) {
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
