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
	budget
	layouts
	format Format

	view   view
	embeds []embed // of view, in order
	place  place
	open   elements

	text     []byte  // what a reader sees of all runs so far
	anchors  anchors // from text to the source
	runs     []Run
	code     []CodeBlock
	insets   []inset // still to be read
	encoded  bool
	warnings []string

	run      Run  // the one under way
	flushes  int  // how many runs have ended, so that an element can tell whether it opened in this one
	begun    bool // whether run has a word, and so its kind
	unlinked bool // whether run has a word outside links

	// These are set when output is read back to check it.
	rewritten []span // the runs, whose lines begin with prose whatever they look like
	undivided bool   // the view is one run, so nothing in it ends the run
	proseOnly bool   // each run keeps one part, with all its prose, and no offsets within it
}

func newBuilder() *builder { return &builder{open: newElements()} }

// source maps an offset into view back to the source.
func (b *builder) source(at int) int { return b.view.source(at) }

// manyParts is more than a run of a real document has.
const manyParts = 1024

// add appends a part, or extends the last if both are Prose or both are Kept.
func (b *builder) add(kind PartKind, from, to int) {
	if b.open.top().mode != asProse {
		kind = Kept
	}
	merges := kind == Prose || kind == Kept
	if n := len(b.run.Parts); merges && n > 0 && b.run.Parts[n-1].Kind == kind {
		b.run.Parts[n-1].End = b.source(to)
		return
	}
	b.spend(partCost)
	if len(b.run.Parts) >= manyParts {
		b.spend(partCost / 2) // the collector is slow to free the copies that a long slice leaves as it grows
	}
	part := Part{Kind: kind, Start: b.source(from), End: b.source(to), Struck: b.open.top().struck, at: len(b.text)}
	b.run.Parts = append(b.run.Parts, part)
}

// show gives the last part more text, which view.text[from:to] spells.
func (b *builder) show(text string, from, to int) {
	top := b.open.top()
	if top.mode == asHidden || text == "" {
		return
	}
	if b.source(to)-b.source(from) != len(text) && text == b.view.text[from:to] {
		// The source spells this text otherwise than the view, so each character needs an anchor.
		for from < to {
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
			b.begin(top)
		}
		b.unlinked = !top.linked
	}
}

// begin gives the run under way the traits of the element that its first word is in.
func (b *builder) begin(e *element) {
	b.begun = true
	b.run.Kind = e.kind
	b.run.Row = e.row
	b.run.depth = e.depth
	b.run.main = e.main
	if e.kind == Heading {
		b.run.Level = int(e.level)
	}
}

// tie appends text, with an anchor that leads from it to the source of view.text[from:to].
// Text that continues a verbatim stretch only extends the last anchor.
func (b *builder) tie(text string, from, to int) {
	a := anchor{at: len(b.text), start: b.source(from), end: b.source(to)}
	a.verbatim = a.end-a.start == len(text) && text == b.view.text[from:to]
	if n := len(b.anchors); n > 0 && a.verbatim && b.anchors[n-1].verbatim && b.anchors[n-1].end == a.start {
		b.anchors[n-1].end = a.end
	} else {
		b.spend(anchorCost)
		b.anchors = append(b.anchors, a)
	}
	b.text = append(b.text, text...)
}

func (b *builder) lineBreak(from, to int) {
	b.add(Break, from, to)
	b.show("\n", from, to)
}

// divide ends the run at markup that no sentence crosses. Within emphasis, a link or a
// cell of Markdown, which must stay whole, it breaks the line instead.
func (b *builder) divide(from, to int) {
	if b.undivided || b.place.isMarkdown() && b.open.top().whole {
		b.lineBreak(from, to)
	} else {
		b.flush()
	}
}

const spaces = " \t\r\n\f"

// prose adds text as a reader sees it. Plain text keeps its spaces but for line wraps.
func (b *builder) prose(from, to int, unescape unescaper) {
	text := b.view.text[:to]
	for from < to {
		b.checkDeadline()
		decoded, size := b.decode(text, from, unescape)
		switch {
		case len(b.run.Parts) == 0 && isSpace(text[from]): // a run begins with no space
		case decoded == "\n":
			b.lineBreak(from, from+size)
		default:
			b.add(Prose, from, from+size)
			b.show(decoded, from, from+size)
		}
		from += size
	}
}

