package bleu_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/bleu"
)

// A metric is what Scorer and ChrF have in common.
type metric[S any] interface {
	Stats(candidate string, references ...string) S
	Interval(items []S, b bleu.Bootstrap) (bleu.Interval, error)
	Compare(baseline, system []S, b bleu.Bootstrap) (bleu.Comparison, error)
}

func TestBootstrap(t *testing.T) {
	s, chrF := newScorer(t, bleu.Options{}), newChrF(t, bleu.ChrFOptions{WordOrder: 2})
	t.Run("BLEU", func(t *testing.T) {
		checkBootstrap(t, s, func(items []bleu.Stats) float64 {
			var total bleu.Stats
			for _, item := range items {
				total.Add(item)
			}
			return s.Corpus(total).BLEU
		})
	})
	t.Run("chrF", func(t *testing.T) {
		checkBootstrap(t, chrF, func(items []bleu.ChrFStats) float64 {
			var total bleu.ChrFStats
			for _, item := range items {
				total.Add(item)
			}
			return chrF.Corpus(total)
		})
	})
}

func checkBootstrap[S any](t *testing.T, m metric[S], corpus func([]S) float64) {
	candidates, references := randomLines(1, 100), randomLines(2, 100)
	var baseline, system []S
	for i, candidate := range candidates {
		baseline = append(baseline, m.Stats(candidate, references[i]))
		if i%4 == 0 {
			candidate = references[i]
		}
		system = append(system, m.Stats(candidate, references[i]))
	}

	interval, _ := m.Interval(baseline, bleu.Bootstrap{})
	if interval.Mid != corpus(baseline) || !(interval.Low < interval.Mid && interval.Mid < interval.High) {
		t.Errorf("the interval of %v is %+v", corpus(baseline), interval)
	}
	again, _ := m.Interval(baseline, bleu.Bootstrap{})
	other, _ := m.Interval(baseline, bleu.Bootstrap{Seed: 1})
	if again != interval || other == interval {
		t.Errorf("seeds 0, 0 and 1 give %v, %v and %v", interval, again, other)
	}

	// Two items have three resamples, and each extreme comes up a quarter of the time.
	extremes := []float64{corpus([]S{system[1], system[1]}), corpus(system[:2]), corpus([]S{system[0], system[0]})}
	two, _ := m.Interval(system[:2], bleu.Bootstrap{})
	if !slices.Equal([]float64{two.Low, two.Mid, two.High}, extremes) {
		t.Errorf("the interval of two items is %+v, want %v", two, extremes)
	}

	better, _ := m.Compare(baseline, system, bleu.Bootstrap{Resamples: 99})
	if better.Difference != corpus(system)-corpus(baseline) || !(better.Low > 0) || better.P != 0.01 {
		t.Errorf("a better system gives %+v", better)
	}
	if same, _ := m.Compare(baseline, baseline, bleu.Bootstrap{}); same != (bleu.Comparison{P: 1}) {
		t.Errorf("a system against itself gives %+v", same)
	}
	_, err := m.Compare(baseline, system[1:], bleu.Bootstrap{})
	if err == nil || !strings.Contains(err.Error(), "100 and 99") {
		t.Errorf("systems of different lengths: got %v", err)
	}
}
