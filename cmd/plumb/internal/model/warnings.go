package model

import (
	"maps"
	"regexp"
	"slices"
	"strings"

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
			w.log.Warnf("line %d: %s", line, WarningText(warning))
		}
	}
}

// optionName matches an option as the library's warnings name it.
var optionName = regexp.MustCompile(`\bplumb\.[A-Z]\w*`)

// WarningText returns the text of a warning, with flags in place of the options that it recommends.
func WarningText(w plumb.Warning) string {
	if w.Kind != plumb.WarnCutOff && w.Kind != plumb.WarnEmpty {
		return w.Text // it may quote the user's text
	}
	return optionName.ReplaceAllStringFunc(w.Text, func(option string) string {
		return flagOf(strings.TrimPrefix(option, "plumb."))
	})
}

// Finish says how many warnings were only counted.
func (w *Warner) Finish() {
	for _, kind := range slices.Sorted(maps.Keys(w.counts)) {
		if more := w.counts[kind] - warningsShown; more > 0 {
			w.log.Warnf("%d more warnings of the kind %q; -json has them all", more, kind)
		}
	}
}
