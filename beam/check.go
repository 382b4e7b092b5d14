package beam

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

const (
	defaultWidth  = 4
	defaultMaxLen = 256

	// Storage grows with the hypotheses that exist, never with these limits.
	maxWidth    = 1 << 20
	maxLength   = 1 << 30
	maxRequired = 1 << 10 // tokens, in all phrases together
	// These keep every Score finite.
	maxExponent = 16
	maxWeight   = 1e9
)

// withDefaults fills in the settings that were left at zero.
func (o Options) withDefaults() Options {
	o.Width, o.NBest = cmp.Or(o.Width, defaultWidth), cmp.Or(o.NBest, 1)
	o.MaxLen, o.Groups = cmp.Or(o.MaxLen, defaultMaxLen), cmp.Or(o.Groups, 1)
	o.RepetitionPenalty, o.Patience = cmp.Or(o.RepetitionPenalty, 1), cmp.Or(o.Patience, 1)
	return o
}

// Validate reports the first setting that is out of range or contradicts
// another. A search does the same, and once it knows the vocabulary it checks
// the tokens against that.
func (o Options) Validate() error {
	o = o.withDefaults()
	if err := o.check(); err != nil {
		return fmt.Errorf("beam: %w", err)
	}
	return nil
}

// check reports the first setting that is wrong whatever the vocabulary.
func (o *Options) check() error {
	return cmp.Or(o.checkRanges(), o.checkCombination(), o.checkSequences(), o.checkTokens(math.MaxInt))
}

func within[T int | float64 | StopRule](name string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("%s is %v, want %v to %v", name, value, low, high)
}

func (o *Options) checkRanges() error {
	err := cmp.Or(
		within("Width", o.Width, 0, maxWidth),
		within("NBest", o.NBest, 0, maxWidth),
		within("MinLen", o.MinLen, 0, maxLength),
		within("MaxLen", o.MaxLen, 0, maxLength),
		within("LengthPenalty", o.LengthPenalty, -maxExponent, maxExponent),
		within("GNMTPenalty", o.GNMTPenalty, -maxExponent, maxExponent),
		within("WordReward", o.WordReward, -maxWeight, maxWeight),
		within("NoRepeat", o.NoRepeat, 0, maxLength),
		within("NoCopy", o.NoCopy, 0, maxLength),
		within("RepetitionPenalty", o.RepetitionPenalty, 1/maxWeight, maxWeight),
		within("Groups", o.Groups, 0, maxWidth),
		within("Diversity", o.Diversity, 0, maxWeight),
		within("Stop", o.Stop, StopSafe, StopCTranslate2),
		within("Patience", o.Patience, 0, maxWeight),
		within("MaxCalls", o.MaxCalls, 0, math.MaxInt),
	)
	for _, bias := range o.Bias {
		err = cmp.Or(err, within("a value in Bias", bias, -maxWeight, maxWeight))
	}
	if s := o.Sampling; s != nil {
		err = cmp.Or(err,
			within("Sampling.Temperature", s.Temperature, 0, maxWeight),
			within("Sampling.TopK", s.TopK, 0, math.MaxInt),
			within("Sampling.TopP", s.TopP, 0, 1),
		)
	}
	return err
}

func (o *Options) checkCombination() error {
	switch {
	case o.NBest > o.Width && o.Sampling == nil:
		return fmt.Errorf("NBest is %d, above the Width of %d", o.NBest, o.Width)
	case o.MinLen > o.MaxLen:
		return fmt.Errorf("MinLen is %d, above the MaxLen of %d", o.MinLen, o.MaxLen)
	case o.LengthPenalty != 0 && o.GNMTPenalty != 0:
		return fmt.Errorf("LengthPenalty is %v and GNMTPenalty is %v, want one of them 0", o.LengthPenalty, o.GNMTPenalty)
	case o.ForceEOS && len(o.EOS) == 0:
		return errors.New("ForceEOS is set, but EOS is empty")
	case len(o.Prefix) > o.room():
		return fmt.Errorf("the Prefix has %d tokens, but MaxLen %d leaves room for %d", len(o.Prefix), o.MaxLen, o.room())
	case o.NoCopy > 0 && o.Source == nil:
		return fmt.Errorf("NoCopy is %d, but Source is nil", o.NoCopy)
	case o.Width%o.Groups != 0:
		return fmt.Errorf("a Width of %d does not split into %d equal Groups", o.Width, o.Groups)
	case (o.Groups > 1) != (o.Diversity > 0):
		return fmt.Errorf("with Groups %d and Diversity %v nothing varies: set both, or neither", o.Groups, o.Diversity)
	case o.Patience != 1 && o.Stop != StopEarly && o.Stop != StopCTranslate2:
		return fmt.Errorf("a Patience of %v needs StopEarly or StopCTranslate2", o.Patience)
	case o.Sampling != nil && o.Groups > 1:
		return errors.New("set only one of Sampling and Groups")
	case len(o.Required) > 0 && (o.Sampling != nil || o.Groups > 1):
		return errors.New("phrases in Required need the whole beam, so they exclude Sampling and Groups")
	}
	return nil
}

// room returns the number of tokens that may come before a forced end token.
func (o *Options) room() int {
	if o.ForceEOS {
		return o.MaxLen - 1
	}
	return o.MaxLen
}

func (o *Options) isEOS(token int) bool { return slices.Contains(o.EOS, token) }

func (o *Options) checkSequences() error {
	if i := slices.IndexFunc(o.Prefix, o.isEOS); i >= 0 && i < len(o.Prefix)-1 {
		return fmt.Errorf("the Prefix goes on after the end token %d", o.Prefix[i])
	}
	if i := slices.IndexFunc(o.Banned, func(s []int) bool { return len(s) == 0 }); i >= 0 {
		return fmt.Errorf("sequence %d of Banned is empty", i)
	}
	total := 0
	for i, phrase := range o.Required {
		if len(phrase) == 0 {
			return fmt.Errorf("phrase %d of Required is empty", i)
		}
		if slices.ContainsFunc(phrase, o.isEOS) {
			return fmt.Errorf("phrase %d of Required holds an end token", i)
		}
		total += len(phrase)
	}
	return within("the number of tokens in Required", total, 0, maxRequired)
}

// checkTokens reports a token outside the vocabulary, whose size the first reply shows.
func (o *Options) checkTokens(vocab int) error {
	err := cmp.Or(
		inVocab("EOS", vocab, o.EOS),
		inVocab("Prefix", vocab, o.Prefix),
		inVocab("BannedFirst", vocab, o.BannedFirst),
		inVocab("Banned", vocab, o.Banned...),
		inVocab("Required", vocab, o.Required...),
	)
	if len(o.Bias) > 0 {
		err = cmp.Or(err, inVocab("Bias", vocab, slices.Sorted(maps.Keys(o.Bias))))
	}
	return err
}

func inVocab(name string, vocab int, lists ...[]int) error {
	for _, list := range lists {
		for _, token := range list {
			if token < 0 {
				return fmt.Errorf("token %d in %s is negative", token, name)
			}
			if token >= vocab {
				return fmt.Errorf("token %d in %s is outside the vocabulary of %d tokens", token, name, vocab)
			}
		}
	}
	return nil
}
