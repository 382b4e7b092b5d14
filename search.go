package plumb

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/backend"
	"github.com/plumb/plumb/internal/codec"
)

// This file turns settings into beam.Options. It runs no model and tokenizes nothing.

// Package beam's defaults.
const (
	usualWidth  = 4
	usualMaxLen = 256
)

// A search is the options for every text of a call, before anything that is given as text.
type search struct {
	beam.Options
	// Whether the caller has set each length. If not, it may be changed to suit a text or a form.
	minLenGiven, maxLenGiven bool
	// holdsLength is whether MinLen is to come from each text's greedy output.
	holdsLength bool
}

// newSearch lays four layers over each other, of which the later wins:
//
//  1. the model's own settings
//  2. what an option implies for the others, as Require does a width of 4
//  3. what the options say
//  4. what Tune changes
func newSearch(s *settings, own beam.Options, traits *backend.Traits) (search, error) {
	o := withDefaults(own)
	applyImplied(&o, s, traits)
	applyGiven(&o, s)
	untuned := o
	for _, change := range s.tune {
		change(&o)
	}
	// What only the model asked for gives way to what Tune has put in its place.
	if o.Groups > 1 && !s.samples() {
		o.Sampling = nil
	}
	if o.GNMTPenalty != 0 && s.lengthPenalty == nil && o.LengthPenalty == untuned.LengthPenalty {
		o.LengthPenalty = 0
	}
	if s.place == scoring {
		o = scoringOptions(o)
	}

	found := search{
		Options:     o,
		minLenGiven: s.minLen != nil || o.MinLen != untuned.MinLen,
		maxLenGiven: s.maxLen != nil || o.MaxLen != untuned.MaxLen,
	}
	// With no length penalty, a search would write little but its required terms.
	unpenalized := s.lengthPenalty == nil && o.LengthPenalty == 0 && o.GNMTPenalty == 0
	writesFreely := s.form() == codec.FreeText && !traits.DecoderOnly
	found.holdsLength = len(s.required) > 0 && unpenalized && writesFreely && !found.minLenGiven
	return found, checkSearch(s, o, traits)
}

// withDefaults returns a model's settings with nothing left at zero that others depend on.
// They share no memory with the model's, since Tune may change them in place.
func withDefaults(o beam.Options) beam.Options {
	o.Width = cmp.Or(o.Width, usualWidth)
	o.MaxLen = cmp.Or(o.MaxLen, usualMaxLen)
	o.EOS = slices.Clone(o.EOS)
	o.Prefix = slices.Clone(o.Prefix)
	o.Source = slices.Clone(o.Source)
	o.BannedFirst = slices.Clone(o.BannedFirst)
	o.Banned = cloneEach(o.Banned, slices.Clone)
	o.Required = cloneEach(o.Required, slices.Clone)
	o.RequiredAny = cloneEach(o.RequiredAny, func(forms [][]int) [][]int { return cloneEach(forms, slices.Clone) })
	o.SequenceBias = cloneEach(o.SequenceBias, func(s beam.SequenceBias) beam.SequenceBias {
		s.Tokens = slices.Clone(s.Tokens)
		return s
	})
	o.Bias = maps.Clone(o.Bias)
	if o.Sampling != nil {
		o.Sampling = new(*o.Sampling)
	}
	return o
}

func cloneEach[T any](list []T, clone func(T) T) []T {
	list = slices.Clone(list)
	for i, item := range list {
		list[i] = clone(item)
	}
	return list
}

func applyImplied(o *beam.Options, s *settings, traits *backend.Traits) {
	asksForSearch := s.width != nil || s.exact || len(s.required) > 0 || s.form() != codec.FreeText
	switch {
	case s.samples():
		o.Sampling = cmp.Or(o.Sampling, &beam.Sampling{})
	case asksForSearch || s.place == translating:
		o.Sampling = nil
	}
	if len(s.required) > 0 {
		o.Width = max(o.Width, usualWidth)
		if s.lengthPenalty == nil {
			// A length penalty would reward text that is invented around a term.
			o.LengthPenalty = 0
			o.Stop = beam.StopAuto
			o.Patience = 0
		}
	}
	if s.consensus {
		o.MinLen = 0
	}
	if s.form() != codec.FreeText {
		// The model's settings were meant for free text.
		o.MinLen = 0
		o.NoRepeat = 0
		if len(o.EOS) > 0 {
			o.Done = nil
		}
	}
	if s.form() == codec.Choice && s.lengthPenalty == nil {
		// The likeliest is wanted, however many tokens it has.
		o.LengthPenalty = 0
	}
	if s.form() == codec.Grammar && len(s.bans) > 0 {
		// A ban may close the only way on that a pattern leaves, so others must be kept open.
		o.Width = max(o.Width, min(usualWidth, cmp.Or(traits.MaxRows, usualWidth)))
	}
	if s.nBest != nil {
		o.Width = max(o.Width, *s.nBest)
	}
	if s.maxLen != nil {
		o.MinLen = min(o.MinLen, *s.maxLen)
	}
	if s.weighsRisk() {
		o.NBest = o.Width
		override(&o.NBest, s.width)
		if o.Sampling != nil {
			o.NBest = usualSamples
		}
	}
}

