package document

import (
	"slices"
	"strings"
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
	segments = d.withExplicitLabels(tightened(segments))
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

// withExplicitLabels turns a link whose text is its label, [docs], into [new text][docs]. One whose
// text is unchanged stays as it is, unless a bracket follows that could be taken for its label.
func (d *Document) withExplicitLabels(segments []segment) []segment {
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
