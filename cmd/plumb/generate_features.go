package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/seq2seq"
)

// featureFlags are generate's flags for what goes beyond plain beam search.
type featureFlags struct {
	tuning      tuningFlags
	constraints constraintFlags

	exact, stream bool
	ensemble      []string
	mbr           string
	score         string

	precision seq2seq.Precision // of -model, and so of -ensemble
	scoring   *scoring          // nil without -score
}

// featureClashes lists, for a flag, those that make no sense beside it.
var featureClashes = [][]string{
	{"exact", "sample", "groups"},
	{"sample", "groups", "require", "width", "stop"},
	{"groups", "require"},
	{"stream", "json", "n-best", "mbr", "batch"},
	{"score", "exact", "sample", "groups", "n-best", "mbr", "stream", "start", "ban", "require", "bias", "choices", "no-copy", "no-repeat", "repetition-penalty"},
}

// optionFlags puts the search's complaints about its options in terms of flags.
var optionFlags = strings.NewReplacer(
	"beam: ", "", "Sampling.", "", "StopEarly", "-stop early", "StopCTranslate2", "-stop ctranslate2", "Patience", "-patience",
	"Width", "-width", "NBest", "-n-best", "MinLen", "-min-len", "MaxLen", "-max-len", "MaxCalls", "-max-calls",
	"LengthPenalty", "-length-penalty", "GNMTPenalty", "-gnmt-penalty", "WordReward", "-word-reward",
	"RepetitionPenalty", "-repetition-penalty", "NoRepeat", "-no-repeat", "Groups", "-groups", "Diversity", "-diversity",
	"Temperature", "-temperature", "TopK", "-top-k", "TopP", "-top-p",
)

func (e *env) featureFlags() *featureFlags {
	f := new(featureFlags)
	f.tuning.declare(e)
	f.constraints.declare(e)
	e.flags.BoolVar(&f.exact, "exact", false, "prove that no output scores higher; best with -length-penalty 0")
	e.flags.BoolVar(&f.stream, "stream", false, "print each output piece by piece, as soon as a piece is certain")
	e.flags.Func("ensemble", "average the probabilities with those of another `checkpoint` that has the same tokenizer; repeatable", appendTo(&f.ensemble))
	e.flags.StringVar(&f.mbr, "mbr", "", "print the one of the -n-best (default: the width, or 16 samples) that agrees most with the others by a `metric`: chrf or rouge")
	e.flags.StringVar(&f.score, "score", "", "do not search: print the log-probability of each line of this `file` as the output for the same line of input")
	return f
}

func appendTo(list *[]string) func(string) error {
	return func(value string) error {
		*list = append(*list, value)
		return nil
	}
}

// check finds what is wrong whatever the model is.
func (f *featureFlags) check(e *env) error {
	used := func(name string) bool { return e.isSet(name) && e.flags.Lookup(name).Value.String() != "false" }
	for _, names := range featureClashes {
		if i := slices.IndexFunc(names[1:], used); i >= 0 && used(names[0]) {
			return usagef("-%s does not go with -%s", names[0], names[1+i])
		}
	}
	if f.mbr != "" && utilities[f.mbr] == nil {
		return usagef("-mbr is %q, want chrf or rouge", f.mbr)
	}
	return f.tuning.check(e)
}

// apply changes g, which already has the model and the other flags' settings.
func (f *featureFlags) apply(ctx context.Context, e *env, g *generator) error {
	if err := f.tuning.apply(e, &g.options, f.mbr != ""); err != nil {
		return err
	}
	if err := f.constraints.apply(ctx, e, g.model, &g.options); err != nil {
		return err
	}
	s := &featureSearch{generator: g, noCopy: f.constraints.noCopy, exact: f.exact}
	if err := s.loadEnsemble(ctx, f.ensemble, f.precision); err != nil {
		return err
	}
	if err := g.options.Validate(); err != nil {
		return usagef("%s", optionFlags.Replace(err.Error()))
	}
	if f.exact && g.options.LengthPenalty > 0 {
		e.warnf("with a length penalty of %g, -exact will rarely reach a proof: try -length-penalty 0", g.options.LengthPenalty)
	}

	s.nBest, g.search = g.options.NBest, s.search
	switch {
	case f.score != "":
		f.scoring = &scoring{featureSearch: s, path: f.score}
		return f.scoring.start(ctx)
	case f.mbr != "":
		return s.chooseByRisk(f.mbr)
	case f.stream:
		s.streamOutput()
	}
	return nil
}

