package extractive

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/plumb/plumb/internal/train/nn/nntest"
)

// additive rewards a summary with the sum of its sentences' values.
func additive(values ...float64) Reward {
	return func(indices []int) (total float64) {
		for _, i := range indices {
			total += values[i]
		}
		return total
	}
}

func TestRewardDistribution(t *testing.T) {
	if got, want := appendDistribution(nil, additive(1, -2, 3, 9), 3), []float32{0.25, 0, 0.75}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := appendDistribution(nil, additive(0, 0), 2); !slices.Equal(got, []float32{0, 0}) {
		t.Errorf("without any reward: %v", got)
	}
}

func TestLossValues(t *testing.T) {
	affinities, model := []float32{0.25, 0.75, 0.5, 0.5}, []float64{0.125, 0.375, 0.25, 0.25}
	gradient := make([]float32, 4)
	got, want := KL(gradient, affinities, []float32{0.5, 0.25, 0.25, 0}), stat.KullbackLeibler([]float64{0.5, 0.25, 0.25, 0}, model)
	if math.Abs(got-want) > 1e-12 {
		t.Errorf("KL is %v, want %v", got, want)
	}
	if got, want := NegativeEntropy(gradient, affinities, nil), -stat.Entropy(model); math.Abs(got-want) > 1e-12 {
		t.Errorf("NegativeEntropy is %v, want %v", got, want)
	}
	if got := KL(gradient, affinities, make([]float32, 4)); got != 0 || !slices.Equal(gradient, make([]float32, 4)) {
		t.Errorf("KL without a target is %v, with gradient %v", got, gradient)
	}
}

func TestLossGradients(t *testing.T) {
	for name, loss := range map[string]Loss{"KL": KL, "NegativeEntropy": NegativeEntropy, "crossEntropy": crossEntropy} {
		affinities, target := []float32{0.2, 0.7, 0.4, 0.9, 0.1}, []float32{0.5, 0, 0.25, 0.125, 0.125}
		gradient, spare := make([]float32, 5), make([]float32, 5)
		loss(gradient, affinities, target)
		nntest.CheckGradient(t, name, affinities, gradient, 1e-3, 1e-3, func() float64 { return loss(spare, affinities, target) })
	}
}

// expectedReward enumerates every ordered draw of count more sentences.
func expectedReward(affinities []float32, reward Reward, epsilon float64, drawn []int, count int) (mean float64) {
	if count == 0 {
		return reward(slices.Sorted(slices.Values(drawn)))
	}
	total := sum64(affinities) - sum64(subset(affinities, drawn))
	for i, a := range affinities {
		if !slices.Contains(drawn, i) {
			chance := epsilon/float64(len(affinities)-len(drawn)) + (1-epsilon)*float64(a)/total
			mean += chance * expectedReward(affinities, reward, epsilon, append(drawn, i), count-1)
		}
	}
	return mean
}

// The sampler and the gradient must agree for the estimate to be unbiased.
func TestGradientIsThatOfTheExpectedLoss(t *testing.T) {
	values := additive(0.1, 0.5, 0.3, 0, 0.4)
	reward := func(indices []int) float64 { return math.Sqrt(values(indices)) }
	for _, opts := range []TrainOptions{{Exploration: -1}, {Exploration: 0.4, Auxiliary: KL, AuxiliaryWeight: 0.05}} {
		opts, err := opts.withDefaults()
		if err != nil {
			t.Fatal(err)
		}
		affinities := []float32{0.8, 0.3, 0.5, 0.6, 0.2}
		e := Episode{Reward: reward, Samples: 200_000, Rand: rand.New(rand.NewPCG(1, 2)), opts: &opts}
		nntest.CheckGradient(t, "affinities", affinities, e.Gradient(affinities), 1e-2, 0.02, func() float64 {
			loss := -expectedReward(affinities, reward, opts.Exploration, nil, 3)
			if opts.Auxiliary != nil {
				loss += opts.AuxiliaryWeight * KL(make([]float32, 5), affinities, appendDistribution(nil, reward, 5))
			}
			return loss
		})
	}
}

func TestGradientIsFiniteWhenSaturated(t *testing.T) {
	for _, supervised := range []bool{false, true} {
		opts, _ := TrainOptions{Auxiliary: KL}.withDefaults()
		e := Episode{Reward: additive(0, 1, 2, 3, 4), Supervised: supervised, Samples: 20, Rand: rand.New(rand.NewPCG(1, 2)), opts: &opts}
		if total := sum64(e.Gradient([]float32{1, 0, 0, 0, 0})); math.IsNaN(total) || math.IsInf(total, 0) {
			t.Errorf("supervised %v: gradient %v", supervised, e.gradient)
		}
	}
}

func TestLabels(t *testing.T) {
	e := Episode{Reward: additive(1, -1, 0, 3, 2)}
	if got, want := e.Labels(4), []int{0, 3}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
