package translate

import (
	"iter"
	"strings"

	"github.com/plumb/plumb"
)

// A record is what -json prints for a document.
type record struct {
	File string `json:"file,omitempty"` // under -out
	plumb.Translation
	Unfinished bool `json:"unfinished,omitempty"`
}

// record returns that of a translation which ended with err. Its offsets are into the file's own bytes.
func (in *input) record(t plumb.Translation, err error) record {
	for i := range t.Sentences {
		s := &t.Sentences[i]
		s.Start, s.End = in.Offset(s.Start), in.Offset(s.End)
	}
	return record{Translation: t, Unfinished: err != nil}
}

// warnings yields those of a translation, each with its line of the source, or 0 if it is about the model.
func (in *input) warnings(t plumb.Translation) iter.Seq2[int, plumb.Warning] {
	return func(yield func(int, plumb.Warning) bool) {
		for _, warning := range t.Warnings {
			if warning.Kind == plumb.WarnModel && !yield(0, warning) {
				return
			}
		}
		line, counted := 1, 0
		for _, s := range t.Sentences {
			if s.Start >= counted {
				line += strings.Count(in.Text[counted:s.Start], "\n")
			} else { // it lies within an earlier paragraph
				line -= strings.Count(in.Text[s.Start:counted], "\n")
			}
			counted = s.Start
			for _, warning := range s.Warnings {
				if !yield(line, warning) {
					return
				}
			}
		}
	}
}
