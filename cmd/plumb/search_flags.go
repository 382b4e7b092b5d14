package main

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
)

// searchFlags are the settings of a search, which generate and translate share.
// A flag that is left out adds no option, so the model's own value holds.
type searchFlags struct {
	env     *env
	options []plumb.Option

	autoDelta bool
	ensemble  []string
	sampling  beam.Sampling
	given     beam.Options // what only plumb.Tune reaches
}

var (
	stopRules = map[string]beam.StopRule{
		"safe": beam.StopSafe, "heuristic": beam.StopHeuristic, "early": beam.StopEarly,
		"never": beam.StopNever, "ctranslate2": beam.StopCTranslate2,
	}
	riskMetrics = map[string]plumb.Metric{"chrf": plumb.ChrF, "bleu": plumb.BLEU, "rouge": plumb.ROUGE}
)

func (e *env) searchFlags() *searchFlags {
	f := &searchFlags{env: e}
	f.intFlag("width", "keep `n` hypotheses at each step", plumb.Width)
	f.intFlag("min-len", "generate at least `n` tokens, the end token included", plumb.MinLen)
	f.intFlag("max-len", "generate at most `n` tokens, the end token included", plumb.MaxLen)
	f.intFlag("no-repeat", "let no sequence of `n` tokens occur twice; 0 allows it", plumb.NoRepeat)
	f.intFlag("batch", "search `n` inputs at once; it changes speed and memory, not the output (default by width and length)", plumb.Batch)
	f.intFlag("memory", "let the searches take this many `MiB` beside the weights (default 2048)", func(n int) plumb.Option {
		return plumb.Memory(min(int64(n), 1<<40) << 20)
	})
	f.flag("length-penalty", "rank by log-probability over the length to this `power`; 0 ignores length", func(value string) (plumb.Option, error) {
		power, err := strconv.ParseFloat(value, 64)
		return plumb.LengthPenalty(power), errors.Unwrap(err)
	})
	f.flag("delta", "undo label smoothing with this `threshold`: auto, what auto or plumb estimate printed, a number such as 3e-5, or a multiple of 1/V (default 0, off)",
		func(value string) (option plumb.Option, err error) {
			option, f.autoDelta, err = deltaOption(value)
			return option, err
		})
	f.flag("ban", "never write this `text`; repeatable", func(text string) (plumb.Option, error) { return plumb.Ban(text), nil })
	f.flag("bias", "add to the log-probability of a word that is one token: `word=number`; repeatable", func(pair string) (plumb.Option, error) {
		split := strings.LastIndexByte(pair, '=')
		bias, err := strconv.ParseFloat(pair[split+1:], 64)
		if split < 0 || err != nil {
			return plumb.Option{}, errors.New("want word=number")
		}
		return plumb.Bias(pair[:split], bias), nil
	})
	f.flag("mbr", "take the one of the -n-best (default: the width, or 16 samples) that agrees most with the others by a `metric`: chrf, bleu or rouge",
		func(name string) (plumb.Option, error) {
			if riskMetrics[name] == 0 {
				return plumb.Option{}, errors.New("want chrf, bleu or rouge")
			}
			return plumb.MinRisk(riskMetrics[name]), nil
		})
	e.flags.Bool("consensus", false, "draw 16 debiased samples, or -n-best, and take the one that agrees most with the others")
	e.flags.Bool("exact", false, "prove that no output scores higher; best with -length-penalty 0")
	e.flags.Func("ensemble", "average the probabilities with those of another `checkpoint` that has the same tokenizer; repeatable", func(name string) error {
		f.ensemble = append(f.ensemble, name)
		return nil
	})
	f.declareTuning()
	f.declareSampling()
	return f
}

// flag declares a flag whose value becomes an option.
func (f *searchFlags) flag(name, usage string, parse func(value string) (plumb.Option, error)) {
	f.env.flags.Func(name, usage, func(value string) error {
		option, err := parse(value)
		f.options = append(f.options, option)
		return err
	})
}

func (f *searchFlags) intFlag(name, usage string, option func(int) plumb.Option) {
	f.flag(name, usage, func(value string) (plumb.Option, error) {
		n, err := strconv.ParseInt(value, 0, strconv.IntSize)
		return option(int(n)), errors.Unwrap(err)
	})
}

func (f *searchFlags) declareTuning() {
	flags, o := f.env.flags, &f.given
	flags.IntVar(&o.NBest, "n-best", 1, "find the best `n` outputs of each input; generate prints a line for each")
	flags.Float64Var(&o.GNMTPenalty, "gnmt-penalty", 0, "rank by log-probability over ((5+length)/6) to this `power`, in place of -length-penalty")
	flags.Float64Var(&o.WordReward, "word-reward", 0, "add this `reward` to the score for each token")
	flags.Float64Var(&o.RepetitionPenalty, "repetition-penalty", 0, "multiply the log-probability of a token that was used before by this `factor`")
	flags.IntVar(&o.Groups, "groups", 0, "split the width into `n` groups that avoid each other's tokens")
	flags.Float64Var(&o.Diversity, "diversity", 1, "with -groups, the `penalty` for a token that an earlier group chose")
	flags.Float64Var(&o.Patience, "patience", 0, "with -stop early or ctranslate2, wait for this `multiple` of the width to finish")
	flags.IntVar(&o.MaxCalls, "max-calls", 0, "run the model at most `n` times for an input (default 100000 with -exact)")
	flags.BoolVar(&o.ForceEOS, "force-end", false, "force the end token at -max-len")
	flags.Func("stop", "the stopping `rule`: safe; transformers' heuristic, early or never; or ctranslate2", func(value string) error {
		rule, ok := stopRules[value]
		if !ok {
			return errors.New("want safe, heuristic, early, never or ctranslate2")
		}
		o.Stop = rule
		return nil
	})
}

