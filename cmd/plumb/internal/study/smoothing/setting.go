package smoothing

import (
	"fmt"
	"strings"
)

// A method is a way to choose a sentence's output.
type method string

const (
	plain      method = "plain" // the likeliest that the beam finds
	list       method = "list"  // the same, but the search goes on until it has Width outputs
	exact      method = "exact" // the likeliest of all; only whether it is empty is kept
	checkpoint method = "checkpoint's settings"
	normalized method = "length penalty"
	rewarded   method = "word reward"
	consensus  method = "minimum Bayes risk" // among the list
)

// A remedy is a method with its parameter, if it has one.
type remedy struct {
	method   method
	strength float64
}

func (r remedy) String() string {
	if r.strength == 0 {
		return string(r.method)
	}
	return fmt.Sprintf("%s %g", r.method, r.strength)
}

// A setting is one way to search every sentence.
type setting struct {
	system *system
	width  int
	delta  float64 // times 1/V
	remedy
}

func (s setting) String() string {
	return fmt.Sprintf("%s, width %d, delta %s, %s", s.system.name, s.width, deltaName(s.delta), s.remedy)
}

var keyCleaner = strings.NewReplacer(" ", "-", "'", "")

// key names the setting in the saved results, and names the file of its outputs.
func (s setting) key() string {
	return keyCleaner.Replace(fmt.Sprintf("%s_width%d_delta%g_%s", s.system.name, s.width, s.delta, s.remedy))
}

func deltaName(delta float64) string {
	if delta == 0 {
		return "0"
	}
	return fmt.Sprintf("%g/V", delta)
}
