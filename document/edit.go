package document

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// An edit replaces a span of the source.
type edit struct {
	span
	text string
}

// sorted puts edits in order, and drops those that lie within another.
func sorted(edits []edit) []edit {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	out := edits[:0]
	for _, e := range edits {
		if len(out) == 0 || e.start >= out[len(out)-1].end {
			out = append(out, e)
		}
	}
	return out
}

// within returns those of some sorted edits that lie within a span.
func within(edits []edit, s span) []edit {
	edits = edits[sort.Search(len(edits), func(i int) bool { return edits[i].start >= s.start }):]
	return edits[:sort.Search(len(edits), func(i int) bool { return edits[i].end > s.end })]
}

// edited returns a span of the source with those of some sorted edits made that lie within it.
func edited(source string, s span, edits []edit) string {
	edits = within(edits, s)
	if len(edits) == 0 {
		return source[s.start:s.end]
	}
	var out strings.Builder
	for _, e := range edits {
		out.WriteString(source[s.start:e.start])
		out.WriteString(e.text)
		s.start = e.end
	}
	out.WriteString(source[s.start:s.end])
	return out.String()
}
