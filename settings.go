package plumb

import (
	"math"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/codec"
	"github.com/plumb/plumb/internal/model/checkpoint"
	"github.com/plumb/plumb/lm/remote"
	"github.com/plumb/plumb/seq2seq/hub"
)

// An Option is a setting of [Open] or of one call. A later one replaces an
// earlier one of its kind, unless its doc says that they add up. The zero value does nothing.
type Option struct {
	name  optionName
	scope scope
	apply func(*settings)
}

// A scope is a set of the places where an option has a meaning.
type scope int

const (
	opening scope = 1 << iota
	generating
	translating
	scoring

	searching = opening | generating | translating
	anywhere  = searching | scoring
)

// settings record what the options have said, and nothing else. Nil stands for "not given".
type settings struct {
	place scope // where they were given

	loading  checkpoint.Options
	server   remote.Options
	hub      hub.Options
	memory   *int64
	maxInput *int

	text     codec.Options
	cacheKey string
	batch    *int

	width, nBest   *int
	minLen, maxLen *int
	noRepeat       *int
	lengthPenalty  *float64
	sampling       *beam.Sampling
	exact          bool
	consensus      bool
	risk           Metric
	ensemble       []*Generator
	tune           []func(*beam.Options)
	delta          *deltaSetting

	start     string
	bans      []string
	required  [][]string // each is met by any of its forms
	biases    []bias
	choices   *choiceList
	structure *structure
	unhurried bool // the structure is not closed early to fit in MaxLen
	noCopy    int
	stops     []string

	stream func(piece string)
	translateSettings
}

type bias struct {
	word  string
	value float64
}

// newSettings applies the defaults that have a meaning at a place, and then the options of
// a call there, which must all have one. It checks them as far as that needs no model.
func newSettings(place scope, call string, defaults, opts []Option) (*settings, error) {
	s := &settings{place: place}
	for _, o := range defaults {
		if o.scope&place != 0 {
			o.apply(s)
		}
	}
	for _, o := range opts {
		switch {
		case o.apply == nil:
		case o.scope&place == 0:
			return nil, failf(ErrOption, "%v has no meaning for %s", o.name, call)
		default:
			o.apply(s)
		}
	}
	if err := s.checkRanges(); err != nil {
		return nil, err
	}
	return s, s.checkClashes()
}

// maxBatch is the most texts that are searched together.
const maxBatch = 4096

func (s *settings) checkRanges() error {
	for _, o := range []struct {
		name        optionName
		value       *int
		least, most int
	}{
		{"Width", s.width, 1, math.MaxInt},
		{"NBest", s.nBest, 1, math.MaxInt},
		{"MinLen", s.minLen, 0, math.MaxInt},
		{"MaxLen", s.maxLen, 1, math.MaxInt},
		{"NoRepeat", s.noRepeat, 0, math.MaxInt},
		{"NoCopy", &s.noCopy, 0, math.MaxInt},
		{"Batch", s.batch, 1, maxBatch},
	} {
		switch {
		case o.value == nil:
		case *o.value < o.least:
			return failf(ErrOption, "%v is %d, want at least %d", o.name, *o.value, o.least)
		case *o.value > o.most:
			return failf(ErrOption, "%v is %d, the limit is %d", o.name, *o.value, o.most)
		}
	}
	for _, g := range s.glossaries {
		if g.fault != "" {
			return failf(ErrOption, "%v: %s", optionName("Glossary"), g.fault)
		}
	}
	switch {
	case s.minLen != nil && s.maxLen != nil && *s.minLen > *s.maxLen:
		return failf(ErrOption, "%v %d is above %v %d", optionName("MinLen"), *s.minLen, optionName("MaxLen"), *s.maxLen)
	case s.memory != nil && *s.memory < 1:
		return failf(ErrOption, "%v is %d, want at least 1", optionName("Memory"), *s.memory)
	case s.risk < 0 || s.risk > ROUGE:
		return failf(ErrOption, "%v has the unknown metric %d", optionName("MinRisk"), int(s.risk))
	}
	return nil
}

// clashes lists the options that cannot be given together.
var clashes = [][2]optionName{
	{"Sample", "Exact"}, {"Sample", "Require"}, {"Consensus", "Exact"}, {"Consensus", "Require"},
	{"StopAt", "Choices"}, {"StopAt", "Regexp"}, {"StopAt", "Schema"},
	{"Choices", "Regexp"}, {"Choices", "Schema"},
}

func (s *settings) checkClashes() error {
	given := map[optionName]bool{
		"Sample":    s.sampling != nil,
		"Consensus": s.consensus,
		"Exact":     s.exact,
		"Require":   len(s.required) > 0,
		"StopAt":    len(s.stops) > 0,
		"Choices":   s.choices != nil,
	}
	if s.structure != nil {
		given[s.structure.name] = true
	}
	for _, pair := range clashes {
		if given[pair[0]] && given[pair[1]] {
			return failf(ErrOption, "%v does not go with %v", pair[0], pair[1])
		}
	}
	return nil
}

// form returns what holds the output to its shape.
func (s *settings) form() codec.Form {
	switch {
	case s.choices != nil:
		return codec.Choice
	case s.structure != nil:
		return codec.Grammar
	}
	return codec.FreeText
}

// samples reports whether the options ask for samples.
func (s *settings) samples() bool { return s.sampling != nil || s.consensus }

// weighsRisk reports whether the outputs are ordered by how well they agree.
func (s *settings) weighsRisk() bool { return s.consensus || s.risk != 0 }

// override sets dst to a value that an option gave.
func override[T any](dst, given *T) {
	if given != nil {
		*dst = *given
	}
}
