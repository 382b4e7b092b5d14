package document

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/plumb/plumb/internal/text/sentence"
)

// A draft is the source of a run being written, with the origin of each byte.
type draft struct {
	text    []byte
	origins []origin
}

// An origin says where a byte of a draft came from, which decides whether it may be wrapped or escaped.
type origin uint8

const (
	ofNewProse origin = iota
	ofOwnProse
	ofBreak
	ofMarkup
	ofMargin // the indentation and '>' marks that begin a line of Markdown
)

func (d *draft) write(text string, o origin) {
	d.text = append(d.text, text...)
	for range len(text) {
		d.origins = append(d.origins, o)
	}
}

func (d *draft) copy(from draft, start, end int) {
	d.text = append(d.text, from.text[start:end]...)
	d.origins = append(d.origins, from.origins[start:end]...)
}

// add appends a segment. With margins, the indentation of its later lines is marked as ofMargin.
func (d *draft) add(s segment, margins bool) {
	o := ofMarkup
	switch {
	case s.fresh:
		o = ofNewProse
	case s.Kind == Prose:
		o = ofOwnProse
	case s.Kind == Break:
		o = ofBreak
	}
	start := len(d.text)
	d.write(s.raw, o)
	if !margins {
		return
	}
	for i := start + 1; i < len(d.text); i++ {
		beginsLine := isLineEnd(d.text[i-1]) || d.origins[i-1] == ofMargin
		if beginsLine && strings.IndexByte(" \t>", d.text[i]) >= 0 {
			d.origins[i] = ofMargin
		}
	}
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// countLineEnds counts each LF, CRLF and lone CR.
func countLineEnds(text string) int {
	return strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n")
}

// A layout is how a run was hard-wrapped. A run that was not has the zero layout.
type layout struct {
	newline string // with the prefix of the next line
	indent  int    // the column at which the run begins
	margin  int
}

// layoutOf returns how to wrap a run that is made of parts: not at all if they bring back every line end that it had.
func (d *Document) layoutOf(r *Run, parts []Part) layout {
	const narrowest, widest = 24, 200
	var l layout
	had := countLineEnds(d.Source[r.Start:r.End])
	kept := 0
	for _, p := range parts {
		if d.owns(p) {
			kept += countLineEnds(d.Source[p.Start:p.End])
		}
	}
	if kept == had {
		return l
	}
	for _, p := range r.Parts {
		if end := strings.IndexAny(d.Source[p.Start:p.End], "\r\n"); p.Kind == Prose && end >= 0 {
			l.newline = d.wrapAt(p, p.Start+end)
			break
		}
	}
	if l.newline == "" {
		return l
	}
	before := d.Source[max(0, r.Start-widest):r.Start]
	l.indent = sentence.Columns(before[strings.LastIndexAny(before, "\r\n")+1:])
	indent := l.indent
	for line := range lineSpans(d.Source[:r.End], r.Start) {
		l.margin = max(l.margin, indent+sentence.Columns(d.Source[line.start:line.end]), narrowest)
		indent = 0
	}
	return l
}

// wrapAt returns the last line end, and the prefix after it, of the wrap in p that begins at offset start.
func (d *Document) wrapAt(p Part, start int) string {
	end := p.End
	for at := p.at; at < p.at+p.size; at++ {
		if next := d.anchors.startOf(at); next > start {
			end = next
			break
		}
	}
	wrap := d.Source[start:end]
	last := strings.LastIndexAny(wrap, "\r\n")
	if strings.HasSuffix(wrap[:last+1], "\r\n") {
		last--
	}
	return wrap[last:]
}

// marker matches a word that would be taken for markup at the start of a line, though it begins as prose does.
var marker = regexp.MustCompile(`^(<|\[[\^!]|\*\*|\*\[|([*_~•‣◦▪●` + "`" + `]+|[0-9.]+[.)])(\s|$))`)

// wrapped returns the draft with its lines filled to the margin, by breaking at spaces in new prose.
func (d draft) wrapped(l layout) draft {
	if l.newline == "" {
		return d
	}
	var out draft
	prefix := strings.TrimLeft(l.newline, "\r\n")
	column := l.indent
	for start := 0; start < len(d.text); {
		end := start + 1
		for end < len(d.text) && !d.breaksAt(end) {
			end++
		}
		word := string(d.text[start:end])
		firstLine := word[:strings.IndexAny(word+"\n", "\r\n")]
		if start > 0 && column+sentence.Columns(firstLine) > l.margin {
			out.write(l.newline[:len(l.newline)-len(prefix)], ofBreak)
			out.write(prefix, ofMargin)
			column = sentence.Columns(prefix)
			word = word[1:] // the line break stands for the space
			start++
		}
		out.copy(d, start, end)
		if last := strings.LastIndexAny(word, "\r\n"); last >= 0 {
			column = 0
			word = word[last+1:]
		}
		column += sentence.Columns(word)
		start = end
	}
	return out
}

// breaksAt reports whether a line may end at an offset: at a lone space in new prose, before a plain word.
func (d draft) breaksAt(i int) bool {
	const longestMarker = 80
	if d.text[i] != ' ' || d.origins[i] != ofNewProse || i+1 == len(d.text) || isSpace(d.text[i+1]) {
		return false
	}
	if isSpace(d.text[i-1]) || d.text[i-1] == '\\' || d.origins[i-1] == ofMargin {
		return false
	}
	next := string(d.text[i+1 : min(len(d.text), i+longestMarker)])
	return openingOf(next) == withWord && !marker.MatchString(next)
}

// blank keeps a line of Markdown from being empty, or from beginning with what follows, and shows nothing.
const blank = "&#32;"

// guarded returns the draft with each line escaped that would begin or end a block.
// The first line is looked at only if it begins a line of the source.
func (d draft) guarded(startsBlock func(line string, first bool) bool, first bool) draft {
	var out draft
	for start := 0; ; {
		end := len(d.text)
		if n := bytes.IndexAny(d.text[start:], "\r\n"); n >= 0 {
			end = start + n
		}
		body := start
		for body < end && d.origins[body] == ofMargin {
			body++
		}
		// A line that begins within the run's own markup, such as a code span, is as it was in the source.
		isNew := start == 0 && first || start > 0 && d.origins[start-1] != ofMarkup
		out.copy(d, start, body)
		if isNew && startsBlock(strings.Trim(string(d.text[body:end]), spaces), start == 0) {
			out.copyEscaped(d, body, end)
		} else {
			out.copy(d, body, end)
		}
		if end == len(d.text) {
			return out
		}
		start = end + 1
		if bytes.HasPrefix(d.text[end:], []byte("\r\n")) {
			start++
		}
		out.copy(d, end, start)
	}
}

// copyEscaped copies a line so that it begins no block. If its first mark is in prose,
// as in "3. Mai", that gets a backslash. Otherwise a blank goes before the line.
func (d *draft) copyEscaped(from draft, start, end int) {
	mark := end - len(bytes.TrimLeft(from.text[start:end], " \t0123456789"))
	inProse := mark < end && (from.origins[mark] == ofNewProse || from.origins[mark] == ofOwnProse)
	if inProse && from.text[mark] != '\\' && isPunctuation(from.text[mark]) {
		d.copy(from, start, mark)
		d.write(`\`, ofNewProse)
		d.copy(from, mark, end)
		return
	}
	d.write(blank, ofNewProse)
	d.copy(from, start, end)
}

// withoutMargins returns the run's inline content.
func (d draft) withoutMargins() string {
	var text strings.Builder
	for i, c := range d.text {
		if d.origins[i] != ofMargin {
			text.WriteByte(c)
		}
	}
	return text.String()
}
