package lead

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/shuffle"
)

// A measurement is what the report needs of one policy.
type measurement struct {
	Curve []extractive.Validation `json:"curve,omitempty"`

	// Perturbed is the mean reward on validation, under each of shuffle.All.
	Perturbed []float64  `json:"perturbed,omitempty"`
	Test      testScores `json:"test"`
}

// testScores hold the F of each test document.
type testScores struct {
	Rouge1      []float64 `json:"rouge1"`
	Rouge2      []float64 `json:"rouge2"`
	RougeLsum   []float64 `json:"rougeLsum"`
	LeadOverlap float64   `json:"lead_overlap"`
}

// baselines are the results that need no training.
type baselines struct {
	Lead   measurement `json:"lead"`
	Oracle measurement `json:"oracle"`
	Strata [3][]int    `json:"strata"` // the early, median and late test documents
}

const stratumSize = 100

func (s *study) measureRun(ctx context.Context, r run) (measurement, error) {
	reported := 0
	reached := func(step int) {
		s.Progress(step - reported)
		reported = step
	}
	key := fmt.Sprintf("%+v %s", s.Settings, s.dataKey) + s.extras()
	m, err := cached(s.path(r.name(), ".scores"), key, func() (m measurement, err error) {
		if err := ctx.Err(); err != nil {
			return m, err
		}
		policy, curve, err := s.trainRun(ctx, r, reached)
		if err != nil {
			return m, err
		}
		s.Logf("%s: scoring", r.name())
		m.Curve = curve
		if r.seed == 1 && slices.Contains(perturbed, r.system) {
			m.Perturbed, err = s.scorePerturbed(ctx, policy)
			if err != nil {
				return m, err
			}
		}
		if slices.Contains(tested, r.system) {
			m.Test, err = s.scoreTest(ctx, policy)
		}
		return m, err
	})
	if err == nil {
		reached(s.Epochs * len(s.samplesOf(r)))
	}
	return m, err
}

func (s *study) measureBaselines(ctx context.Context) (b baselines, err error) {
	s.Logf("scoring Lead-3 and the oracle")
	b.Lead.Perturbed, err = s.scorePerturbed(ctx, extractive.Lead{})
	if err != nil {
		return b, err
	}
	b.Lead.Test, err = s.scoreTest(ctx, extractive.Lead{})
	if err != nil {
		return b, err
	}
	b.Oracle.Test, err = s.scoreTest(ctx, extractive.Oracle{})
	if err != nil {
		return b, err
	}
	strata := extractive.Stratify(s.data.Test, stratumSize)
	b.Strata = [3][]int{strata.Early, strata.Median, strata.Late}
	return b, nil
}

// evaluate takes the three best sentences even if two are alike, as the paper does.
func (s *study) evaluate(ctx context.Context, p extractive.Policy, samples []extractive.Sample,
	perturbation shuffle.Perturbation,
) (*extractive.Evaluation, error) {
	return extractive.Evaluate(ctx, p, samples, extractive.EvalOptions{
		Summary:      extractive.Options{AllowRepeats: true},
		Perturbation: perturbation,
		Workers:      max(1, runtime.GOMAXPROCS(0)/s.Jobs),
	})
}

func (s *study) scorePerturbed(ctx context.Context, p extractive.Policy) (means []float64, err error) {
	for _, perturbation := range shuffle.All() {
		e, err := s.evaluate(ctx, p, s.data.Validation, perturbation)
		if err != nil {
			return nil, err
		}
		means = append(means, stat.Mean(e.Rewards(), nil))
	}
	return means, nil
}

func (s *study) scoreTest(ctx context.Context, p extractive.Policy) (testScores, error) {
	e, err := s.evaluate(ctx, p, s.data.Test, shuffle.Original)
	if err != nil {
		return testScores{}, err
	}
	t := testScores{LeadOverlap: e.LeadOverlap()}
	for _, scores := range e.Scores {
		t.Rouge1 = append(t.Rouge1, scores.Rouge1.F)
		t.Rouge2 = append(t.Rouge2, scores.Rouge2.F)
		t.RougeLsum = append(t.RougeLsum, scores.RougeLsum.F)
	}
	return t, nil
}
