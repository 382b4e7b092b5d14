package extractive_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/toy"
	"github.com/plumb/plumb/shuffle"
)

func markedModel() *cueModel { return newCueModel("notably", "wb", "wc") }

func mustTrain(t *testing.T, m extractive.Learner, samples []extractive.Sample, opts extractive.TrainOptions) extractive.TrainResult {
	t.Helper()
	result, err := extractive.Train(t.Context(), m, samples, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestTrainFindsTheMarkedSentences(t *testing.T) {
	fromTable := func(s extractive.Sample) extractive.Reward {
		table := extractive.NewTable(s)
		return func(indices []int) float64 { return table.MeanF(indices...) }
	}
	for name, opts := range map[string]extractive.TrainOptions{
		"policy gradient": {},
		"KL":              {Auxiliary: extractive.KL},
		"entropy":         {Auxiliary: extractive.NegativeEntropy},
		"supervised":      {SupervisedEpochs: 4},
		"table":           {Reward: fromTable},
		"average":         {Average: 100, Momentum: 0.9},
	} {
		opts.Validation = toy.Marked(10, 2)
		curve := mustTrain(t, markedModel(), toy.Marked(10, 1), opts).Curve
		if last := curve[len(curve)-1]; len(curve) != 4 || last.Reward < 0.99 || last.LeadReward > 0.6 || last.LeadOverlap > 0.6 {
			t.Errorf("%s: curve %+v", name, curve)
		}
	}
}

func TestTrainFollowsTheCallersReward(t *testing.T) {
	avoid := func(s extractive.Sample) extractive.Reward {
		return func(indices []int) float64 { return -float64(strings.Count(s.Document.Text(indices), "notably")) }
	}
	m := markedModel()
	mustTrain(t, m, toy.Marked(10, 1), extractive.TrainOptions{Reward: avoid})
	if w := m.weights.Values; w[1] >= w[0] {
		t.Errorf("the penalised cue has weight %v, and other words %v", w[1], w[0])
	}
}

// A spy calls a function in place of learning.
type spy struct {
	*cueModel
	learn func(e *extractive.Episode) error
}

func (s spy) Learn(e *extractive.Episode) error { return s.learn(e) }

func TestTrainFollowsTheSchedule(t *testing.T) {
	samples := []extractive.Sample{{Document: extractive.FromLines("a\nb\nc\nd\ne"), Reference: "a"}}
	var seen []string
	m := spy{markedModel(), func(e *extractive.Episode) error {
		seen = append(seen, e.Document.Sentences[0].Text+map[bool]string{true: " supervised"}[e.Supervised])
		return nil
	}}
	schedule := shuffle.Schedule{{Perturbation: shuffle.Reverse, Epochs: 2}, {Epochs: 1}}
	mustTrain(t, m, samples, extractive.TrainOptions{Schedule: schedule, SupervisedEpochs: 1, MaxSentences: 4})
	if want := []string{"d supervised", "d", "a"}; !slices.Equal(seen, want) {
		t.Errorf("first sentences %q, want %q", seen, want)
	}
}

func TestTrainEndsWithTheBestWeights(t *testing.T) {
	m := markedModel()
	values := []float32{-1, 2, -3, -4} // of the cue, after each epoch
	learner := spy{m, func(*extractive.Episode) error {
		m.weights.Values[1], values = values[0], values[1:]
		return nil
	}}
	mustTrain(t, learner, toy.Marked(1, 1), extractive.TrainOptions{Validation: toy.Marked(5, 2)})
	if got := m.weights.Values[1]; got != 2 {
		t.Errorf("ended with weight %v, want 2", got)
	}
}

func TestAverageEvensOutTheWeights(t *testing.T) {
	m, step := markedModel(), 0
	learner := spy{m, func(*extractive.Episode) error {
		step++
		m.weights.Values[1] = float32(5 + math.Cos(math.Pi*float64(step)/32)) // 4 and 6 in turn, where it is read
		return nil
	}}
	mustTrain(t, learner, toy.Marked(800, 1), extractive.TrainOptions{Average: 320})
	if got := m.weights.Values[1]; math.Abs(float64(got)-5) > 0.1 {
		t.Errorf("ended with weight %v, want about 5", got)
	}
}

func TestTrainSkipsWhatItCannotUse(t *testing.T) {
	unusable := []extractive.Sample{
		{},
		{Document: extractive.FromLines("a\nb\nc"), Reference: "a"},
		{Document: extractive.FromLines("a\nb\nc\nd")},
		{Document: extractive.FromLines("да\nнет\nтак\nвот"), Reference: "да"},
	}
	samples := append(toy.Marked(2, 1), unusable...)
	if got := mustTrain(t, markedModel(), samples, extractive.TrainOptions{}); got.Skipped != 4 || got.Steps != 24 {
		t.Errorf("got %+v, want 4 skipped in 24 steps", got)
	}
	if got := mustTrain(t, markedModel(), samples, extractive.TrainOptions{Unicode: true}); got.Skipped != 3 {
		t.Errorf("with Unicode: got %+v, want 3 skipped", got)
	}
	if _, err := extractive.Train(t.Context(), markedModel(), unusable, extractive.TrainOptions{}); err == nil || !strings.Contains(err.Error(), "no sample can be used") {
		t.Errorf("with none to use: %v", err)
	}
}

func TestTrainRefuses(t *testing.T) {
	lopsided, broken := markedModel(), markedModel()
	lopsided.weights.Gradient = nil
	broken.weights.Values[0] = float32(math.NaN())
	for phrase, c := range map[string]struct {
		learner extractive.Learner
		opts    extractive.TrainOptions
	}{
		"needs a learner":       {},
		"Gradient as long":      {learner: lopsided},
		"not finite":            {learner: broken},
		"out of paper":          {learner: spy{markedModel(), func(*extractive.Episode) error { return errors.New("out of paper") }}},
		"Rate is NaN":           {markedModel(), extractive.TrainOptions{Rate: math.NaN()}},
		"Samples is 2000":       {markedModel(), extractive.TrainOptions{Samples: 2000}},
		"SupervisedEpochs is 5": {markedModel(), extractive.TrainOptions{SupervisedEpochs: 5}},
		"missing":               {markedModel(), extractive.TrainOptions{Checkpoint: filepath.Join(t.TempDir(), "missing", "run")}},
	} {
		if _, err := extractive.Train(t.Context(), c.learner, toy.Marked(3, 1), c.opts); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("error %v, want one with %q", err, phrase)
		}
	}
}

func TestTrainStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := extractive.Train(ctx, markedModel(), toy.Marked(5, 1), extractive.TrainOptions{Progress: func(p extractive.Progress) {
		if p.Step == 7 && p.Steps == 20 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || result.Steps != 7 {
		t.Errorf("got %+v and %v", result, err)
	}
}
