package model

import (
	"maps"
	"slices"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
)

// warningsShown is how many warnings of a kind are printed before they are only counted.
const warningsShown = 10

// A Warner prints the library's warnings without flooding the terminal.
type Warner struct {
	log    *cli.Log
	counts map[plumb.WarningKind]int
	said   map[string]bool // the warnings about the model
}

// NewWarner returns a Warner that prints to log.
func NewWarner(log *cli.Log) *Warner {
	return &Warner{log: log, counts: map[plumb.WarningKind]int{}, said: map[string]bool{}}
}

// Warn reports a warning about a line of the input. One about the model is said once, with no line.
func (w *Warner) Warn(line int, warning plumb.Warning) {
	switch warning.Kind {
	case plumb.WarnSpecial: // only -read-special gives it, which asks for just that
	case plumb.WarnModel:
		if !w.said[warning.Text] {
			w.said[warning.Text] = true
			w.log.Warnf("%s", warning.Text)
		}
	default:
		w.counts[warning.Kind]++
		if w.counts[warning.Kind] <= warningsShown {
			w.log.Warnf("line %d: %s", line, warning.Text)
		}
	}
}

// Finish says how many warnings were only counted.
func (w *Warner) Finish() {
	for _, kind := range slices.Sorted(maps.Keys(w.counts)) {
		if more := w.counts[kind] - warningsShown; more > 0 {
			w.log.Warnf("%d more warnings of the kind %q; -json has them all", more, kind)
		}
	}
}
