package document

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
)

// A builder gathers runs from the readers of each format. Its methods take offsets into view.
type builder struct {
	view view
	// decodings lead from the text that view is of back to the source, the first step last.
	decodings []view
	place     place
	text      []byte
	anchors   anchors
	runs      []Run
	links     links
	encoded   bool
	warnings  []string
	open      elements

	run      Run  // under way
	flushes  int  // tells one run under way from the next
	begun    bool // whether run has its kind
	unlinked bool // whether run has a word outside links
}

func newBuilder() *builder {
	return &builder{open: elements{stack: []element{{}}, innermost: map[string]int{}}}
}

// source maps an offset into view back to the source.
func (b *builder) source(at int) int {
	at = b.view.source(at)
	for _, v := range slices.Backward(b.decodings) {
		at = v.source(at)
	}
	return at
}

// add appends a part, or extends the last if both are Prose or both are Kept.
func (b *builder) add(kind PartKind, from, to int) {
	if b.open.top().mode != asProse {
		kind = Kept
	}
	if n := len(b.run.Parts); n > 0 && kind <= Kept && b.run.Parts[n-1].Kind == kind {
		b.run.Parts[n-1].End = b.source(to)
		return
	}
	b.run.Parts = append(b.run.Parts, Part{Kind: kind, Start: b.source(from), End: b.source(to), at: len(b.text)})
}

// show gives the last part more text, which view.text[from:to] spells.
func (b *builder) show(text string, from, to int) {
	top := b.open.top()
	if top.mode == asHidden || text == "" {
		return
	}
	if b.source(to)-b.source(from) != len(text) && text == b.view.text[from:to] {
		for from < to { // each character has a spelling of its own
			_, size := utf8.DecodeRuneInString(b.view.text[from:to])
			b.tie(b.view.text[from:from+size], from, from+size)
			from += size
		}
	} else {
		b.tie(text, from, to)
	}
	b.run.Parts[len(b.run.Parts)-1].size += len(text)
	if !b.unlinked && script.HasWord(text) {
		if !b.begun {
			b.run.Kind, b.begun = top.kind, true
		}
		b.unlinked = !top.linked
	}
}

// tie appends text and its anchor.
func (b *builder) tie(text string, from, to int) {
	a := anchor{at: len(b.text), start: b.source(from), end: b.source(to)}
	a.verbatim = a.end-a.start == len(text) && text == b.view.text[from:to]
	if n := len(b.anchors); n > 0 && a.verbatim && b.anchors[n-1].verbatim && b.anchors[n-1].end == a.start {
		b.anchors[n-1].end = a.end
	} else {
		b.anchors = append(b.anchors, a)
	}
	b.text = append(b.text, text...)
}

func (b *builder) lineBreak(from, to int) {
	b.add(Break, from, to)
	b.show("\n", from, to)
}

// An unescaper decodes the escape or entity that begins text. A size of 0 means there is none.
type unescaper func(text string) (decoded string, size int)

const spaces = " \t\r\n\f"

// prose adds text as a reader sees it. Plain text keeps its spaces but for line wraps.
func (b *builder) prose(from, to int, unescape unescaper) {
	text := b.view.text[:to]
	for i := from; i < to; {
		n := plainLen(text[i:])
		decoded := text[i : i+n]
		switch {
		case n > 0:
		case isSpace(text[i]):
			n = spaceLen(text[i:])
			if len(b.run.Parts) == 0 {
				i += n
				continue
			}
			if b.place == inParagraph && isHardBreak(text[i:i+n]) {
				b.lineBreak(i, i+n)
				i += n
				continue
			}
			decoded = b.space(i, i+n)
		case b.place == inParagraph && (strings.HasPrefix(text[i:], "\\\n") || strings.HasPrefix(text[i:], "\\\r")):
			n = 1 + spaceLen(text[i+1:])
			b.lineBreak(i, i+n)
			i += n
			continue
		default:
			if decoded, n = unescape(text[i:]); n == 0 {
				decoded, n = text[i:i+1], 1
			}
		}
		b.add(Prose, i, i+n)
		b.show(decoded, i, i+n)
		i += n
	}
}

