package model

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
)

// SearchFlags are the settings of a search, which generate and translate share.
type SearchFlags struct {
	AutoDelta bool // whether -delta is auto

	env      *cli.Env
	plain    *OptionFlags
	ensemble []string
	sampling beam.Sampling
	untold   atomic.Bool  // the seed was drawn for this run, and the user has yet to hear of it
	tuned    beam.Options // the values of the flags that only plumb.Tune can set
}

// NewSearchFlags declares them.
func NewSearchFlags(e *cli.Env) *SearchFlags {
	f := &SearchFlags{env: e, plain: NewOptionFlags(e)}
	f.declareOptions()
	f.declareTuning()
	f.declareSampling()
	return f
}

func (f *SearchFlags) declareOptions() {
	plain := f.plain
	plain.Int("width", "keep `n` hypotheses at each step", plumb.Width)
	plain.Int("min-len", "generate at least `n` tokens, the end token included", plumb.MinLen)
	plain.Int("max-len", "generate at most `n` tokens, the end token included", plumb.MaxLen)
	plain.Int("no-repeat", "let no sequence of `n` tokens occur twice; 0 allows it", plumb.NoRepeat)
	plain.Int("batch", "search `n` inputs at once; it changes speed and memory, not the output", plumb.Batch)
	plain.Int("memory", "let the searches take this many `MiB` beside the weights (default 2048)", memoryInMiB)
	plain.Float("length-penalty", "rank by log-probability over the length to this `power`; 0 ignores length",
		plumb.LengthPenalty)
	plain.Func("delta", "undo label smoothing with this `threshold`: auto, what auto or plumb estimate printed, "+
		"a number such as 3e-5, or a multiple of 1/V (default 0, off)", f.deltaOption)
	plain.Repeatable("ban", "never write this word or `phrase`", banOption)
	plain.Repeatable("bias", "add to the log-probability of a word that is one token: `word=number`", biasOption)
	plain.Func("mbr", "take the one of the -n-best (default: the width, or 16 samples) that agrees most "+
		"with the others by a `metric`: chrf, bleu or rouge", riskOption)

	flags := f.env.Flags
	flags.Bool("consensus", false,
		"draw 16 debiased samples, or -n-best, and take the one that agrees most with the others")
	flags.Bool("exact", false, "prove that no output scores higher; best with -length-penalty 0")
	flags.Repeatable("ensemble", "average the probabilities with those of another `checkpoint` with the same tokenizer",
		func(name string) error {
			f.ensemble = append(f.ensemble, name)
			return nil
		})
}

func memoryInMiB(n int) plumb.Option {
	const most = 1 << 40 // more would overflow as bytes
	return plumb.Memory(min(int64(n), most) << 20)
}

func (f *SearchFlags) deltaOption(text string) (plumb.Option, error) {
	delta, err := ParseDelta(text)
	f.AutoDelta = delta.Auto
	return delta.option(), err
}

func banOption(text string) (plumb.Option, error) { return plumb.Ban(text), nil }

func biasOption(pair string) (plumb.Option, error) {
	split := strings.LastIndexByte(pair, '=')
	bias, err := strconv.ParseFloat(pair[split+1:], 64)
	if split < 0 || err != nil {
		return plumb.Option{}, errors.New("want word=number")
	}
	return plumb.Bias(pair[:split], bias), nil
}

var riskMetrics = map[string]plumb.Metric{"chrf": plumb.ChrF, "bleu": plumb.BLEU, "rouge": plumb.ROUGE}

func riskOption(name string) (plumb.Option, error) {
	metric, ok := riskMetrics[name]
	if !ok {
		return plumb.Option{}, errors.New("want chrf, bleu or rouge")
	}
	return plumb.MinRisk(metric), nil
}

func (f *SearchFlags) declareTuning() {
	flags, o := f.env.Flags, &f.tuned
	flags.IntVar(&o.NBest, "n-best", 1, "find the best `n` outputs of each input; generate prints a line for each")
	flags.Float64Var(&o.GNMTPenalty, "gnmt-penalty", 0,
		"rank by log-probability over ((5+length)/6) to this `power`, in place of -length-penalty")
	flags.Float64Var(&o.WordReward, "word-reward", 0, "add this `reward` to the score for each token")
	flags.Float64Var(&o.RepetitionPenalty, "repetition-penalty", 0,
		"multiply the log-probability of a token that was used before by this `factor`")
	flags.IntVar(&o.Groups, "groups", 0, "split the width into `n` groups that avoid each other's tokens")
	flags.Float64Var(&o.Diversity, "diversity", 1,
		"with -groups, the `penalty` for a token that an earlier group chose")
	flags.Float64Var(&o.Patience, "patience", 0,
		"with -stop early or ctranslate2, wait for this `multiple` of the width to finish")
	flags.IntVar(&o.MaxCalls, "max-calls", 0,
		"run the model at most `n` times for an input (default 100000 with -exact)")
	flags.BoolVar(&o.ForceEOS, "force-end", false, "force the end token at -max-len")
	flags.Func("stop",
		"the stopping `rule`: auto; safe; transformers' heuristic, early or never; or ctranslate2", f.setStop)
}

var stopRules = map[string]beam.StopRule{
	"auto":        beam.StopAuto,
	"safe":        beam.StopSafe,
	"heuristic":   beam.StopHeuristic,
	"early":       beam.StopEarly,
	"never":       beam.StopNever,
	"ctranslate2": beam.StopCTranslate2,
}

