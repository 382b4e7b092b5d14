package document

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/util"

	"github.com/plumb/plumb/internal/text/script"
)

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
			out[i].raw = escapeInCell(out[i].raw, last)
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

// escapeInCell keeps escaped prose from ending its cell, or from closing a formula that another cell seems to open.
func escapeInCell(raw string, endsCell bool) string {
	raw = strings.ReplaceAll(raw, "|", `\|`)
	if !endsCell {
		return raw
	}
	for _, mark := range "|]" { // goldmark ends a row with a final pipe, escaped or not
		if rest, ok := strings.CutSuffix(raw, `\`+string(mark)); ok {
			return rest + entity(mark)
		}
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
		makesLink := char == '(' && i == 0 && afterBracket || char == '!' && i+1 == len(prose) && beforeBracket
		// With a backslash, these may still make math or a template's tag.
		makesMath := strings.IndexByte(`$]\`, char) >= 0 || char == '(' && makesLink
		makesTemplate := char == '{' && (i+1 == len(prose) || strings.IndexByte("{%#", prose[i+1]) >= 0)
		if makesTemplate || makesMath && c >= escapeOwn {
			out.WriteString(entity(rune(char)))
			continue
		}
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