func noEscapes(string) (string, int) { return "", 0 }

// plainLen measures the start of text that no format decodes: words, and single spaces between them.
func plainLen(text string) int {
	for i := range len(text) {
		c := text[i]
		if c == '&' || c == '\\' || isSpace(c) && (c != ' ' || i == 0 || i+1 == len(text) || isSpace(text[i+1])) {
			return i
		}
	}
	return len(text)
}

// space returns what a reader sees of a stretch of white space.
func (b *builder) space(from, to int) string {
	text := b.view.text
	if !strings.ContainsAny(text[from:to], "\r\n") {
		if b.place == inText {
			return text[from:to]
		}
		return " "
	}
	before, _ := utf8.DecodeLastRuneInString(text[:from])
	after, _ := utf8.DecodeRuneInString(text[to:])
	if to-from <= len("\r\n") && sentence.IsUnspaced(before) && sentence.IsUnspaced(after) {
		return ""
	}
	return " "
}

func isHardBreak(space string) bool {
	end := strings.IndexAny(space, "\r\n")
	return end >= 0 && strings.HasSuffix(space[:end], "  ")
}

// flush ends the run under way, and keeps it if a reader sees a word in it.
func (b *builder) flush() {
	run := b.run
	if b.begun {
		run.Parts = slices.Clone(b.trim(settle(run.Parts)))
		run.Start, run.End, run.place = run.Parts[0].Start, run.Parts[len(run.Parts)-1].End, b.place
		if !b.unlinked && run.Kind <= Cell {
			run.Kind = Navigation
		}
		b.runs = append(b.runs, run)
	}
	b.run, b.begun, b.unlinked = Run{Parts: b.run.Parts[:0]}, false, false
	b.flushes++
}

// settle makes Kept parts of the tags that found no partner.
func settle(parts []Part) []Part {
	out := parts[:0]
	for _, p := range parts {
		if p.Kind == unpaired {
			p.Kind = Kept
		}
		if n := len(out); n > 0 && p.Kind == Kept && out[n-1].Kind == Kept {
			out[n-1].End, out[n-1].size = p.End, out[n-1].size+p.size
		} else {
			out = append(out, p)
		}
	}
	return out
}

// trim drops the space around a run. In HTML it also drops what shows nothing,
// where Markdown needs that to escape what stands next to it.
func (b *builder) trim(parts []Part) []Part {
	textOf := func(p Part) []byte { return b.text[p.at : p.at+p.size] }
	spare := func(p Part) bool {
		return (p.Kind == Prose || b.place < inParagraph && p.Kind <= Break) && len(bytes.Trim(textOf(p), spaces)) == 0
	}
	for spare(parts[0]) {
		parts = parts[1:]
	}
	for spare(parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	if p := &parts[0]; p.Kind == Prose {
		if n := p.size - len(bytes.TrimLeft(textOf(*p), spaces)); n > 0 {
			p.Start, p.at, p.size = b.anchors.startOf(p.at+n), p.at+n, p.size-n
		}
	}
	if p := &parts[len(parts)-1]; p.Kind == Prose {
		if n := len(bytes.TrimRight(textOf(*p), spaces)); n < p.size {
			p.End, p.size = b.anchors.startOf(p.at+n), n
		}
	}
	return parts
}

func (b *builder) finish(source string) *Document {
	d := &Document{Source: source, Runs: b.runs, text: string(b.text), anchors: b.anchors, links: b.links, encoded: b.encoded}
	d.Warnings = b.warnings
	for i := range d.Runs {
		run := &d.Runs[i]
		for j := range run.Parts {
			p := &run.Parts[j]
			p.Text = d.text[p.at : p.at+p.size]
		}
		last := run.Parts[len(run.Parts)-1]
		run.Text = d.text[run.Parts[0].at : last.at+last.size]
	}
	return d
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f' }

func spaceLen(text string) int {
	n := 0
	for n < len(text) && isSpace(text[n]) {
		n++
	}
	return n
}
