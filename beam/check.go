package beam

import (
	"cmp"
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
	o.Width = cmp.Or(o.Width, defaultWidth)
	o.NBest = cmp.Or(o.NBest, 1)
	o.MaxLen = cmp.Or(o.MaxLen, defaultMaxLen)
	o.Groups = cmp.Or(o.Groups, 1)
	o.RepetitionPenalty = cmp.Or(o.RepetitionPenalty, 1)
	o.Patience = cmp.Or(o.Patience, 1)
	return o
}

// Validate reports the first setting that is out of range or contradicts
// another. A search does the same, and once it knows the vocabulary it checks
// the tokens against that. The error wraps an [OptionError].
//
// The limits are far above real use. Storage grows with the hypotheses that exist, not with these:
//
//   - 1,048,576 for Width, NBest and Groups;
//   - 2^30 for MinLen, MaxLen, NoRepeat and NoCopy;
//   - 1,024 tokens for all required phrases together;
//   - a magnitude of 16 for LengthPenalty and GNMTPenalty, and of 1e9 for WordReward,
//     a bias, Diversity, RepetitionPenalty and Temperature, so that every Score is finite.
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
	return fault("%s is %v, want %v to %v", name, value, low, high)
}

func (o *Options) checkRanges() error {
	err := cmp.Or(
		within("{Width}", o.Width, 0, maxWidth),
		within("{NBest}", o.NBest, 0, maxWidth),
		within("{MinLen}", o.MinLen, 0, maxLength),
		within("{MaxLen}", o.MaxLen, 0, maxLength),
		within("{LengthPenalty}", o.LengthPenalty, -maxExponent, maxExponent),
		within("{GNMTPenalty}", o.GNMTPenalty, -maxExponent, maxExponent),
		within("{WordReward}", o.WordReward, -maxWeight, maxWeight),
		within("{NoRepeat}", o.NoRepeat, 0, maxLength),
		within("{NoCopy}", o.NoCopy, 0, maxLength),
		within("{RepetitionPenalty}", o.RepetitionPenalty, 1/maxWeight, maxWeight),
		within("{Groups}", o.Groups, 0, maxWidth),
		within("{Diversity}", o.Diversity, 0, maxWeight),
		within("{Stop}", o.Stop, StopAuto, StopSafe),
		within("{Patience}", o.Patience, 0, maxWeight),
		within("{MaxCalls}", o.MaxCalls, 0, math.MaxInt),
		within("{MaxRows}", o.MaxRows, 0, math.MaxInt),
	)
	for _, bias := range o.Bias {
		err = cmp.Or(err, within("a value in {Bias}", bias, -maxWeight, maxWeight))
	}
	for _, s := range o.SequenceBias {
		err = cmp.Or(err, within("a value in {SequenceBias}", s.Bias, -maxWeight, maxWeight))
	}
	if s := o.Sampling; s != nil {
		err = cmp.Or(err,
			within("{Sampling.Temperature}", s.Temperature, 0, maxWeight),
			within("{Sampling.TopK}", s.TopK, 0, math.MaxInt),
			within("{Sampling.TopP}", s.TopP, 0, 1),
			within("{Sampling.MinP}", s.MinP, 0, 1),
		)
	}
	return err
}