func (f *SearchFlags) setStop(name string) error {
	rule, ok := stopRules[name]
	if !ok {
		return errors.New("want auto, safe, heuristic, early, never or ctranslate2")
	}
	f.tuned.Stop = rule
	return nil
}

func (f *SearchFlags) declareSampling() {
	flags, s := f.env.Flags, &f.sampling
	flags.Bool("sample", false, "draw -n-best outputs at random, in place of searching")
	flags.BoolVar(&s.Distinct, "distinct", false, "with -sample, draw no output twice")
	flags.Float64Var(&s.Temperature, "temperature", 0, "with -sample, divide the log-probabilities by `t`")
	flags.IntVar(&s.TopK, "top-k", 0, "with -sample, draw from the `k` likeliest tokens")
	flags.Float64Var(&s.TopP, "top-p", 0,
		"with -sample, draw from the likeliest tokens that have this `share` of the probability")
	flags.Float64Var(&s.MinP, "min-p", 0,
		"with -sample, draw from the tokens that are at least this `share` as likely as the likeliest")
	flags.Uint64Var(&s.Seed, "seed", 0, "the `number` that fixes the draws; without one, each run draws anew")
}

// Outputs returns how many outputs each input gives.
func (f *SearchFlags) Outputs() int {
	if f.env.Flags.IsSet("mbr") || f.env.Flags.IsOn("consensus") {
		return 1
	}
	return f.tuned.NBest
}

// Check refuses the flags that would have no effect. The library checks values, and options that clash.
func (f *SearchFlags) Check() error {
	flags := f.env.Flags
	err := cmp.Or(flags.Exclude("sample", "width", "stop"), flags.Exclude("consensus", "width", "stop"))
	if err != nil {
		return err
	}
	for _, name := range []string{"distinct", "temperature", "top-k", "top-p", "min-p"} {
		if flags.IsSet(name) && !f.samples() {
			return cli.Usagef("-%s needs -sample", name)
		}
	}
	switch {
	case flags.IsSet("diversity") && f.tuned.Groups < 2:
		return cli.Usagef("-diversity needs -groups of 2 or more")
	case flags.IsSet("temperature") && f.sampling.Temperature == 0:
		return cli.Usagef("-temperature is 0, want more: -top-k 1 takes the likeliest token")
	case flags.IsSet("top-p") && f.sampling.TopP == 0:
		return cli.Usagef("-top-p is 0, want more: -top-k 1 takes the likeliest token")
	}
	return nil
}

func (f *SearchFlags) samples() bool {
	return f.env.Flags.IsOn("sample") || f.env.Flags.IsOn("consensus")
}

// maxNewSeed keeps a seed short to type, and exact in any reader of JSON.
const maxNewSeed = 1e9

// Open returns the Generator of -model, with the flags' settings and some more as its defaults.
func (f *SearchFlags) Open(ctx context.Context, model *Flags, more ...plumb.Option) (*plumb.Generator, error) {
	var others []*plumb.Generator
	for _, name := range f.ensemble {
		other, err := model.Another(name).Open(ctx)
		if err != nil {
			return nil, err
		}
		others = append(others, other)
	}
	// The seed is drawn here rather than by the library, so that one serves all the calls of a run.
	if f.sampling.Seed == 0 {
		f.sampling.Seed = 1 + rand.Uint64N(maxNewSeed)
		f.untold.Store(true)
	}
	flags := f.env.Flags
	return model.Open(ctx, slices.Concat(f.plain.Options, more, []plumb.Option{
		When(flags.IsSet("n-best"), plumb.NBest(f.tuned.NBest)),
		When(f.samples(), plumb.Sample(f.sampling)),
		When(flags.IsOn("consensus"), plumb.Consensus()),
		When(flags.IsOn("exact"), plumb.Exact()),
		plumb.Ensemble(others...),
		plumb.Tune(f.tune),
	})...)
}

// tune sets what has no option of its own. Where a model may have a value, only a flag that is given replaces it.
func (f *SearchFlags) tune(o *beam.Options) {
	flags := f.env.Flags
	o.GNMTPenalty = f.tuned.GNMTPenalty
	o.WordReward = f.tuned.WordReward
	o.Patience = f.tuned.Patience
	o.MaxCalls = f.tuned.MaxCalls
	if flags.IsSet("repetition-penalty") {
		o.RepetitionPenalty = f.tuned.RepetitionPenalty
	}
	if flags.IsSet("stop") {
		o.Stop = f.tuned.Stop
	}
	if flags.IsSet("force-end") {
		o.ForceEOS = f.tuned.ForceEOS
	}
	if flags.IsSet("groups") {
		o.Groups = f.tuned.Groups
		o.Diversity = 0
		if o.Groups > 1 {
			o.Diversity = f.tuned.Diversity
		}
	}
	if o.Sampling != nil {
		f.tuneSampling(o.Sampling)
	}
	if flags.IsOn("exact") && o.LengthPenalty > 0 && o.GNMTPenalty == 0 {
		f.env.Log.WarnOnce("with a length penalty of %g, -exact will rarely reach a proof: try -length-penalty 0",
			o.LengthPenalty)
	}
}

func (f *SearchFlags) tuneSampling(s *beam.Sampling) {
	s.Seed = f.sampling.Seed
	if f.untold.Swap(false) {
		f.env.Log.Notef("-seed %d repeats these draws", s.Seed)
	}
	// 0 turns these off, where in plumb.Sample it stands for the model's own.
	if f.env.Flags.IsSet("top-k") {
		s.TopK = f.sampling.TopK
	}
	if f.env.Flags.IsSet("min-p") {
		s.MinP = f.sampling.MinP
	}
}
