package document

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/plumb/plumb/internal/text/script"
)

// A caution is how much is done to keep prose from being read as Markdown. Whether
// a '*' or '[' is markup depends on the whole run, so each is tried until the
// result reads back as the parts that it was made of.
type caution int

const (
	asWritten  caution = iota
	escapeNew          // escape what could be markup in new prose
	escapeOwn          // in own prose too, and write emphasis as HTML
	escapeURLs         // in bare addresses too, which stop being links
)

func (d *Document) renderMarkdown(r *Run, parts []Part) string {
	segments := d.withLabels(tightened(d.segments(r, parts)))
	layout := d.layoutOf(r, parts)
	for c := asWritten; ; c++ {
		var out draft
		written := escaped(segments, c, r.place)
		for _, s := range written {
			out.add(s, true)
		}
		out = out.wrapped(layout).guarded(startsBlock, r.place == inParagraph || r.place == inLeadingCell)
		if c == escapeURLs || d.readsAs(out.withoutMargins(), r.place, written) {
			return string(out.text)
		}
	}
}

func (s segment) isEmphasis(kind PartKind) bool {
	return s.Kind == kind && strings.IndexByte("*_~", s.raw[0]) >= 0
}

// tightened moves the space at the edges of emphasis outside it, where Markdown
// needs it, and drops emphasis that is around nothing.
func tightened(segments []segment) []segment {
	var out []segment
	for _, s := range segments {
		n := len(out)
		switch {
		case s.Kind == Prose && isSpace(s.raw[0]) && n > 0 && out[n-1].isEmphasis(Open):
			for n > 0 && out[n-1].isEmphasis(Open) {
				n--
			}
			if n > 0 && !isSpace(out[n-1].raw[len(out[n-1].raw)-1]) {
				out = slices.Insert(out, n, newProse(" "))
			}
			out = appendProse(out, strings.TrimLeft(s.Text, spaces))
		case s.isEmphasis(Close) && n > 0 && out[n-1].Kind == Open:
			out = out[:n-1]
		case s.isEmphasis(Close) && n > 0 && out[n-1].Kind == Prose && strings.HasSuffix(out[n-1].Text, " "):
			out = append(appendProse(out[:n-1], strings.TrimRight(out[n-1].Text, spaces)), s, newProse(" "))
		case s.fresh && n > 0 && out[n-1].fresh:
			out[n-1] = newProse(strings.ReplaceAll(out[n-1].Text+s.Text, "  ", " "))
		default:
			out = append(out, s)
		}
	}
	if n := len(out); n > 0 && out[n-1].fresh {
		out = appendProse(out[:n-1], strings.TrimRight(out[n-1].Text, spaces))
	}
	return out
}

func appendProse(segments []segment, text string) []segment {
	if text == "" {
		return segments
	}
	return append(segments, newProse(text))
}

// withLabels spells out the label of each link that had its text for one, unless
// the text is the same and nothing after it could be taken for a label.
func (d *Document) withLabels(segments []segment) []segment {
	intact := 0 // how many segments before this one follow each other as in the source
	var opens []int
	for i, s := range segments {
		if intact++; i == 0 || s.fresh || segments[i-1].End != s.Start {
			intact = 0
		}
		if s.Kind == Open {
			opens = append(opens, i)
		}
		if s.Kind != Close || len(opens) == 0 {
			continue
		}
		changed := i-opens[len(opens)-1] > intact
		opens = opens[:len(opens)-1]
		if label, ok := d.links.labels[s.Start]; ok && (changed || i+1 < len(segments) && segments[i+1].raw[0] == '[') {
			segments[i].raw = "][" + label + "]"
		}
	}
	return segments
}

