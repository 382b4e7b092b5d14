package plumb

import (
	"cmp"
	"context"
	"errors"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/smoothing"
)

// fitInputs is how many texts AutoDelta looks at.
const fitInputs = 8

// Fit finds the rectifier's setting for this model, as [debias.Fit] does, from a
// few texts like those that it will be given; eight are enough. The setting can be
// kept as text and given to [FittedDelta]. The estimate says how much smoothing the model shows.
func (g *Generator) Fit(ctx context.Context, texts []string, opts ...Option) (debias.Setting, smoothing.Estimate, error) {
	p, err := g.planCall(ctx, scoring, "Fit", opts)
	if err != nil {
		return debias.Setting{}, smoothing.Estimate{}, err
	}
	var jobs []*job
	for i, text := range texts {
		j := p.newJob(ctx, i+1, text)
		if j.err != nil {
			return debias.Setting{}, smoothing.Estimate{}, failf(j.err, "text %d: %v", i+1, j.err)
		}
		jobs = append(jobs, j)
	}
	if jobs = pending(jobs); len(jobs) == 0 {
		return debias.Setting{}, smoothing.Estimate{}, errors.New("plumb: there is no text to fit the rectifier to")
	}
	var estimate smoothing.Estimate
	err = p.probe(ctx, jobs, func(s beam.Scorer, prompts [][]int, o beam.Options) (err error) {
		if p.fitted, estimate, err = debias.Fit(ctx, s, prompts, o); err == nil && estimate.Rows == 0 {
			return smoothing.ErrNoFloor
		}
		return err
	})
	return p.fitted, estimate, err
}

func (p *plan) chooseDelta() error {
	d := deltaSetting{auto: p.consensus}
	override(&d, p.delta)
	override(&p.fitted, d.fitted)
	if p.threshold, p.unfitted = d.number, d.auto; d.perVocab {
		p.threshold /= float64(p.vocab)
	}
	if !(p.threshold >= 0 && p.threshold < 1) {
		return failf(ErrOption, "%v is %g for this model, want less than 1 and at least 0", optionName("Delta"), p.threshold)
	}
	return nil
}

// fitDelta serves AutoDelta, from the first jobs of a call.
func (p *plan) fitDelta(ctx context.Context, jobs []*job) error {
	if jobs = pending(jobs); !p.unfitted || len(jobs) == 0 {
		return nil
	}
	p.unfitted = false
	return p.probe(ctx, jobs[:min(len(jobs), fitInputs)], func(s beam.Scorer, prompts [][]int, o beam.Options) (err error) {
		if p.fitted, _, err = debias.Fit(ctx, s, prompts, o); p.delta == nil && errors.Is(err, smoothing.ErrPartial) {
			return nil // a consensus does without, where a server cannot show its smoothing
		}
		return err
	})
}

// probe lets look see how the model writes for some jobs, free of the call's constraints.
func (p *plan) probe(ctx context.Context, jobs []*job, look func(s beam.Scorer, prompts [][]int, o beam.Options) error) error {
	release, err := p.reserve(ctx, jobs)
	if err != nil {
		return err
	}
	defer release()
	scorer, prompts, err := p.begin(jobs)
	if err != nil {
		return err
	}
	o := p.model.searchOptions()
	if p.languages.Multilingual {
		o.Prefix = p.head
	}
	o.MaxLen = cmp.Or(o.MaxLen, usualMaxLen)
	for _, j := range jobs {
		o.MaxLen = min(o.MaxLen, p.room(j))
	}
	o.MinLen, o.Sampling = min(o.MinLen, o.MaxLen), nil
	return look(scorer, prompts, o)
}

func (p *plan) rectify(s beam.Scorer, o beam.Options) beam.Scorer {
	if p.threshold > 0 {
		return debias.New(p.threshold).Wrap(s)
	}
	return p.fitted.Wrap(s, o)
}
