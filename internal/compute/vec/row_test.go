package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func checkRowKernels(t *testing.T, rng *rand.Rand, n int) {
	x, weights, peaks := randomVector(t, rng, n), randomVector(t, rng, n), randomVector(t, rng, Blocks(n))
	for i := range x {
		// Negative, so that a zero from past the end would be the largest, and with ties.
		x[i] = []float32{-1 - x[i]*x[i], -2 - 30*x[i]*x[i], -3, float32(math.Inf(-1))}[rng.IntN(4)]
	}
	BlockMax(peaks, x)
	for i, block := range slices.Collect(slices.Chunk(x, Block)) {
		assertNear(t, "BlockMax", peaks[i], float64(slices.Max(block)), 0)
	}

	got, total, excess, below := ExpTotal(weights, x, 1), 0.0, 0.0, math.Inf(-1)
	for i, v := range x {
		want := math.Exp(float64(v + 1))
		assertNear(t, "a term of ExpTotal", weights[i], want, 1e-37+2e-6*want)
		total, excess = total+want, excess+max(0, float64(v)+4)
		if v < -3 {
			below = max(below, float64(v))
		}
		if got, want := Find(x, v), slices.Index(x, v); got != want {
			t.Fatalf("Find gave %d of %d, want %d", got, n, want)
		}
	}
	assertNear(t, "ExpTotal", float32(got), total, 1e-37+2e-6*total)
	assertNear(t, "SumExp", float32(SumExp(weights, x, 1)), total, 1e-37+2e-6*total)
	assertNear(t, "Excess", float32(Excess(x, -4)), excess, 1e-6*excess)
	assertNear(t, "MaxBelow", MaxBelow(x, -3), below, 0)
	assertNear(t, "MaxBelow", MaxBelow(x, 1), float64(Max(x)), 0)
	if got := Find(x, 0); got != -1 {
		t.Fatalf("Find gave %d of %d for a value that is not there", got, n)
	}
	logs := randomVector(t, rng, n)
	Affine(weights, weights, 1.5, 0)
	LogProbs(logs, weights, 1e-30)
	for i, p := range weights {
		want := min(0, math.Log(float64(p)))
		if p <= 1e-30 {
			want = math.Inf(-1)
		}
		assertNear(t, "LogProbs", logs[i], want, -3e-7*max(want, -100))
	}
	if n > 0 {
		x[rng.IntN(n)] = float32(math.NaN())
		if a, b := ExpTotal(weights, x, 0), SumExp(weights, x, 0); !math.IsNaN(a) || !math.IsNaN(b) {
			t.Fatalf("of %d values with a NaN, ExpTotal is %g and SumExp %g", n, a, b)
		}
	}
}

func TestRowKernels(t *testing.T) {
	eachPath(t, func(t *testing.T, rng *rand.Rand) {
		for n := range 3*Block + 10 {
			checkRowKernels(t, rng, n)
		}
	})
}

// The row of a smoothed model: one likely token, and a floor that a float32 sum would round at every term.
func TestExpTotalKeepsSmallTerms(t *testing.T) {
	eachPath(t, func(t *testing.T, _ *rand.Rand) {
		x := slices.Repeat([]float32{-12.5}, 32000)
		x[0] = 0
		want := 1 + 31999*math.Exp(-12.5)
		if got := ExpTotal(x, x, 0); math.Abs(got-want) > 6e-7 {
			t.Errorf("got %.9f, want %.9f", got, want)
		}
	})
}