// decode returns what a reader sees of the words, space or escape at an offset, and their size.
func (b *builder) decode(text string, at int, unescape unescaper) (string, int) {
	rest := text[at:]
	if size := plainLen(rest); size > 0 {
		return rest[:size], size
	}
	if size := spaceLen(rest); size > 0 {
		if b.place == inParagraph && isHardBreak(rest[:size]) {
			return "\n", size
		}
		return b.space(at, at+size), size
	}
	if b.place == inParagraph && len(rest) > 1 && rest[0] == '\\' && isLineEnd(rest[1]) {
		return "\n", 1 + spaceLen(rest[1:])
	}
	if decoded, size := unescape(rest); size > 0 {
		return decoded, size
	}
	return rest[:1], 1
}

// plainLen measures the start of text that no format decodes: words, and single spaces between them.
func plainLen(text string) int {
	for i := range len(text) {
		c := text[i]
		if c > '\'' && c != '\\' { // most bytes: spaces, '&' and the apostrophe all sort lower
			continue
		}
		singleSpace := c == ' ' && i > 0 && i+1 < len(text) && !isSpace(text[i+1])
		if c == '&' || c == '\\' || isSpace(c) && !singleSpace || strings.HasPrefix(text[i:], "''") {
			return i
		}
	}
	return len(text)
}

// space returns what a reader sees of a stretch of white space.
func (b *builder) space(from, to int) string {
	text := b.view.text
	if !strings.ContainsAny(text[from:to], "\r\n") {
		if b.place.keepsSpaces() {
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
	if b.begun {
		b.keepRun()
	}
	b.run = Run{Parts: b.run.Parts[:0]}
	b.begun, b.unlinked = false, false
	b.flushes++
}

// keepRun appends the run under way to the runs.
func (b *builder) keepRun() {
	b.spend(runCost)
	run := b.run
	run.Parts = slices.Clip(b.trim(keepUnpaired(run.Parts)))
	run.Start, run.End = run.Parts[0].Start, run.Parts[len(run.Parts)-1].End
	switch {
	case b.proseOnly:
		run.Parts = []Part{b.reduceToProse(run.Parts)}
	case len(run.Parts) < manyParts:
		run.Parts = slices.Clone(run.Parts) // the next run reuses the buffer
	default:
		b.run.Parts = nil // this run takes the buffer, since a copy would double the memory
	}
	run.place = b.place
	if !b.unlinked && run.Kind <= Cell { // it is all links
		run.Kind = Navigation
	}
	b.runs = append(b.runs, run)
}

// reduceToProse returns the prose of the last run as one part, and forgets its other text and its anchors.
func (b *builder) reduceToProse(parts []Part) Part {
	start := parts[0].at
	end := start
	for _, p := range parts {
		if p.Kind == Prose {
			end += copy(b.text[end:], b.textOf(p))
		}
	}
	b.text = b.text[:end]
	b.anchors = b.anchors[:0]
	return Part{Kind: Prose, at: start, size: end - start}
}

// keepUnpaired makes Kept parts of the tags that found no partner, and merges neighbouring Kept parts.
func keepUnpaired(parts []Part) []Part {
	out := parts[:0]
	for _, p := range parts {
		if p.Kind == unpaired {
			p.Kind = Kept
		}
		if n := len(out); n > 0 && p.Kind == Kept && out[n-1].Kind == Kept {
			out[n-1].End = p.End
			out[n-1].size += p.size
		} else {
			out = append(out, p)
		}
	}
	return out
}

func (b *builder) textOf(p Part) []byte { return b.text[p.at : p.at+p.size] }

// trim drops the space around a run. Outside Markdown, which needs it to escape
// what stands next to it, it also drops markup that shows nothing.
func (b *builder) trim(parts []Part) []Part {
	spare := func(p Part) bool {
		droppable := p.Kind == Prose || (p.Kind == Kept || p.Kind == Break) && !b.place.isMarkdown()
		return droppable && len(bytes.Trim(b.textOf(p), spaces)) == 0
	}
	for spare(parts[0]) {
		parts = parts[1:]
	}
	for spare(parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	first, last := &parts[0], &parts[len(parts)-1]
	if n := first.size - len(bytes.TrimLeft(b.textOf(*first), spaces)); first.Kind == Prose && n > 0 {
		first.at += n
		first.size -= n
		first.Start = b.anchors.startOf(first.at)
	}
	if n := len(bytes.TrimRight(b.textOf(*last), spaces)); last.Kind == Prose && n < last.size {
		last.size = n
		last.End = b.anchors.startOf(last.at + n)
	}
	return parts
}

func (b *builder) finish(source string) *Document {
	b.readInsets()
	d := &Document{
		Source:   source,
		Runs:     b.runs,
		Code:     b.code,
		Warnings: b.warnings,
		format:   b.format,
		parsed:   len(b.runs),
		text:     string(b.text),
		anchors:  b.anchors,
		encoded:  b.encoded,
		layouts:  b.layouts,
	}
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
