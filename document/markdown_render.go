package document

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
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

func (d *Document) renderMarkdown(r *Run, segments []segment, l layout) (text string, readsBack bool) {
	segments = d.withLabels(tightened(segments))
	c := asWritten
	if r.shared || d.format == MDX { // a mark could pair with one in another run, and a lone '{' is an error in MDX
		c = escapeNew
	}
	for ; ; c++ {
		var out draft
		written := escaped(segments, c, r.place)
		for _, s := range written {
			out.add(s, true)
		}
		out = out.wrapped(l).guarded(d.startsBlock, r.place == inParagraph || r.place == inLeadingCell)
		readsBack = d.readsAs(out.withoutMargins(), r.place, written)
		if readsBack || c == escapeURLs {
			return string(out.text), readsBack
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
		intact++
		if i == 0 || s.fresh || segments[i-1].End != s.Start {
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
		beforeBracket := i+1 < len(segments) && segments[i+1].raw[0] == '['
		if label, ok := d.links.labels[s.Start]; ok && (changed || beforeBracket) {
			attributes := strings.TrimPrefix(s.raw[len("]"):], "[]")
			segments[i].raw = "][" + label + "]" + attributes
		}
	}
	return segments
}

// escaped returns the segments as they are written with a given caution.
func escaped(segments []segment, c caution, p place) []segment {
	out := separated(segments, c)
	for i, s := range out {
		last := i+1 == len(out)
		if s.fresh {
			afterBracket := i > 0 && strings.HasSuffix(out[i-1].raw, "]")
			out[i].raw = escapeProse(s.Text, c, afterBracket, !last && out[i+1].raw[0] == '[')
		}
		if s.fresh && p.isCell() {
			out[i].raw = escapePipes(out[i].raw, last)
		}
		// Parsers differ on an escaped backslash before a cell's '|' or a hard break's backslash.
		if s.Kind == Prose && (last && p.isCell() || !last && out[i+1].Kind == Break) {
			out[i].raw = withFinalBackslashesAsEntities(out[i])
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

// separated returns a copy of the segments with a space between markup that would
// collide. From escapeOwn on, all prose in it is new, and emphasis is HTML.
func separated(segments []segment, c caution) []segment {
	out := make([]segment, 0, len(segments))
	for _, s := range segments {
		if c >= escapeOwn {
			s = withoutDelimiters(s)
		}
		switch n := len(out); {
		case s.raw == "":
		case n > 0 && s.fresh && out[n-1].fresh:
			out[n-1] = newProse(out[n-1].Text + s.Text)
		case n > 0 && collide(out[n-1], s, c):
			out = append(out, newProse(" "), s)
		default:
			out = append(out, s)
		}
	}
	return out
}

func withFinalBackslashesAsEntities(s segment) string {
	if !strings.HasSuffix(s.raw, `\`) {
		return s.raw
	}
	backslashes := len(s.Text) - len(strings.TrimRight(s.Text, `\`))
	return strings.TrimRight(s.raw, `\`) + strings.Repeat(entity('\\'), backslashes)
}

func escapePipes(raw string, endsCell bool) string {
	raw = strings.ReplaceAll(raw, "|", `\|`)
	if rest, ok := strings.CutSuffix(raw, `\|`); ok && endsCell { // or goldmark ends the row with it
		return rest + entity('|')
	}
	return raw
}

// withoutDelimiters makes own prose new, and emphasis HTML.
func withoutDelimiters(s segment) segment {
	if s.Kind == Prose {
		return newProse(s.Text)
	}
	if !s.isEmphasis(Open) && !s.isEmphasis(Close) {
		return s
	}
	attributes := strings.TrimLeft(s.raw, "*_~")
	name := "em"
	if s.raw[0] == '~' {
		name = "del"
	} else if len(s.raw)-len(attributes) == 2 {
		name = "strong"
	}
	if s.Kind == Close {
		name = "/" + name
	}
	s.raw = "<" + name + ">" + attributes
	return s
}

// collide reports whether two pieces of markup would read as one with no space between them.
func collide(a, b segment, c caution) bool {
	last := a.raw[len(a.raw)-1]
	fences := last == b.raw[0] && (last == '`' || last == '$')
	brackets := c >= escapeOwn && last == ']' && b.raw[0] == '['
	return a.Kind == Kept && b.Kind != Prose && (fences || brackets)
}

var bareAddress = regexp.MustCompile(`\b(https?://|ftp://|www\.)[^\s<>\[\]\\*` + "`" + `]*[0-9A-Za-z/]`)

// escapeProse puts a backslash before what could be markup.
func escapeProse(prose string, c caution, afterBracket, beforeBracket bool) string {
	if c == asWritten {
		return templateEscaper.Replace(prose)
	}
	var addresses [][]int
	if c < escapeURLs {
		addresses = bareAddress.FindAllStringIndex(prose, -1)
	}
	var out strings.Builder
	for i := 0; i < len(prose); i++ {
		if len(addresses) > 0 && addresses[0][0] == i {
			out.WriteString(prose[i:addresses[0][1]])
			i = addresses[0][1] - 1
			addresses = addresses[1:]
			continue
		}
		char := prose[i]
		// With a backslash, these may still make math or a template's tag.
		makesTemplate := char == '{' && (i+1 == len(prose) || strings.IndexByte("{%#", prose[i+1]) >= 0)
		if makesTemplate || c >= escapeOwn && strings.IndexByte(`$]\`, char) >= 0 {
			out.WriteString(entity(rune(char)))
			continue
		}
		makesLink := char == '(' && i == 0 && afterBracket || char == '!' && i+1 == len(prose) && beforeBracket
		makesAddress := c == escapeURLs && strings.IndexByte(":.@_", char) >= 0
		if mayBeMarkup(prose, i) || makesLink || makesAddress {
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
	case '`', '[', ']', '{':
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
	// Some dialect begins a block with each of these, whatever follows.
	dialectStart = regexp.MustCompile(`^(: |\$\$|!!!|\?\?\?|===|///)`)
	// A link's definition may go on in the next line.
	definitionStart = regexp.MustCompile(`^\[(\\.|[^\[\]\\])*\]:`)
)

// startsBlock reports whether a line would be anything but a paragraph's.
func (d *Document) startsBlock(line string, first bool) bool {
	switch {
	case line == "" || first && d.format == MDX && moduleLine.MatchString(line):
		return true
	case line[0] == '\\' || !isPunctuation(line[0]) && !isDigit(line[0]):
		return false
	case ruleLine.MatchString(line) || dialectStart.MatchString(line):
		return true
	case first && (taskBox.MatchString(line) || definitionStart.MatchString(line)):
		return true
	}
	b := newBuilder()
	b.format = d.format
	root, _ := b.parseBlocks(line)
	return !ast.IsParagraph(root.FirstChild())
}

func isPunctuation(c byte) bool { return util.IsPunct(c) }

// readsAs reports whether inline content has the prose and markup of segments, space aside.
func (d *Document) readsAs(content string, p place, segments []segment) bool {
	b := newBuilder()
	b.format = d.format
	b.links = d.links
	b.codeOpenings = d.codeOpenings
	b.view, b.place = viewOf(content, 0), p
	b.undivided = true
	b.addInline(element{}, span{0, len(content)})
	var got, want []byte
	for _, part := range settle(b.run.Parts) {
		got = appendGist(got, part.Kind, string(b.textOf(part)), content[part.Start:part.End])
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
	if kind == Break { // a template's tag is one or the other by what else is in its block
		kind = Kept
	}
	for i := range len(text) {
		if !isSpace(text[i]) {
			gist = append(gist, byte(kind), text[i])
		}
	}
	return gist
}
