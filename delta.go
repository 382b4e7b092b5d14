package plumb

import (
	"context"
	"errors"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/smoothing"
)

// A deltaSetting is one of the ways to give the rectifier's strength.
type deltaSetting struct {
	number   float64
	perVocab bool
	auto     bool
	fitted   debias.Setting
}

func deltaOption(d deltaSetting) Option {
	return Option{"Delta", anywhere, func(s *settings) { s.delta = &d }}
}

// AutoDelta undoes label smoothing. It fits the rectifier to the model in each call, by
// decoding the call's first eight texts greedily, and leaves an unsmoothed model
// alone. A service saves that work with [Generator.Fit] and [FittedDelta].
func AutoDelta() Option { return deltaOption(deltaSetting{auto: true}) }

// FittedDelta rectifies as an earlier [Generator.Fit] or [AutoDelta] found.
func FittedDelta(setting debias.Setting) Option { return deltaOption(deltaSetting{fitted: setting}) }

// Delta rectifies with [debias.New] of this threshold. 0 turns the rectifier off.
func Delta(threshold float64) Option { return deltaOption(deltaSetting{number: threshold}) }

// DeltaPerVocab is [Delta] of multiple/V, for a vocabulary of V tokens.
func DeltaPerVocab(multiple float64) Option {
	return deltaOption(deltaSetting{number: multiple, perVocab: true})
}

// chosenDelta returns the delta that was given, or else the one that the other options imply.
func (s *settings) chosenDelta() deltaSetting {
	d := deltaSetting{auto: s.consensus}
	override(&d, s.delta)
	return d
}

// A rectifier is a threshold for Eq. 4, or else a fitted setting. The zero value changes nothing.
type rectifier struct {
	threshold float64
	fitted    debias.Setting
}

func (d deltaSetting) rectifier(vocab int) (rectifier, error) {
	r := rectifier{threshold: d.number, fitted: d.fitted}
	if d.perVocab {
		r.threshold /= float64(vocab)
	}
	if r.threshold >= 0 && r.threshold < 1 {
		return r, nil
	}
	return r, failf(ErrOption, "%v is %g for this model, want less than 1 and at least 0",
		optionName("Delta"), r.threshold)
}

func (r rectifier) wrap(s beam.Scorer, o beam.Options) beam.Scorer {
	if r.threshold > 0 {
		return debias.New(r.threshold).Wrap(s)
	}
	return r.fitted.Wrap(s, o)
}

// Fit finds the rectifier's setting for this model, as [debias.Fit] does, from a
// few texts like those that it will be given; eight are enough. The setting can be
// kept as text and given to [FittedDelta]. The estimate says how much smoothing the model shows.
func (g *Generator) Fit(
	ctx context.Context, texts []string, opts ...Option,
) (debias.Setting, smoothing.Estimate, error) {
	c, err := g.startCall(ctx, scoring, "Fit", opts)
	if err != nil {
		return debias.Setting{}, smoothing.Estimate{}, err
	}
	var jobs []*job
	for i, text := range texts {
		j := c.newJob(ctx, 0, text)
		if j.err != nil {
			return debias.Setting{}, smoothing.Estimate{}, failf(j.err, "text %d: %v", i+1, j.err)
		}
		jobs = append(jobs, j)
	}
	jobs = pending(jobs)
	if len(jobs) == 0 {
		return debias.Setting{}, smoothing.Estimate{}, errors.New("plumb: there is no text to fit the rectifier to")
	}
	setting, estimate, err := c.fit(ctx, jobs)
	if err == nil && estimate.Rows == 0 {
		err = smoothing.ErrNoFloor
	}
	return setting, estimate, err
}

// fitInputs is how many texts AutoDelta looks at.
const fitInputs = 8

// fitDelta serves AutoDelta, from the first jobs of a call.
func (c *call) fitDelta(ctx context.Context, jobs []*job) error {
	jobs = pending(jobs)
	if !c.unfitted || len(jobs) == 0 {
		return nil
	}
	c.unfitted = false
	setting, _, err := c.fit(ctx, jobs[:min(len(jobs), fitInputs)])
	if c.settings.delta == nil && errors.Is(err, smoothing.ErrPartial) {
		return nil // a consensus does without, where a server cannot show its smoothing
	}
	c.runner.rectifier.fitted = setting
	return err
}

// fit looks at how the model writes for the inputs of some jobs, free of the call's constraints.
func (c *call) fit(ctx context.Context, jobs []*job) (setting debias.Setting, estimate smoothing.Estimate, err error) {
	o := withDefaults(c.model.SearchOptions(nil))
	if c.model.Traits().Languages.Multilingual {
		o.Prefix = c.codec.Head()
	}
	o.Width = 1
	o.Sampling = nil
	for _, j := range jobs {
		o.MaxLen = min(o.MaxLen, c.room(j))
	}
	o.MinLen = min(o.MinLen, o.MaxLen)

	var greedy []*job
	for _, j := range jobs {
		greedy = append(greedy, &job{input: j.input, search: o})
	}
	// The memory that is reserved for the longest serves all the others in their turn.
	err = c.runner.inSession(ctx, longestFirst(greedy), func(s *session) (err error) {
		o.MaxRows = s.rows
		setting, estimate, err = debias.Fit(ctx, s.scorer, s.prompts, o)
		return err
	})
	return setting, estimate, err
}
