package main

import (
	"errors"

	"github.com/plumb/plumb/beam"
)

// mbrSamples is how many samples -mbr chooses among without -n-best.
const mbrSamples = 16

// tuningFlags say how hypotheses are ranked, varied and drawn, and when a search stops.
type tuningFlags struct {
	given    beam.Options
	sample   bool
	sampling beam.Sampling
}

var stopRules = map[string]beam.StopRule{
	"safe": beam.StopSafe, "heuristic": beam.StopHeuristic, "early": beam.StopEarly,
	"never": beam.StopNever, "ctranslate2": beam.StopCTranslate2,
}

func (f *tuningFlags) declare(e *env) {
	o := &f.given
	e.flags.IntVar(&o.NBest, "n-best", 1, "print the best `n` outputs of each input, a line each")
	e.flags.Float64Var(&o.GNMTPenalty, "gnmt-penalty", 0, "rank by log-probability over ((5+length)/6) to this `power`, in place of -length-penalty")
	e.flags.Float64Var(&o.WordReward, "word-reward", 0, "add this `reward` to the score for each token")
	e.flags.Float64Var(&o.RepetitionPenalty, "repetition-penalty", 0, "multiply the log-probability of a token that was used before by this `factor`")
	e.flags.IntVar(&o.Groups, "groups", 0, "split the width into `n` groups that avoid each other's tokens")
	e.flags.Float64Var(&o.Diversity, "diversity", 1, "with -groups, the `penalty` for a token that an earlier group chose")
	e.flags.Float64Var(&o.Patience, "patience", 0, "with -stop early or ctranslate2, wait for this `multiple` of the width to finish")
	e.flags.IntVar(&o.MaxCalls, "max-calls", 0, "run the model at most `n` times for an input (default 100000 with -exact)")
	e.flags.Func("stop", "the stopping `rule`: safe; transformers' heuristic, early or never; or ctranslate2", func(value string) error {
		rule, ok := stopRules[value]
		if !ok {
			return errors.New("want safe, heuristic, early, never or ctranslate2")
		}
		o.Stop = rule
		return nil
	})

	s := &f.sampling
	e.flags.BoolVar(&f.sample, "sample", false, "draw -n-best outputs at random, in place of searching")
	e.flags.BoolVar(&s.Distinct, "distinct", false, "with -sample, draw no output twice")
	e.flags.Float64Var(&s.Temperature, "temperature", 1, "with -sample, divide the log-probabilities by `t`")
	e.flags.IntVar(&s.TopK, "top-k", 0, "with -sample, draw from the `k` likeliest tokens")
	e.flags.Float64Var(&s.TopP, "top-p", 0, "with -sample, draw from the likeliest tokens that have this `share` of the probability")
	e.flags.Uint64Var(&s.Seed, "seed", 1, "with -sample, the `number` that fixes the draws")
}

func (f *tuningFlags) check(e *env) error {
	for _, name := range []string{"distinct", "temperature", "top-k", "top-p", "seed"} {
		if e.isSet(name) && !f.sample {
			return usagef("-%s needs -sample", name)
		}
	}
	switch {
	case e.isSet("diversity") && f.given.Groups < 2:
		return usagef("-diversity needs -groups of 2 or more")
	case f.sampling.Temperature == 0:
		return usagef("-temperature is 0, want more: -top-k 1 takes the likeliest token")
	case e.isSet("top-p") && f.sampling.TopP == 0:
		return usagef("-top-p is 0, want more: -top-k 1 takes the likeliest token")
	case f.given.NBest < 1:
		return usagef("-n-best is %d, want at least 1", f.given.NBest)
	}
	return nil
}

// apply overrides the checkpoint's settings. For mbr, NBest is the number of candidates.
func (f *tuningFlags) apply(e *env, opts *beam.Options, mbr bool) error {
	given := f.given
	opts.NBest, opts.WordReward, opts.Patience, opts.MaxCalls = given.NBest, given.WordReward, given.Patience, given.MaxCalls
	if opts.GNMTPenalty = given.GNMTPenalty; given.GNMTPenalty != 0 && !e.isSet("length-penalty") {
		opts.LengthPenalty = 0
	}
	if e.isSet("repetition-penalty") {
		opts.RepetitionPenalty = given.RepetitionPenalty
	}
	if e.isSet("stop") {
		opts.Stop = given.Stop
	}
	if opts.Groups = given.Groups; given.Groups > 1 {
		opts.Diversity = given.Diversity
	}

	if mbr && !e.isSet("n-best") {
		if opts.NBest = opts.Width; f.sample {
			opts.NBest = mbrSamples
		}
	}
	if f.sample {
		opts.Sampling, opts.Width = &f.sampling, opts.NBest // the width sizes the batches
	}
	switch {
	case opts.NBest > opts.Width:
		return usagef("-n-best is %d, want 1 to the width, %d", opts.NBest, opts.Width)
	case mbr && opts.NBest < 2:
		return usagef("-mbr has one output to choose from: give a -width or an -n-best of 2 or more")
	}
	return nil
}
