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
	confident  method = "confidence"         // plain, with the probabilities of the output and its words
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

// auto stands in place of a delta for the system's fitted debias.Setting.
const auto = -1

// A setting is one way to search every sentence.
type setting struct {
	system *system
	width  int
	delta  float64 // times 1/V, or auto
	remedy
}

func (s setting) String() string {
	return fmt.Sprintf("%s, width %d, delta %s, %s", s.system.name, s.width, deltaName(s.delta), s.remedy)
}

var keyCleaner = strings.NewReplacer(" ", "-", "'", "")

// key names the setting in the saved results, and names the file of its outputs.
func (s setting) key() string {
	delta := fmt.Sprint(s.delta)
	if s.delta == auto {
		delta = s.system.fitted.String()
	}
	return keyCleaner.Replace(fmt.Sprintf("%s_width%d_delta%s_%s", s.system.name, s.width, delta, s.remedy))
}

func deltaName(delta float64) string {
	switch delta {
	case 0:
		return "0"
	case auto:
		return "auto"
	}
	return fmt.Sprintf("%g/V", delta)
}
