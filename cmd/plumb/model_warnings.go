package main

import (
	"maps"
	"slices"

	"github.com/plumb/plumb"
)

// remedies are what a user of the command can do about a kind of warning.
var remedies = map[plumb.WarningKind]string{
	plumb.WarnSpecial: " (-literal reads them as text)",
	plumb.WarnOmitted: " ('plumb translate' gives them all)",
}

// warningsShown is how many warnings of a kind are printed before they are only counted.
const warningsShown = 10

// A warner prints the library's warnings without flooding the terminal.
type warner struct {
	env    *env
	counts map[plumb.WarningKind]int
	said   map[string]bool // the warnings about the model
}

func (e *env) newWarner() *warner {
	return &warner{e, map[plumb.WarningKind]int{}, map[string]bool{}}
}

func (w *warner) warn(line int, warning plumb.Warning) {
	switch kind := warning.Kind; {
	case kind == plumb.WarnSpecial && w.env.isSet("literal"): // it was asked for
	case kind == plumb.WarnModel:
		if !w.said[warning.Text] {
			w.said[warning.Text] = true
			w.env.warnf("%s", warning.Text)
		}
	default:
		if w.counts[kind]++; w.counts[kind] <= warningsShown {
			w.env.warnf("line %d: %s%s", line, warning.Text, remedies[kind])
		}
	}
}

func (w *warner) finish() {
	for _, kind := range slices.Sorted(maps.Keys(w.counts)) {
		if more := w.counts[kind] - warningsShown; more > 0 {
			w.env.warnf("%d more warnings of the kind %q; -json has them all", more, kind)
		}
	}
}
