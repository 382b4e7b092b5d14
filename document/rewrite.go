package document

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Target describes the output of [Document.Rewrite].
type Target struct {
	// Language is the BCP 47 tag of the new prose, or "" if it is not known.
	Language string
	// Anchors are the fragments that the links of other pages name: see [Document.Anchors].
	Anchors []string
}

// An Output is a rewritten document.
type Output struct {
	Text string
	// Done is the length of the start of Text that the given runs settle: giving more runs adds to it.
	Done int
	// Broken lists in order the runs that were left as they were, because their new parts would damage the document.
	Broken []int
}

var languageTag = regexp.MustCompile(`^([A-Za-z]{2,8}([-_][A-Za-z0-9]{1,8})*)?$`)

// Rewrite returns the document in another language, with Runs[i] made of the parts runs[i]
// as [Document.Render] describes. A run for which there are no parts stays as it is.
//
// A page declares the target's language and UTF-8. A heading that is linked to keeps its id,
// and an option without a value gets its old text as one, so that its form submits the same.
// In a PO file the new prose fills the translations, in the plural forms of the language,
// and marks them fuzzy. In subtitles it is shared out among the cues of its run.
//
// The output is parsed and compared with the source. A run that fails [Document.Check], or
// changes how the rest is read, stays as it was and is listed in Broken.
//
// The error does not depend on the runs, so a call with none tells whether a document can be
// rewritten. Mail that had to be decoded cannot, nor a PO file that has translations in another language.
func (d *Document) Rewrite(runs [][]Part, to Target) (Output, error) {
	if !languageTag.MatchString(to.Language) {
		return Output{}, fmt.Errorf("document: %q is not a language tag, such as de or pt-BR", to.Language)
	}
	if d.encoded {
		return Output{}, errEncoded
	}
	language := strings.ReplaceAll(to.Language, "_", "-")
	w := writer{Document: d, fixed: d.declarationEdits(language), checks: true}
	if d.format == PO {
		var err error
		w.fixed, w.plurals, err = d.headerEdits(language)
		if err != nil {
			return Output{}, err
		}
	}
	broken := map[int]bool{}
	w.reject = func(run int) { broken[run] = true }
	w.partsOf = func(run int) []Part {
		if run >= len(runs) || broken[run] {
			return nil
		}
		return runs[run]
	}
	for round := 0; ; round++ {
		edits, open := w.allEdits(len(runs))
		edits = sorted(append(edits, d.headingEdits(w.partsOf, to.Anchors)...))
		text := edited(d.Source, span{0, len(d.Source)}, edits)
		var culprits []int
		if len(runs) > 0 {
			culprits = d.culprits(text, edits, w.partsOf, round)
		}
		if len(culprits) == 0 {
			done := newShifter(edits).start(open)
			if open == len(d.Source) {
				done = len(text)
			}
			return Output{Text: text, Done: done, Broken: slices.Sorted(maps.Keys(broken))}, nil
		}
		for _, run := range culprits {
			broken[run] = true
		}
	}
}

var errEncoded = errors.New("document: cannot rewrite a mail that is encoded or flowed: give its body as text")

// Replace writes the source with each run made of the parts that with returns for its index, as
// [Document.Render] describes. For no parts, the run stays as it is. Output streams: a run is
// written once it and the runs within it have been asked for. Unlike [Document.Rewrite], Replace
// declares no language, keeps no heading's id and does not check the result.
//
// It refuses to change a mail that had to be decoded.
func (d *Document) Replace(out io.Writer, with func(run int) []Part) error {
	if d.encoded {
		return d.replaceEncoded(out, with)
	}
	w := writer{Document: d, partsOf: with, plurals: d.catalogue.plurals()}
	written := 0
	for i := 0; i < len(d.Runs); {
		var edits []edit
		edits, i = w.edits(i)
		if len(edits) == 0 {
			continue
		}
		end := edits[len(edits)-1].end
		if _, err := io.WriteString(out, edited(d.Source, span{written, end}, edits)); err != nil {
			return err
		}
		written = end
	}
	_, err := io.WriteString(out, d.Source[written:])
	return err
}

// replaceEncoded writes the source if no run is changed.
func (d *Document) replaceEncoded(out io.Writer, with func(run int) []Part) error {
	for i, run := range d.Runs {
		if parts := with(i); len(parts) > 0 && !slices.Equal(parts, run.Parts) && !d.unchanged(&run, parts) {
			return errEncoded
		}
	}
	_, err := io.WriteString(out, d.Source)
	return err
}

// A writer turns new parts into edits.
type writer struct {
	*Document
	partsOf func(run int) []Part // is asked for runs in order
	fixed   []edit               // those that do not depend on the runs
	plurals pluralRule
	checks  bool
	reject  func(run int) // is told of a run that fails the checks
}

// allEdits returns the edits of the whole, and the first offset that runs after the given number could change.
func (w *writer) allEdits(given int) (edits []edit, open int) {
	open = len(w.Source)
	for i := 0; i < len(w.Runs); {
		more, next := w.edits(i)
		if next > given {
			open = min(open, w.catalogue.startOf(w.Runs[i].Start))
		}
		edits = append(edits, more...)
		i = next
	}
	return sorted(slices.Concat(w.fixed, edits)), open
}

// edits returns the sorted edits for run i and the runs that are written with it, and the index after those.
func (w *writer) edits(i int) (edits []edit, next int) {
	if w.format == PO {
		return w.messageEdits(i)
	}
	run := &w.Runs[i]
	parts := w.checked(i)
	whole := span{run.Start, run.End}
	inner := slices.Clone(within(w.fixed, whole))
	for next = i + 1; next < len(w.Runs) && w.Runs[next].inset && w.Runs[next].Start < run.End; {
		edits, next = w.edits(next)
		inner = append(inner, edits...)
	}
	inner = sorted(inner)
	switch {
	case len(parts) == 0 || w.unchanged(run, parts):
		return inner, next
	case w.format == SRT || w.format == VTT:
		return w.cueEdits(run, parts), next
	}
	text, readsBack := w.render(run, parts, inner)
	if w.checks && !readsBack {
		w.reject(i)
		return inner, next
	}
	return []edit{{whole, text}}, next
}

// checked returns the new parts of a run, or none if they are rejected.
func (w *writer) checked(i int) []Part {
	parts := w.partsOf(i)
	if w.checks && len(parts) > 0 && w.checkParts(&w.Runs[i], parts) != nil {
		w.reject(i)
		return nil
	}
	return parts
}