// escaped returns the segments as they are written with a given caution.
func escaped(segments []segment, c caution, p place) []segment {
	out := make([]segment, 0, len(segments))
	for _, s := range segments {
		n := len(out)
		if c >= escapeOwn {
			if s.Kind == Prose && s.Text == "" {
				continue
			}
			if s = withoutDelimiters(s); s.fresh && n > 0 && out[n-1].fresh {
				out[n-1] = newProse(out[n-1].Text + s.Text)
				continue
			}
		}
		if n > 0 && collide(out[n-1], s, c) {
			out = append(out, newProse(" "))
		}
		out = append(out, s)
	}
	for i, s := range out {
		if s.fresh {
			out[i].raw = escapeProse(s.Text, c, i > 0 && strings.HasSuffix(out[i-1].raw, "]"), i+1 < len(out) && out[i+1].raw[0] == '[')
			if p >= inCell {
				out[i].raw = strings.ReplaceAll(out[i].raw, "|", `\|`)
				if rest, ok := strings.CutSuffix(out[i].raw, `\|`); ok && i+1 == len(out) { // or goldmark ends the row with it
					out[i].raw = rest + entity('|')
				}
			}
		}
		// Parsers differ on an escaped backslash before a cell's '|' or a hard break's backslash.
		if s.Kind == Prose && (i+1 == len(out) && p >= inCell || i+1 < len(out) && out[i+1].Kind == Break) {
			backslashes := len(s.Text) - len(strings.TrimRight(s.Text, `\`))
			out[i].raw = strings.TrimRight(out[i].raw, `\`) + strings.Repeat(entity('\\'), backslashes)
		}
	}
	if c == escapeNew {
		flank(out)
	}
	if n := len(out); p == inHeading && n > 0 && closingHashes.MatchString(out[n-1].raw) {
		raw := out[n-1].raw
		hashes := len(strings.TrimRight(raw, "#"))
		out[n-1].raw = raw[:hashes] + `\` + raw[hashes:]
	}
	return out
}

// withoutDelimiters makes own prose new, and emphasis HTML.
func withoutDelimiters(s segment) segment {
	if s.Kind == Prose {
		return newProse(s.Text)
	}
	if s.isEmphasis(Open) || s.isEmphasis(Close) {
		name := "em>"
		if s.raw[0] == '~' {
			name = "del>"
		} else if len(s.raw) == 2 {
			name = "strong>"
		}
		if s.raw = "<" + name; s.Kind == Close {
			s.raw = "</" + name
		}
	}
	return s
}

// collide reports whether two pieces of markup would read as one with no space between them.
func collide(a, b segment, c caution) bool {
	last := a.raw[len(a.raw)-1]
	return a.Kind == Kept && b.Kind != Prose && (last == '`' && b.raw[0] == '`' || c >= escapeOwn && last == ']' && b.raw[0] == '[')
}

var bareAddress = regexp.MustCompile(`\b(https?://|ftp://|www\.)[^\s<>\[\]\\*` + "`" + `]*[0-9A-Za-z/]`)

// escapeProse puts a backslash before what could be markup.
func escapeProse(prose string, c caution, afterBracket, beforeBracket bool) string {
	if c == asWritten {
		return prose
	}
	var addresses [][]int
	if c < escapeURLs {
		addresses = bareAddress.FindAllStringIndex(prose, -1)
	}
	var out strings.Builder
	for i := 0; i < len(prose); i++ {
		if len(addresses) > 0 && addresses[0][0] == i {
			out.WriteString(prose[i:addresses[0][1]])
			i, addresses = addresses[0][1]-1, addresses[1:]
			continue
		}
		char := prose[i]
		if mayBeMarkup(prose, i) || char == '(' && i == 0 && afterBracket || char == '!' && i+1 == len(prose) && beforeBracket ||
			c == escapeURLs && strings.IndexByte(":.@_", char) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(char)
	}
	return out.String()
}

func mayBeMarkup(prose string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(prose[:i])
	after, size := utf8.DecodeRuneInString(prose[i+1:])
	switch prose[i] {
	case '`', '[', ']':
		return true
	case '*', '~':
		return before != ' ' || after != ' '
	case '_':
		return !script.InWord(before) || !script.InWord(after)
	case '<':
		return after != ' '
	case '\\':
		return size == 0 || !script.InWord(after) || i+1+size == len(prose)
	case '&':
		return markdownEntity.MatchString(prose[i:])
	}
	return false
}

// flank writes as an entity a letter that stands outside emphasis and would keep it from opening or closing.
func flank(segments []segment) {
	for i := 1; i+1 < len(segments); i++ {
		s, before, after := segments[i], &segments[i-1], &segments[i+1]
		left, size := utf8.DecodeLastRuneInString(before.raw)
		right, _ := utf8.DecodeRuneInString(after.raw)
		stops := func(outer, inner rune) bool {
			return !util.IsSpaceRune(outer) && !util.IsPunctRune(outer) && (s.raw[0] == '_' || util.IsPunctRune(inner))
		}
		if s.isEmphasis(Open) && before.fresh && stops(left, right) {
			before.raw = before.raw[:len(before.raw)-size] + entity(left)
		}
		if s.isEmphasis(Close) && after.fresh && stops(right, left) {
			after.raw = firstAsEntity(after.raw)
		}
	}
}

var closingHashes = regexp.MustCompile(`(^|\s)#+$`)

var (
	// These make a heading, table or rule of their line together with the one before, or with a list marker.
	ruleLine = regexp.MustCompile(`^([-:|\s]*-[-:|\s]*|=+|[*\s]+)$`)
	// A link's definition may go on in the next line.
	definitionStart = regexp.MustCompile(`^\[(\\.|[^\[\]\\])*\]:`)
)

// startsBlock reports whether a line would be anything but a paragraph's.
func startsBlock(line string, first bool) bool {
	if line == "" {
		return true
	}
	if line[0] == '\\' || !isPunctuation(line[0]) && (line[0] < '0' || line[0] > '9') {
		return false
	}
	if ruleLine.MatchString(line) || first && (taskBox.MatchString(line) || definitionStart.MatchString(line)) {
		return true
	}
	_, paragraph := blockParser.Parse(text.NewReader([]byte(line))).FirstChild().(*ast.Paragraph)
	return !paragraph
}

func isPunctuation(c byte) bool { return util.IsPunct(c) }

// readsAs reports whether inline content has the prose and markup of segments, space aside.
func (d *Document) readsAs(content string, p place, segments []segment) bool {
	b := newBuilder()
	b.view, b.place, b.links = viewOf(content, 0), p, links{references: d.links.references, footnotes: d.links.footnotes}
	b.readInline(Paragraph, 0, len(content))
	var got, want []byte
	for _, part := range settle(b.run.Parts) {
		got = appendGist(got, part.Kind, string(b.text[part.at:part.at+part.size]), content[part.Start:part.End])
	}
	for _, s := range segments {
		want = appendGist(want, s.Kind, s.Text, s.raw)
	}
	return string(got) == string(want)
}

// appendGist appends what must not change of a part, in a form that is the same however parts are cut or wrapped.
func appendGist(gist []byte, kind PartKind, text, raw string) []byte {
	if kind != Prose {
		text = strings.ReplaceAll(raw, ">", "")
	}
	for i := range len(text) {
		if !isSpace(text[i]) {
			gist = append(gist, byte(kind), text[i])
		}
	}
	return gist
}