func (f *searchFlags) declareSampling() {
	flags, s := f.env.flags, &f.sampling
	flags.Bool("sample", false, "draw -n-best outputs at random, in place of searching")
	flags.BoolVar(&s.Distinct, "distinct", false, "with -sample, draw no output twice")
	flags.Float64Var(&s.Temperature, "temperature", 0, "with -sample, divide the log-probabilities by `t`")
	flags.IntVar(&s.TopK, "top-k", 0, "with -sample, draw from the `k` likeliest tokens")
	flags.Float64Var(&s.TopP, "top-p", 0, "with -sample, draw from the likeliest tokens that have this `share` of the probability")
	flags.Float64Var(&s.MinP, "min-p", 0, "with -sample, draw from the tokens that are at least this `share` as likely as the likeliest")
	flags.Uint64Var(&s.Seed, "seed", 1, "with -sample, the `number` that fixes the draws")
}

// uses reports whether the command line gives a flag, and does not turn it off.
func (e *env) uses(name string) bool {
	return e.isSet(name) && e.flags.Lookup(name).Value.String() != "false"
}

// clashes lists, for a flag, those that make no sense beside it.
var clashes = [][]string{
	{"exact", "sample", "groups"},
	{"sample", "groups", "require", "width", "stop"},
	{"consensus", "groups", "width", "stop"},
	{"groups", "require"},
	{"stream", "json", "n-best", "mbr", "batch"},
	{"regex", "schema"},
	{
		"score", "exact", "sample", "groups", "n-best", "mbr", "consensus", "stream", "start", "ban", "require", "bias", "choices",
		"no-copy", "no-repeat", "repetition-penalty", "regex", "schema", "stop-at", "keep-special",
	},
}

// check finds what is wrong with the flags as flags. The library checks their values.
func (f *searchFlags) check() error {
	e := f.env
	for _, names := range clashes {
		if i := slices.IndexFunc(names[1:], e.uses); i >= 0 && e.uses(names[0]) {
			return usagef("-%s does not go with -%s", names[0], names[1+i])
		}
	}
	for _, name := range []string{"distinct", "temperature", "top-k", "top-p", "min-p", "seed"} {
		if e.isSet(name) && !e.uses("sample") && !e.uses("consensus") {
			return usagef("-%s needs -sample", name)
		}
	}
	switch {
	case e.isSet("diversity") && f.given.Groups < 2:
		return usagef("-diversity needs -groups of 2 or more")
	case e.isSet("temperature") && f.sampling.Temperature == 0:
		return usagef("-temperature is 0, want more: -top-k 1 takes the likeliest token")
	case e.isSet("top-p") && f.sampling.TopP == 0:
		return usagef("-top-p is 0, want more: -top-k 1 takes the likeliest token")
	}
	return nil
}

// open returns the Generator of -model, with the flags' settings and some more as its defaults.
func (f *searchFlags) open(ctx context.Context, model *modelFlags, more ...plumb.Option) (*plumb.Generator, error) {
	e := f.env
	var others []*plumb.Generator
	for _, name := range f.ensemble {
		other, err := (&modelFlags{name, model.precision}).open(ctx, e)
		if err != nil {
			return nil, err
		}
		others = append(others, other)
	}
	return model.open(ctx, e, slices.Concat(f.options, more, []plumb.Option{
		when(e.isSet("n-best"), plumb.NBest(f.given.NBest)),
		when(e.uses("sample") || e.uses("consensus"), plumb.Sample(f.sampling)),
		when(e.uses("consensus"), plumb.Consensus()),
		when(e.uses("exact"), plumb.Exact()),
		plumb.Ensemble(others...),
		plumb.Tune(f.tune),
	})...)
}

func (f *searchFlags) tune(o *beam.Options) {
	e, given := f.env, f.given
	o.GNMTPenalty, o.WordReward, o.Patience, o.MaxCalls = given.GNMTPenalty, given.WordReward, given.Patience, given.MaxCalls
	if e.isSet("repetition-penalty") {
		o.RepetitionPenalty = given.RepetitionPenalty
	}
	if e.isSet("stop") {
		o.Stop = given.Stop
	}
	if e.isSet("force-end") {
		o.ForceEOS = given.ForceEOS
	}
	if e.isSet("groups") {
		if o.Groups, o.Diversity = given.Groups, 0; given.Groups > 1 {
			o.Diversity = given.Diversity
		}
	}
	// 0 turns these off, where in plumb.Sample it stands for the model's own.
	if e.isSet("top-k") {
		o.Sampling.TopK = f.sampling.TopK
	}
	if e.isSet("min-p") {
		o.Sampling.MinP = f.sampling.MinP
	}
	if e.uses("exact") && o.LengthPenalty > 0 && o.GNMTPenalty == 0 {
		e.warnOnce("with a length penalty of %g, -exact will rarely reach a proof: try -length-penalty 0", o.LengthPenalty)
	}
}
