package extractive

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/plumb/plumb/shuffle"
)

// A Validation is a point of the training curve.
type Validation struct {
	Step        int     `json:"step"`
	Reward      float64 `json:"reward"`       // the mean over the validation samples
	LeadReward  float64 `json:"lead_reward"`  // the same for their first sentences
	LeadOverlap float64 `json:"lead_overlap"` // the share of picks among those sentences
	Best        bool    `json:"best"`         // the highest Reward yet in this stage of the schedule
}

// validate adds a point to the curve, and keeps the weights if they are the best.
func (t *trainer) validate(ctx context.Context) (Validation, error) {
	samples, epoch := t.opts.Validation, (t.Steps-1)/len(t.samples)
	if t.average != nil {
		defer t.setWeights(t.weights())
		t.setWeights(t.average)
	}
	v := Validation{Step: t.Steps}
	rng := rand.New(rand.NewPCG(t.opts.Seed, validationStream))
	var lead []int
	var picks, leadPicks int
	for i := range samples {
		sample, _ := perturb(samples, i, t.opts.Schedule.At(epoch), rng)
		summary, err := Summarize(ctx, t.learner, sample.Document,
			Options{Sentences: t.opts.Sentences, AllowRepeats: true})
		if err != nil {
			return v, fmt.Errorf("validation sample %d: %w", i, err)
		}
		lead = lead[:0]
		for j := range min(t.opts.Sentences, len(sample.Document.Sentences)) {
			lead = append(lead, j)
			if slices.Contains(summary.Indices, j) {
				leadPicks++
			}
		}
		picks += len(summary.Indices)
		reward := t.reward(sample)
		v.Reward += reward(summary.Indices) / float64(len(samples))
		v.LeadReward += reward(lead) / float64(len(samples))
	}
	v.LeadOverlap = float64(leadPicks) / float64(max(picks, 1))

	start := stageStart(t.opts.Schedule, epoch) * len(t.samples)
	v.Best = !slices.ContainsFunc(t.Curve, func(old Validation) bool {
		return old.Step > start && old.Reward >= v.Reward
	})
	if v.Best {
		t.best = t.weights()
	}
	t.Curve = append(t.Curve, v)
	return v, nil
}

// stageStart returns the epoch since which the perturbation has been this one.
// Validations from before it were made on other documents, and do not compare.
func stageStart(s shuffle.Schedule, epoch int) int {
	for epoch > 0 && s.At(epoch-1) == s.At(epoch) {
		epoch--
	}
	return epoch
}
