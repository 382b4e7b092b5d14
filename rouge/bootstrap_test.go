package rouge_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/plumb/plumb/rouge"
)

var nearly = cmpopts.EquateApprox(0, 1e-12)

func randomItems(s *rouge.Scorer) []rouge.Scores {
	r := rand.New(rand.NewPCG(1, 0))
	items := make([]rouge.Scores, 100)
	for i := range items {
		items[i] = s.Score(randomText(r, 10), randomText(r, 10))
	}
	return items
}

func totalOf(items []rouge.Scores) (total rouge.Total) {
	for _, item := range items {
		total.Add(item)
	}
	return total
}

func TestTotalsMergeThroughJSON(t *testing.T) {
	items := randomItems(newScorer(t, rouge.Options{Metrics: everyMetric}))
	message, err := json.Marshal(totalOf(items[:30]))
	if err != nil {
		t.Fatal(err)
	}
	var merged rouge.Total
	if err := json.Unmarshal(message, &merged); err != nil {
		t.Fatal(err)
	}
	merged.Merge(totalOf(items[30:]))
	if diff := cmp.Diff(totalOf(items), merged, nearly); diff != "" {
		t.Error(diff)
	}
	if got := (rouge.Total{}).Mean(); got != (rouge.Scores{}) {
		t.Errorf("the mean of nothing is %v", got)
	}
}

func TestIntervalSurroundsTheMean(t *testing.T) {
	for _, profile := range profiles {
		s := newScorer(t, rouge.Options{Profile: profile})
		items := randomItems(s)
		wide, _ := s.Interval(items, rouge.Bootstrap{})
		narrow, _ := s.Interval(items, rouge.Bootstrap{Confidence: 0.5})
		mean := totalOf(items).Mean()
		bounds := []rouge.Scores{wide.Low, narrow.Low, mean, narrow.High, wide.High}
		for i := range len(bounds) - 1 {
			if !(bounds[i].Rouge2.F < bounds[i+1].Rouge2.F) {
				t.Errorf("%v: bound %d is %v, and the next %v", profile, i, bounds[i].Rouge2.F, bounds[i+1].Rouge2.F)
			}
		}
		if isMean := cmp.Equal(wide.Mid, mean, nearly); isMean != (profile == rouge.Unicode) {
			t.Errorf("%v: Mid is %v, and the mean %v", profile, wide.Mid.Rouge2, mean.Rouge2)
		}
		again, _ := s.Interval(items, rouge.Bootstrap{})
		other, _ := s.Interval(items, rouge.Bootstrap{Seed: 1})
		if again != wide || other == wide {
			t.Errorf("%v: the interval is not a function of the seed", profile)
		}
	}
}

func TestCompareIsPaired(t *testing.T) {
	s := newScorer(t, rouge.Options{})
	baseline, system := randomItems(s), randomItems(s)
	for i := range system {
		system[i].Rouge1.F += 0.001 // far less than the items differ from one another
	}
	c, err := s.Compare(baseline, system, rouge.Bootstrap{Resamples: 99})
	if err != nil {
		t.Fatal(err)
	}
	got := []float64{c.Difference.Rouge1.F, c.Low.Rouge1.F, c.High.Rouge1.F, c.P.Rouge1.F, c.Difference.Rouge2.F,
		c.P.Rouge2.F}
	if diff := cmp.Diff([]float64{0.001, 0.001, 0.001, 0.01, 0, 1}, got, nearly); diff != "" {
		t.Error(diff)
	}
	_, err = s.Compare(baseline, system[1:], rouge.Bootstrap{})
	if err == nil || !strings.Contains(err.Error(), "100 and 99") {
		t.Errorf("systems of different lengths: got %v", err)
	}
	if _, err := s.Interval(nil, rouge.Bootstrap{}); err == nil {
		t.Error("an interval of no items: got no error")
	}
}
