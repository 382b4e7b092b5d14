package plumb

import (
	"context"
	"math"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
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

// settings are what the options have said. Nil stands for the model's own value.
type settings struct {
	loading     checkpoint.Options
	server      remote.Options
	hub         hub.Options
	memory      *int64
	inputTokens *int

	prefix, from, to         string
	chat                     bool
	system                   string
	history                  []Message
	truncate                 bool
	readSpecial, keepSpecial bool

	width, nBest, minLen, maxLen, noRepeat, batch *int
	lengthPenalty                                 *float64
	sampling                                      *beam.Sampling
	exact, consensus                              bool
	risk                                          Metric
	ensemble                                      []*Generator
	tune                                          []func(*beam.Options)
	delta                                         *deltaSetting

	start    string
	bans     []*textList[[][]int]
	required [][]string // each is met by any of its forms
	biases   []bias
	choices  *textList[choiceSet]
	noCopy   int
	stops    []string
	// structure constrains a search to a pattern or a schema, once its other options are final.
	structure func(ctx context.Context, p *plan, opts *beam.Options) error

	stream func(piece string)
	translateSettings
}

type bias struct {
	word  string
	value float64
}

// A deltaSetting is one of the ways to give the rectifier's strength.
type deltaSetting struct {
	number         float64
	perVocab, auto bool
	fitted         *debias.Setting
}

// with returns s changed by the options of a call, which are checked as far as that needs no model.
func (s settings) with(place scope, call string, opts []Option) (settings, error) {
	for _, o := range opts {
		switch {
		case o.apply == nil:
		case o.scope&place == 0:
			return s, failf(ErrOption, "%v has no meaning for %s", o.name, call)
		default:
			o.apply(&s)
		}
	}
	return s, s.check()
}

// maxBatch is the most texts that are searched together.
const maxBatch = 4096

func (s *settings) check() error {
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
	case s.choices != nil && len(s.stops) > 0:
		return failf(ErrOption, "%v would cut the output short of %v", optionName("StopAt"), optionName("Choices"))
	case s.choices != nil && s.structure != nil:
		return failf(ErrOption, "%v does not go with a pattern or a schema", optionName("Choices"))
	}
	return nil
}

// constrained reports whether the output has a fixed form, for which the model's settings for free text were not meant.
func (s *settings) constrained() bool { return s.choices != nil || s.structure != nil }

// bannedTexts yields the texts of every Ban.
func (s *settings) bannedTexts(yield func(string) bool) {
	for _, list := range s.bans {
		for _, text := range list.texts {
			if !yield(text) {
				return
			}
		}
	}
}

// override sets dst to a value that an option gave.
func override[T any](dst, given *T) {
	if given != nil {
		*dst = *given
	}
}