func (o *Options) checkCombination() error {
	switch {
	case o.NBest > o.Width && o.Sampling == nil:
		return fault("{NBest} is %d, above the {Width} of %d", o.NBest, o.Width)
	case o.MinLen > o.MaxLen:
		return fault("{MinLen} is %d, above the {MaxLen} of %d", o.MinLen, o.MaxLen)
	case o.LengthPenalty != 0 && o.GNMTPenalty != 0:
		return fault("{LengthPenalty} is %v and {GNMTPenalty} is %v, want one of them 0",
			o.LengthPenalty, o.GNMTPenalty)
	case o.ForceEOS && len(o.EOS) == 0:
		return fault("{ForceEOS} is set, but {EOS} is empty")
	case len(o.Prefix) > o.room():
		return fault("the {Prefix} has %d tokens, but {MaxLen} %d leaves room for %d",
			len(o.Prefix), o.MaxLen, o.room())
	case o.NoCopy > 0 && o.Source == nil:
		return fault("{NoCopy} is %d, but {Source} is nil", o.NoCopy)
	case o.Width%o.Groups != 0:
		return fault("a {Width} of %d does not split into %d equal {Groups}", o.Width, o.Groups)
	case (o.Groups > 1) != (o.Diversity > 0):
		return fault("with {Groups} %d and {Diversity} %v nothing varies: set both, or neither", o.Groups, o.Diversity)
	case o.Patience != 1 && o.Stop != StopEarly && o.Stop != StopCTranslate2:
		return fault("a {Patience} of %v needs {StopEarly} or {StopCTranslate2}", o.Patience)
	case o.Sampling != nil && o.Groups > 1:
		return fault("set only one of {Sampling} and {Groups}")
	case len(o.Required) > 0 && (o.Sampling != nil || o.Groups > 1):
		return fault("phrases in {Required} need the whole beam, so they exclude {Sampling} and {Groups}")
	case len(o.RequiredAny) > 0 && (o.Sampling != nil || o.Groups > 1):
		return fault("phrases in {RequiredAny} need the whole beam, so they exclude {Sampling} and {Groups}")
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
		return fault("the {Prefix} goes on after the end token %d", o.Prefix[i])
	}
	if i := slices.IndexFunc(o.Banned, func(s []int) bool { return len(s) == 0 }); i >= 0 {
		return fault("sequence %d of {Banned} is empty", i)
	}
	if i := slices.IndexFunc(o.SequenceBias, func(s SequenceBias) bool { return len(s.Tokens) == 0 }); i >= 0 {
		return fault("sequence %d of {SequenceBias} is empty", i)
	}
	total := 0
	for i, forms := range o.terms() {
		name := "{Required}"
		if i >= len(o.Required) {
			name, i = "{RequiredAny}", i-len(o.Required)
		}
		if len(forms) == 0 {
			return fault("phrase %d of %s has no form", i, name)
		}
		for _, form := range forms {
			if len(form) == 0 {
				return fault("phrase %d of %s is empty", i, name)
			}
			if slices.ContainsFunc(form, o.isEOS) {
				return fault("phrase %d of %s holds an end token", i, name)
			}
			total += len(form)
		}
	}
	if len(o.RequiredAny) > 0 {
		return within("the number of tokens in {RequiredAny} and {Required}", total, 0, maxRequired)
	}
	return within("the number of tokens in {Required}", total, 0, maxRequired)
}

// terms returns the forms of each phrase in Required and RequiredAny.
func (o *Options) terms() (terms [][][]int) {
	for i := range o.Required {
		terms = append(terms, o.Required[i:i+1])
	}
	return append(terms, o.RequiredAny...)
}

// checkTokens reports a token outside the vocabulary, whose size the first reply shows.
func (o *Options) checkTokens(vocab int) error {
	err := cmp.Or(
		inVocab("{EOS}", vocab, o.EOS),
		inVocab("{Prefix}", vocab, o.Prefix),
		inVocab("{BannedFirst}", vocab, o.BannedFirst),
		inVocab("{Banned}", vocab, o.Banned...),
		inVocab("{Required}", vocab, o.Required...),
	)
	for _, forms := range o.RequiredAny {
		err = cmp.Or(err, inVocab("{RequiredAny}", vocab, forms...))
	}
	for _, s := range o.SequenceBias {
		err = cmp.Or(err, inVocab("{SequenceBias}", vocab, s.Tokens))
	}
	if len(o.Bias) > 0 {
		err = cmp.Or(err, inVocab("{Bias}", vocab, slices.Sorted(maps.Keys(o.Bias))))
	}
	return err
}

func inVocab(name string, vocab int, lists ...[]int) error {
	for _, list := range lists {
		for _, token := range list {
			if token < 0 {
				return fault("token %d in %s is negative", token, name)
			}
			if token >= vocab {
				return fault("token %d in %s is outside the vocabulary of %d tokens", token, name, vocab)
			}
		}
	}
	return nil
}
