package debias

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/compute/logits"
)

// A Setting is a rectifier that [Fit] has fitted to one model. It is Eq. 4 with
// three deltas: one for search, a larger one for sampling, and one for the end
// tokens, whose floor a small delta leaves standing. As text it is
//
//	search=0.00033,sample=0.05,end=0.01
//
// Settings are comparable, and goroutines may share one. The zero value, whose text is 0, does nothing.
type Setting struct{ search, sample, end float64 }

// Wrap returns the rows of s, rectified for a search with opts. It reads only
// their EOS and whether Sampling is set, and is as fast as [ReLU.Wrap].
//
// Beside the rule of the function [Wrap], it takes nothing from two kinds of token:
// those that advance a required phrase, and all that Allow or a
// Constraint permits where that is 64 or fewer.
func (t Setting) Wrap(s beam.Scorer, opts beam.Options) beam.Scorer {
	delta := t.search
	if opts.Sampling != nil {
		delta = t.sample
	}
	ends := slices.Compact(slices.Sorted(slices.Values(opts.EOS)))
	return fuse(s, logits.Cut{Delta: delta, End: max(delta, t.end), EOS: ends, Sparing: true})
}

// Deltas returns what t subtracts in a search, in sampling, and at least from an end token.
func (t Setting) Deltas() (search, sample, end float64) { return t.search, t.sample, t.end }

// String returns a text that a shell need not quote, and that UnmarshalText reads.
func (t Setting) String() string {
	if t == (Setting{}) {
		return "0"
	}
	return fmt.Sprintf("search=%g,sample=%g,end=%g", t.search, t.sample, t.end)
}

// MarshalText returns String.
func (t Setting) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads what String gives. The deltas may come in any order, and one that is left out is 0.
func (t *Setting) UnmarshalText(text []byte) error {
	var read Setting
	unset := map[string]*float64{"search": &read.search, "sample": &read.sample, "end": &read.end}
	if whole := strings.TrimSpace(string(text)); whole != "0" {
		for part := range strings.SplitSeq(whole, ",") {
			name, digits, _ := strings.Cut(strings.TrimSpace(part), "=")
			if unset[name] == nil {
				return fmt.Errorf("debias: the setting has %.40q, want search=, sample= or end=, each at most once",
					part)
			}
			delta, err := strconv.ParseFloat(digits, 64)
			if err != nil || !(delta >= 0 && delta < 1) {
				return fmt.Errorf("debias: the setting's %s is %.40q, want a number from 0 to below 1", name, digits)
			}
			*unset[name] = max(delta, 0) // not -0
			delete(unset, name)
		}
	}
	*t = read
	return nil
}
