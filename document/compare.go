package document

import (
	"slices"
	"sort"
	"strings"

	"github.com/plumb/plumb/internal/text/script"
)

// This file compares a whole output with its source, to find damage that no single run shows.

// A shifter leads offsets from the source to the output.
type shifter struct {
	edits  []edit
	growth []int // growth[i] is how many bytes the first i edits add
}

func newShifter(edits []edit) shifter {
	growth := make([]int, len(edits)+1)
	for i, e := range edits {
		growth[i+1] = growth[i] + len(e.text) - (e.end - e.start)
	}
	return shifter{edits, growth}
}

// start maps an offset that is within no edit. What is inserted there comes after it.
func (s shifter) start(at int) int {
	return at + s.growth[sort.Search(len(s.edits), func(i int) bool { return s.edits[i].start >= at })]
}

// culprits parses the output, and returns changed runs to leave alone if it differs from the source
// in more than prose. Damage spreads forward, so at first only the run at the start of each
// damaged stretch is blamed. From carefulRounds on, every damaged run is, and from
// lastRound on, every changed one. That bounds the number of rounds.
func (d *Document) culprits(output string, edits []edit, partsOf func(run int) []Part, round int) []int {
	const carefulRounds, lastRound = 4, 8
	if !slices.Contains([]Format{Markdown, MDX, HTML, JSON}, d.format) || output == d.Source {
		return nil // in the other formats, escaped prose has no way to end what holds it
	}
	isChanged := func(i int) bool { return len(partsOf(i)) > 0 && !d.unchanged(&d.Runs[i], partsOf(i)) }
	damaged := d.compare(output, newShifter(edits), partsOf)
	if !slices.Contains(damaged, true) {
		return nil
	}
	var culprits []int
	suspect := -1 // the last changed run, unless it has been blamed
	inDamage := false
	for i := range damaged {
		if i < len(d.Runs) && isChanged(i) {
			suspect = i
		}
		blames := damaged[i] && (!inDamage || round >= carefulRounds) || round >= lastRound
		if blames && suspect >= 0 {
			culprits = append(culprits, suspect)
			suspect = -1
		}
		if i < len(d.Runs) && !d.Runs[i].inset {
			inDamage = damaged[i]
		}
	}
	return culprits
}

// compare tells for each run, and last for the rest of the document, whether the output is damaged there:
// its block is another, or it has other prose than it was given. Markup that became prose shows as that too.
func (d *Document) compare(output string, shift shifter, partsOf func(run int) []Part) []bool {
	damaged := make([]bool, len(d.Runs)+1)
	rest := len(d.Runs)
	spans := d.outputSpans(shift)
	b := newBuilder()
	b.codeOpenings = d.codeOpenings
	b.rewritten = spans
	b.proseOnly = true // the source is held as well, and a second whole document would double the memory
	out, err := b.parse(output, d.format)
	if err != nil {
		damaged[rest] = true
		return damaged
	}
	found := slices.DeleteFunc(out.Runs, func(r Run) bool { return r.inset })
	// If the caller has deleted runs, the output has some between those that are known.
	knowsAll := len(d.Runs) == d.parsed
	for i, run := range d.Runs {
		if run.inset {
			continue
		}
		s := spans[0]
		spans = spans[1:]
		var here []Run // the output's runs in the place of this one
		for ; len(found) > 0 && found[0].Start < s.end; found = found[1:] {
			if knowsAll || found[0].End > s.start {
				here = append(here, found[0])
			}
		}
		damaged[i] = !readsAsGiven(run, partsOf(i), here)
	}
	damaged[rest] = knowsAll && len(found) > 0 || len(out.Code) != len(d.Code)
	return damaged
}

// outputSpans returns where each run that is no inset lies in the output. It is never nil.
func (d *Document) outputSpans(shift shifter) []span {
	spans := make([]span, 0, len(d.Runs))
	for _, run := range d.Runs {
		if !run.inset {
			spans = append(spans, span{shift.start(run.Start), shift.start(run.End)})
		}
	}
	return spans
}

// readsAsGiven reports whether the runs that were found are in run's block, and have
// the prose of its new parts, or of its own if it got none.
func readsAsGiven(run Run, parts []Part, found []Run) bool {
	var got strings.Builder
	for _, f := range found {
		if !sameBlock(run, f) {
			return false
		}
		got.WriteString(proseOf(f.Parts))
	}
	if len(parts) == 0 {
		parts = run.Parts
	}
	want := proseOf(parts)
	if got.Len() == 0 {
		return !script.HasWord(want) // prose with no word makes no run
	}
	return got.String() == want
}

func sameBlock(a, b Run) bool {
	// Navigation depends on whether a word lies outside the links, which new prose may change.
	sameKind := a.Kind == b.Kind || a.Kind == Navigation || b.Kind == Navigation
	return sameKind && a.place == b.place && a.depth == b.depth && a.Level == b.Level && a.Row == b.Row
}

// proseOf returns the prose of parts without its spaces, which wrapping changes.
func proseOf(parts []Part) string {
	var text []byte
	for _, p := range parts {
		if p.Kind == Prose {
			text = appendWithoutSpaces(text, p.Text)
		}
	}
	return string(text)
}

func appendWithoutSpaces(out []byte, text string) []byte {
	for i := range len(text) {
		if !isSpace(text[i]) {
			out = append(out, text[i])
		}
	}
	return out
}
