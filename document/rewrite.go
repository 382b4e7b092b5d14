package document

import "strings"

// A Target describes the output of [Document.Rewrite].
type Target struct {
	// Language is the BCP 47 tag of the new prose, if it is known.
	Language string
	// Anchors are the fragments that links in other pages name.
	Anchors []string
}

// An Output is a rewritten document.
type Output struct {
	Text   string
	Done   int   // the length of the start of Text that the given runs settle
	Broken []int // the runs that were left as they were, lest they damage the document
}

// Anchors returns the fragments that the document's links name.
func (d *Document) Anchors() []string { return d.links.fragments }

// Rewrite returns the source with Runs[i] made of the parts runs[i].
func (d *Document) Rewrite(runs [][]Part, _ Target) (Output, error) {
	var text strings.Builder
	err := d.Replace(&text, func(run int) []Part {
		if run < len(runs) {
			return runs[run]
		}
		return nil
	})
	out := Output{Text: text.String(), Done: text.Len()}
	if len(runs) < len(d.Runs) {
		out.Done -= len(d.Source) - d.Runs[len(runs)].Start
	}
	return out, err
}
