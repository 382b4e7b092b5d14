package document

import (
	"iter"
	"sort"
	"strings"
)

// An anchor ties Document.text, from at to the next anchor, to a stretch of the source.
type anchor struct {
	at, start, end int
	verbatim       bool // or else the stretch is one unit, such as an entity or a line wrap
}

type anchors []anchor

func (as anchors) find(at int) anchor {
	return as[sort.Search(len(as), func(i int) bool { return as[i].at > at })-1]
}

// startOf returns where the source of the text's byte at begins.
func (as anchors) startOf(at int) int {
	a := as.find(at)
	if a.verbatim {
		return a.start + at - a.at
	}
	return a.start
}

// endOf returns where the source of the text's byte at ends.
func (as anchors) endOf(at int) int {
	a := as.find(at)
	if a.verbatim {
		return a.start + at + 1 - a.at
	}
	return a.end
}

// Span returns the stretch of the source that spells Runs[run].Text[from:to],
// with any markup between its first and last character. It panics if that slice would.
func (d *Document) Span(run, from, to int) (start, end int) {
	r := &d.Runs[run]
	at, empty := r.Parts[0].at, r.Text[from:to] == ""
	if from == len(r.Text) {
		return r.End, r.End
	}
	start = d.anchors.startOf(at + from)
	if empty {
		return start, start
	}
	return start, d.anchors.endOf(at + to - 1)
}

// Slice returns the Prose part that has p.Text[from:to]. If p is the document's
// own, so is the result: Render gives back its bytes as the source spells them,
// which keeps a URL or a placeholder from being escaped. Slice panics if p is not
// Prose, or if the bounds are out of range.
func (d *Document) Slice(p Part, from, to int) Part {
	if p.Kind != Prose {
		panic("document: Slice of a " + p.Kind.String() + " part")
	}
	slice := Part{Text: p.Text[from:to], Struck: p.Struck}
	if from == to {
		return Part{} // which Render passes over
	}
	if !d.owns(p) || d.splitsUnit(p.at+from) || d.splitsUnit(p.at+to) {
		return slice
	}
	slice.Start, slice.End = p.Start, p.End
	slice.at, slice.size = p.at+from, to-from
	if from > 0 {
		slice.Start = d.anchors.startOf(p.at + from)
	}
	if to < p.size {
		slice.End = d.anchors.startOf(p.at + to)
	}
	return slice
}

func (d *Document) splitsUnit(at int) bool {
	a := d.anchors.find(at)
	return !a.verbatim && a.at != at && at < len(d.text)
}

// owns reports whether p is from the source, and not prose that a caller made or changed.
func (d *Document) owns(p Part) bool {
	return p.Start < p.End && (p.Kind != Prose || p.Text == d.text[p.at:p.at+p.size])
}

// A view is a text made of stretches of another, such as a block's lines without their '>' marks.
type view struct {
	text   string
	pieces []piece
}

type piece struct{ at, start int }

func viewOf(source string, start int) view { return view{source[start:], []piece{{0, start}}} }

type span struct{ start, end int }

func joinedView(source string, spans []span) view {
	if len(spans) == 1 {
		return viewOf(source[:spans[0].end], spans[0].start)
	}
	var text strings.Builder
	pieces := make([]piece, len(spans))
	for i, s := range spans {
		pieces[i] = piece{text.Len(), s.start}
		text.WriteString(source[s.start:s.end])
	}
	return view{text.String(), pieces}
}

// source maps an offset back. What was left out between two stretches goes with the first.
func (v view) source(at int) int {
	p := v.pieces[sort.Search(len(v.pieces), func(i int) bool { return v.pieces[i].at > at })-1]
	return p.start + at - p.at
}

// slice returns the view of text[from:to].
func (v view) slice(from, to int) view {
	pieces := []piece{{0, v.source(from)}}
	next := sort.Search(len(v.pieces), func(i int) bool { return v.pieces[i].at > from })
	for ; next < len(v.pieces) && v.pieces[next].at <= to; next++ {
		pieces = append(pieces, piece{v.pieces[next].at - from, v.pieces[next].start})
	}
	return view{v.text[from:to], pieces}
}

// trimmed returns the span without the space at its ends.
func (s span) trimmed(text string) span {
	s.start += spaceLen(text[s.start:s.end])
	s.end = s.start + len(strings.TrimRight(text[s.start:s.end], spaces))
	return s
}

// lineEnd returns the offset of the end of the line that holds an offset, before its line break.
func lineEnd(text string, at int) int {
	for at < len(text) && !isLineEnd(text[at]) {
		at++
	}
	return at
}

// lineSpans yields the lines of text[start:], without their line breaks.
func lineSpans(text string, start int) iter.Seq[span] {
	return func(yield func(span) bool) {
		for start < len(text) {
			end := lineEnd(text, start)
			if !yield(span{start, end}) {
				return
			}
			start = afterLineBreak(text, end)
		}
	}
}

// afterLineBreak returns the offset after the line break at an offset, or else the end of text.
func afterLineBreak(text string, at int) int {
	if strings.HasPrefix(text[at:], "\r\n") {
		return at + 2
	}
	return min(at+1, len(text))
}

// newlineOf returns the line break that text uses.
func newlineOf(text string) string {
	end := lineEnd(text, 0)
	if end == len(text) {
		return "\n"
	}
	return text[end:afterLineBreak(text, end)]
}