func applyGiven(o *beam.Options, s *settings) {
	override(&o.Width, s.width)
	override(&o.NBest, s.nBest)
	override(&o.MinLen, s.minLen)
	override(&o.MaxLen, s.maxLen)
	override(&o.NoRepeat, s.noRepeat)
	override(&o.LengthPenalty, s.lengthPenalty)
	if s.sampling != nil {
		given, own := *s.sampling, *o.Sampling
		given.Temperature = cmp.Or(given.Temperature, own.Temperature)
		given.TopK = cmp.Or(given.TopK, own.TopK)
		given.TopP = cmp.Or(given.TopP, own.TopP)
		given.MinP = cmp.Or(given.MinP, own.MinP)
		o.Sampling = &given
	}
}

// scoringOptions keeps of o what bears on the score of a given output.
func scoringOptions(o beam.Options) beam.Options {
	return beam.Options{
		Width: 1, MaxLen: o.MaxLen, EOS: o.EOS, Raw: o.Raw,
		LengthPenalty: o.LengthPenalty, GNMTPenalty: o.GNMTPenalty, WordReward: o.WordReward,
	}
}

func checkSearch(s *settings, o beam.Options, traits *backend.Traits) error {
	const minLen optionName = "MinLen"
	switch {
	case s.minLen != nil && o.MinLen > traits.MaxOutput:
		return failf(ErrOption, "%v %d is above the model's limit of %d tokens", minLen, o.MinLen, traits.MaxOutput)
	case s.minLen != nil && o.MinLen > o.MaxLen:
		return failf(ErrOption, "%v %d is above the checkpoint's limit of %d tokens: give %v too",
			minLen, o.MinLen, o.MaxLen, optionName("MaxLen"))
	case s.weighsRisk() && o.NBest < 2:
		return failf(ErrOption, "%v has one output to choose from: give a %v or an %v of 2 or more",
			optionName("MinRisk"), optionName("Width"), optionName("NBest"))
	case s.exact && (o.Sampling != nil || o.Groups > 1):
		return failf(ErrOption, "%v can prove nothing of samples or groups", optionName("Exact"))
	case traits.MaxRows > 0 && rowsOf(o) > traits.MaxRows:
		return failf(ErrOption, "the search has %d hypotheses, and the model takes at most %d at once: lower %v or %v",
			rowsOf(o), traits.MaxRows, optionName("Width"), optionName("NBest"))
	}
	return validate(o)
}

// validate returns package beam's objection to o as an [ErrOption].
func validate(o beam.Options) error {
	err := o.Validate()
	if err == nil {
		return nil
	}
	if named, ok := errors.AsType[*beam.OptionError](err); ok {
		err = named
	}
	return failf(ErrOption, "%v", err)
}

// forInput suits the search to one input. Own is the model's settings for that input,
// and room the most tokens that the model can write after it.
func (found search) forInput(s *settings, own beam.Options, input []int, room int) (beam.Options, error) {
	o := found.Options
	freeText := s.form() == codec.FreeText
	if freeText && !found.maxLenGiven {
		o.MaxLen = cmp.Or(own.MaxLen, usualMaxLen)
	}
	if freeText && !found.minLenGiven && !s.consensus && s.place != scoring {
		o.MinLen = own.MinLen
	}
	if found.minLenGiven {
		if o.MinLen > room {
			return o, failf(ErrTooLong, "the input leaves room for %d tokens, and %v is %d",
				room, optionName("MinLen"), o.MinLen)
		}
		o.MaxLen = max(o.MaxLen, o.MinLen)
	}
	o.MaxLen = min(o.MaxLen, room)
	o.MinLen = min(o.MinLen, o.MaxLen)
	if n := cmp.Or(s.noCopy, own.NoCopy); n > 0 && s.place != scoring {
		o.NoCopy = n
		o.Source = input
		if s.noCopy == 0 {
			o.Source = own.Source
		}
	}
	return o, nil
}

// rowsOf returns the hypotheses that a search has at once.
func rowsOf(o beam.Options) int {
	if o.Sampling != nil {
		return max(1, o.NBest)
	}
	return max(1, o.Width)
}

// leastLength returns the MinLen of a constrained search whose free output has n tokens.
func leastLength(n int) int { return n * 2 / 3 }
