package plumb

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

// A plan is one call's settings, checked against the model and turned into tokens.
type plan struct {
	*Generator
	settings

	frame  tokenizer.Frame
	own    beam.Options // the model's
	search beam.Options // for every text, but for what depends on the text
	head   []int        // the tokens that an output has before its text

	threshold float64
	fitted    debias.Setting
	unfitted  bool // AutoDelta has yet to see a text

	// byGap holds search with its Start and Choices, which depend on whether a
	// space must come between the input and the output.
	byGap map[bool]beam.Options
	// holdLength is whether a search with required terms takes its MinLen from the greedy output.
	holdLength bool
}

// usualMaxLen is package beam's default.
const usualMaxLen = 256

func (g *Generator) newPlan(ctx context.Context, s settings) (*plan, error) {
	p := &plan{Generator: g, settings: s, byGap: map[bool]beam.Options{}}
	if err := p.chooseLanguages(); err != nil {
		return nil, err
	}
	if p.chat && !p.chats {
		return nil, failf(ErrOption, "%v: leave out %v and %v", errNoChat, optionName("Chat"), optionName("System"))
	}
	if err := cmp.Or(p.chooseDelta(), p.checkEnsemble(ctx), p.chooseSearch()); err != nil {
		return nil, err
	}
	if err := p.constrain(ctx); err != nil {
		return nil, err
	}
	p.finishSearch()
	if err := p.checkSearch(p.search); err != nil {
		return nil, err
	}
	_, err := p.searchAfter(ctx, "a")
	return p, err
}

// chooseSearch lays the options over the model's own settings.
func (p *plan) chooseSearch() error {
	o := p.model.searchOptions()
	// A user's Model may hand out storage of its own.
	o.Banned, o.RequiredAny, o.Bias = slices.Clip(o.Banned), slices.Clip(o.RequiredAny), maps.Clone(o.Bias)
	o.Width, o.MaxLen = cmp.Or(o.Width, 4), cmp.Or(o.MaxLen, usualMaxLen)
	p.own = o
	if p.languages.Multilingual && len(p.frame.TargetBefore) > 0 && (p.to != "" || len(o.Prefix) == 0) {
		o.Prefix = p.frame.TargetBefore
	}
	if p.head = o.Prefix; len(p.head) == 0 && !p.continues {
		p.head = p.frame.TargetBefore
	}

	o.Sampling = p.chooseSampling(o.Sampling)
	if p.sampling != nil && (p.exact || len(p.required) > 0) {
		return failf(ErrOption, "%v does not go with %v or %v", optionName("Sample"), optionName("Exact"), optionName("Require"))
	}
	if len(p.required) > 0 {
		o.Width = max(o.Width, 4)
	}
	if p.consensus || p.constrained() {
		o.MinLen = 0
	}
	if p.constrained() {
		if o.NoRepeat = 0; len(o.EOS) > 0 {
			o.Done = nil
		}
	}
	if p.nBest != nil {
		o.NBest, o.Width = *p.nBest, max(o.Width, *p.nBest)
	}
	override(&o.Width, p.width)
	override(&o.MaxLen, p.maxLen)
	o.MinLen = min(o.MinLen, o.MaxLen)
	override(&o.MinLen, p.minLen)
	override(&o.NoRepeat, p.noRepeat)
	override(&o.LengthPenalty, p.lengthPenalty)
	if p.nBest == nil && p.weighsRisk() {
		if o.NBest = o.Width; o.Sampling != nil {
			o.NBest = usualSamples
		}
	}
	p.search = o
	switch {
	case o.MinLen > o.MaxLen:
		return failf(ErrOption, "%v %d is above the checkpoint's limit of %d tokens: give %v too", optionName("MinLen"), o.MinLen, o.MaxLen, optionName("MaxLen"))
	case p.weighsRisk() && o.NBest < 2:
		return failf(ErrOption, "%v has one output to choose from: give a %v or an %v of 2 or more", optionName("MinRisk"), optionName("Width"), optionName("NBest"))
	case p.consensus && (p.exact || len(p.required) > 0):
		return failf(ErrOption, "%v draws samples, so it does not go with %v or %v", optionName("Consensus"), optionName("Exact"), optionName("Require"))
	}
	return nil
}

// chooseSampling returns the call's own copy of the settings for sampling, or nil for a search.
func (p *plan) chooseSampling(models *beam.Sampling) *beam.Sampling {
	asked := p.sampling != nil || p.consensus
	searches := p.width != nil || p.exact || len(p.required) > 0 || p.constrained()
	if !asked && (models == nil || searches) {
		return nil
	}
	var s, own beam.Sampling
	override(&s, p.sampling)
	override(&own, models)
	s.Temperature, s.TopK = cmp.Or(s.Temperature, own.Temperature), cmp.Or(s.TopK, own.TopK)
	s.TopP, s.MinP = cmp.Or(s.TopP, own.TopP), cmp.Or(s.MinP, own.MinP)
	return &s
}

// finishSearch lets the caller have the last word, and then settles what the caller left alone.
func (p *plan) finishSearch() {
	o, before := &p.search, p.search
	o.Prune = true
	for _, change := range p.tune {
		change(o)
	}
	if o.Groups > 1 && p.sampling == nil && !p.consensus {
		o.Sampling = nil
	}
	ranksOwnWay := p.lengthPenalty != nil || o.LengthPenalty != before.LengthPenalty || o.GNMTPenalty != 0
	stopsOwnWay := o.Stop != before.Stop || o.Patience != before.Patience
	if len(p.required) > 0 && !ranksOwnWay {
		o.LengthPenalty, p.holdLength = 0, p.minLen == nil && !p.continues && !p.constrained()
		if !stopsOwnWay {
			o.Stop, o.Patience = beam.StopSafe, 0
		}
	}
	if o.GNMTPenalty != 0 && p.lengthPenalty == nil && o.LengthPenalty == before.LengthPenalty {
		o.LengthPenalty = 0
	}
}

func (p *plan) checkSearch(o beam.Options) error {
	if p.exact && (o.Sampling != nil || o.Groups > 1) {
		return failf(ErrOption, "%v can prove nothing of samples or groups", optionName("Exact"))
	}
	if err := o.Validate(); err != nil {
		if named, ok := errors.AsType[*beam.OptionError](err); ok {
			err = named
		}
		return failf(ErrOption, "%v", err)
	}
	if need := p.needOf(1, o); need > p.budget {
		return p.overBudget(ErrOption, need, o)
	}
	return nil
}

// forScoring leaves out the defaults that only a search has.
func (s settings) forScoring() settings {
	return settings{
		prefix: s.prefix, from: s.from, to: s.to, chat: s.chat, system: s.system, history: s.history,
		truncate: s.truncate, readSpecial: s.readSpecial, batch: s.batch, width: new(1),
		lengthPenalty: s.lengthPenalty, ensemble: s.ensemble, delta: s.delta,
		tune: append(slices.Clip(s.tune), func(o *beam.Options) {
			*o = beam.Options{
				Width: 1, MaxLen: o.MaxLen, EOS: o.EOS, Raw: o.Raw,
				LengthPenalty: o.LengthPenalty, GNMTPenalty: o.GNMTPenalty, WordReward: o.WordReward,
			}
		}),
	}
}
