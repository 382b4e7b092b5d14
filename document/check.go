package document

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/plumb/plumb/internal/text/script"
)

// Check returns an error if making Runs[run] of parts would damage it. The parts must hold each of
// the run's own that is not Prose once, with the pairs nested and the Breaks in order, and must read
// back as they are meant. Check looks at the one run, and takes time linear in its length.
func (d *Document) Check(run int, parts []Part) error {
	r := &d.Runs[run]
	if len(parts) == 0 || d.unchanged(r, parts) {
		return nil
	}
	if err := d.checkParts(r, parts); err != nil {
		return fmt.Errorf("document: %w", err)
	}
	if _, readsBack := d.render(r, parts, nil); !readsBack {
		return errors.New("document: the new prose cannot be written without changing the markup around it")
	}
	return nil
}

func (d *Document) checkParts(r *Run, parts []Part) error {
	unused := map[int]Part{} // the run's markup, by its start
	closers := map[int]int{} // the start of each Close, by that of its Open
	var open []int
	for _, p := range r.Parts {
		switch p.Kind {
		case Prose:
			continue
		case Open:
			open = append(open, p.Start)
		case Close:
			closers[open[len(open)-1]] = p.Start
			open = open[:len(open)-1]
		}
		unused[p.Start] = p
	}
	lastBreak := -1
	for _, p := range parts {
		if p.Kind == Prose {
			continue
		}
		if own, ok := unused[p.Start]; !ok || own.End != p.End || own.Kind != p.Kind {
			return fmt.Errorf("a %v part is repeated, or is not the run's", p.Kind)
		}
		delete(unused, p.Start)
		switch {
		case p.Kind == Open:
			open = append(open, p.Start)
		case p.Kind == Close && len(open) > 0 && closers[open[len(open)-1]] == p.Start:
			open = open[:len(open)-1]
		case p.Kind == Break && p.Start > lastBreak:
			lastBreak = p.Start
		case p.Kind != Kept:
			return fmt.Errorf("%.40q is out of order", d.Source[p.Start:p.End])
		}
	}
	for _, p := range r.Parts {
		if _, ok := unused[p.Start]; ok {
			return fmt.Errorf("%.40q is missing", d.Source[p.Start:p.End])
		}
	}
	return nil
}

// A shifter leads offsets from the source to the output.
type shifter struct {
	edits  []edit
	growth []int // of the text by the first so many edits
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
// damaged stretch is blamed. Later rounds blame more, which bounds their number.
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
	b := newBuilder()
	b.codeOpenings = d.codeOpenings
	b.rewritten = make([]span, 0, len(d.Runs))
	for _, run := range d.Runs {
		if !run.inset {
			b.rewritten = append(b.rewritten, span{shift.start(run.Start), shift.start(run.End)})
		}
	}
	damaged := make([]bool, len(d.Runs)+1)
	out, err := b.parse(output, d.format)
	if err != nil {
		damaged[len(d.Runs)] = true
		return damaged
	}
	found := slices.DeleteFunc(out.Runs, func(r Run) bool { return r.inset })
	spans := b.rewritten
	complete := len(d.Runs) == d.parsed // or else the output has runs between those that are known
	for i, run := range d.Runs {
		if run.inset {
			continue
		}
		s := spans[0]
		spans = spans[1:]
		var got strings.Builder
		for ; len(found) > 0 && found[0].Start < s.end; found = found[1:] {
			if complete || found[0].End > s.start {
				damaged[i] = damaged[i] || !sameBlock(run, found[0])
				got.WriteString(proseOf(found[0].Parts))
			}
		}
		parts := partsOf(i)
		if len(parts) == 0 {
			parts = run.Parts
		}
		want := proseOf(parts)
		damaged[i] = damaged[i] || got.String() != want && (got.Len() > 0 || script.HasWord(want))
	}
	damaged[len(d.Runs)] = complete && len(found) > 0 || len(out.Code) != len(d.Code)
	return damaged
}

func sameBlock(a, b Run) bool {
	sameKind := a.Kind == b.Kind || a.Kind == Navigation || b.Kind == Navigation // which goes by the words
	return sameKind && a.place == b.place && a.depth == b.depth && a.Level == b.Level && a.Row == b.Row
}

// proseOf returns the prose of parts without its spaces, which wrapping changes.
func proseOf(parts []Part) string {
	var text []byte
	for _, p := range parts {
		if p.Kind == Prose {
			text = appendUnspaced(text, p.Text)
		}
	}
	return string(text)
}

func appendUnspaced(out []byte, text string) []byte {
	for i := range len(text) {
		if !isSpace(text[i]) {
			out = append(out, text[i])
		}
	}
	return out
}