// finish reports what shows only once all input is read.
func (f *featureFlags) finish() error {
	if s := f.scoring; s != nil && s.lines != len(s.targets) {
		return fmt.Errorf("-score %s has %d lines, and the input %d", s.path, len(s.targets), s.lines)
	}
	return nil
}

// A featureSearch is the generator's search under the feature flags.
type featureSearch struct {
	*generator
	others []*seq2seq.Model // the rest of the ensemble
	nBest  int              // to search for; -mbr prints fewer
	noCopy int
	exact  bool
}

func (s *featureSearch) loadEnsemble(ctx context.Context, names []string, precision seq2seq.Precision) error {
	const probe = "The 12 masons check each wall, don't they? Größe, été."
	for _, name := range names {
		other, err := s.env.loadModel(ctx, name, precision)
		switch {
		case err != nil:
			return err
		case other.VocabSize() != s.model.VocabSize():
			return fmt.Errorf("-ensemble %s has a vocabulary of %d tokens and -model of %d, so they cannot be combined", name, other.VocabSize(), s.model.VocabSize())
		case !slices.Equal(other.Prompt(), s.model.Prompt()) || !slices.Equal(other.Encode(probe), s.model.Encode(probe)) ||
			!slices.Equal(other.EncodeTarget(probe), s.model.EncodeTarget(probe)):
			return fmt.Errorf("-ensemble %s does not tokenize as -model does, so they cannot be combined", name)
		}
		s.others = append(s.others, other)
	}
	return nil
}

// prepare returns what a search of a batch takes.
func (s *featureSearch) prepare(inputs []input) (beam.Scorer, [][]int, beam.Options, error) {
	var members []beam.Member
	for _, model := range slices.Concat([]*seq2seq.Model{s.model}, s.others) {
		scorer, err := model.Scorer(sourcesOf(inputs)...)
		if err != nil {
			return nil, nil, beam.Options{}, err
		}
		members = append(members, beam.Member{Scorer: scorer, Weight: 1})
	}
	scorer := members[0].Scorer
	if len(members) > 1 {
		scorer = beam.Ensemble(members...)
	}

	opts := s.options
	opts.NBest, opts.Prune = s.nBest, true
	opts.PerInput = func(i int, own *beam.Options) {
		own.NoCopy, own.Source = s.noCopy, inputs[i].source
		if own.Sampling != nil {
			// Each line draws by itself, whatever batch it falls in.
			sampling := *own.Sampling
			sampling.Seed = sampling.Seed*0x9e3779b97f4a7c15 + uint64(inputs[i].line)
			own.Sampling = &sampling
		}
	}
	return debias.New(s.delta).Wrap(scorer), slices.Repeat([][]int{s.model.Prompt()}, len(inputs)), opts, nil
}

func (s *featureSearch) search(ctx context.Context, inputs []input) ([]beam.Result, error) {
	scorer, prompts, opts, err := s.prepare(inputs)
	if err != nil {
		return nil, err
	}
	search := beam.SearchBatch
	if s.exact {
		search = beam.ExactBatch
	}
	results, err := search(ctx, scorer, prompts, opts)
	if errors.Is(err, beam.ErrNoHypothesis) && s.delta > 0 && len(opts.Required) > 0 {
		return nil, fmt.Errorf("%w (-delta may have removed its tokens)", err)
	}
	return results, err
}
