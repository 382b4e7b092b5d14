package document

import (
	"sort"
	"strings"
)

// An embed is a stretch in a syntax that the format's own parser does not know, such as
// a template's tag or a formula. It is masked from that parser, which would tear it apart.
type embed struct {
	span
	role role
}

// A role is the part that an embed plays in the prose around it.
type role uint8

const (
	asValue      role = iota // it stands for a word
	asStatement              // no sentence crosses it
	asAttributes             // it belongs to the link, image or emphasis before it
	asTag                    // of JSX
)

// masked returns text with filler for each byte of its embeds, and spaces for the line breaks at their ends.
func masked(text string, embeds []embed, filler byte) string {
	if len(embeds) == 0 {
		return text
	}
	out := []byte(text)
	for _, e := range embeds {
		inner := e.trimmed(text)
		for i := e.start; i < e.end; i++ {
			out[i] = ' '
			if inner.start <= i && i < inner.end {
				out[i] = filler
			}
		}
	}
	return string(out)
}

// content adds view.text[from:to], which is prose but for the embeds in it.
func (b *builder) content(from, to int, unescape unescaper) {
	add := b.prose
	if b.place == inHTMLBlock {
		add = b.proseLines
	}
	next := sort.Search(len(b.embeds), func(i int) bool { return b.embeds[i].start >= from })
	for ; next < len(b.embeds) && b.embeds[next].start < to; next++ {
		e := b.embeds[next]
		e.end = min(e.end, to)
		add(from, e.start, unescape)
		b.addEmbed(e)
		from = e.end
	}
	add(from, to, unescape)
}

// afterEmbed returns the end of the embed that an offset is within, or else that offset.
func (b *builder) afterEmbed(at int) int {
	i := sort.Search(len(b.embeds), func(i int) bool { return b.embeds[i].end > at })
	if i < len(b.embeds) && b.embeds[i].start < at {
		return b.embeds[i].end
	}
	return at
}

func (b *builder) addEmbed(e embed) {
	raw := b.view.text[e.start:e.end]
	if e.role != asTag && b.open.top().mode == asProse {
		b.readArguments(e.span)
	}
	switch e.role {
	case asValue:
		b.add(Kept, e.start, e.end)
		b.show(strings.Join(strings.Fields(raw), " "), e.start, e.end)
	case asStatement:
		b.divide(e.start, e.end)
	case asTag:
		b.readJSX(e.span)
	case asAttributes:
		b.headings.attributes = true
		if n := len(b.run.Parts); n > 0 && b.run.Parts[n-1].Kind == Close {
			b.run.Parts[n-1].End = b.source(e.end)
		} else {
			b.add(Kept, e.start, e.end)
		}
	}
}

// disjoint drops each embed that begins within an earlier one.
func disjoint(embeds []embed) []embed {
	out := embeds[:0]
	for _, e := range embeds {
		if len(out) == 0 || e.start >= out[len(out)-1].end {
			out = append(out, e)
		}
	}
	return out
}
