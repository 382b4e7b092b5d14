package document

import (
	"cmp"
	"slices"
)

// An inset is text within markup, such as the value of an attribute. Insets are read
// last, since the text of a run that holds one must lie in one piece.
type inset struct {
	view view
	span
	place place
}

// addInset notes that view.text[from:to] is an inset. In HTML its runs are Hidden, and otherwise Attribute.
func (b *builder) addInset(from, to int, p place) {
	if from < to && !b.open.mail && !b.undivided {
		b.spend(noteCost)
		b.insets = append(b.insets, inset{b.view, span{from, to}, p})
	}
}

// readInsets adds the runs of the insets, and puts them in order among the others.
func (b *builder) readInsets() {
	first := len(b.runs)
	for len(b.insets) > 0 { // hidden HTML may add more
		in := b.insets[0]
		b.insets = b.insets[1:]
		b.open.popTo(1)
		if in.place.isHTML() {
			*b.open.top() = element{kind: Hidden}
			b.readHTML(in.view.slice(in.start, in.end), in.place)
			continue
		}
		*b.open.top() = element{kind: Attribute}
		b.view, b.place = in.view.slice(in.start, in.end), in.place
		b.embeds = b.templateEmbeds(b.view.text)
		b.content(0, len(b.view.text), spellings[in.place].unescape)
		b.flush()
	}
	for i := first; i < len(b.runs); i++ {
		b.runs[i].inset = true
	}
	if first < len(b.runs) {
		slices.SortStableFunc(b.runs, func(x, y Run) int { return cmp.Compare(x.Start, y.Start) })
	}
}
