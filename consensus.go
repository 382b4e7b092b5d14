package plumb

import (
	"cmp"
	"context"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/rouge"
)

// A Metric measures how well two outputs agree.
type Metric int

// The metrics of [MinRisk].
const (
	ChrF  Metric = iota + 1
	BLEU         // of one sentence
	ROUGE        // the mean F of ROUGE-1, 2 and Lsum
)

// usualSamples is how many samples a consensus is drawn from.
const usualSamples = 16

// pairwise prepares each text once, and returns how well one agrees with another.
func (m Metric) pairwise(texts []string) (func(candidate, reference int) float64, error) {
	switch m {
	case ChrF:
		scorer, err := bleu.NewChrF(bleu.ChrFOptions{})
		if err != nil {
			return nil, err
		}
		return scorer.Pairwise(texts), nil
	case BLEU:
		scorer, err := bleu.New(bleu.Options{})
		if err != nil {
			return nil, err
		}
		score := scorer.Pairwise(texts)
		return func(c, r int) float64 { return score(c, r).BLEU }, nil
	}
	scorer, err := rouge.New(rouge.Options{})
	if err != nil {
		return nil, err
	}
	score := scorer.Pairwise(texts)
	return func(c, r int) float64 {
		s := score(c, r)
		return (s.Rouge1.F + s.Rouge2.F + s.RougeLsum.F) / 3
	}, nil
}

// orderByRisk sorts the outputs of a search by their expected agreement with all of them.
func (c *call) orderByRisk(ctx context.Context, outputs []Result, o beam.Options) error {
	if len(outputs) < 2 {
		return nil
	}
	metric := ROUGE
	if c.codec.SeemsToTranslate() {
		metric = ChrF
	}
	var texts []string
	var hyps []beam.Hypothesis
	var order []int
	for i, out := range outputs {
		texts = append(texts, out.Text)
		hyps = append(hyps, out.Hypothesis)
		order = append(order, i)
	}
	agreement, err := cmp.Or(c.settings.risk, metric).pairwise(texts)
	if err != nil {
		return err
	}
	scale := 1.0
	if o.Sampling != nil && !o.Sampling.Distinct {
		scale = 0 // their number already reflects their probability
	}
	_, expected, err := beam.MinRisk(ctx, hyps, scale, agreement)
	if err != nil {
		return err
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(expected[b], expected[a]) })
	unordered := slices.Clone(outputs)
	for i, from := range order {
		outputs[i] = unordered[from]
	}
	return nil
}
