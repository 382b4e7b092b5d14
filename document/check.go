package document

import (
	"errors"
	"fmt"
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
