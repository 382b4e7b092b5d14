package vec

import (
	"math"
	"math/rand/v2"
	"testing"
)

// eachPath runs a test on every table of kernels that the processor supports.
func eachPath(t *testing.T, test func(t *testing.T, rng *rand.Rand)) {
	t.Helper()
	defer func(saved kernels) { active = saved }(active)
	for _, k := range tables {
		active = k
		t.Run(k.name, func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

// randomMatrix returns normal values at an odd offset, with NaN before, after
// and between the rows. A kernel that reads past a row spoils its result, and
// one that writes there fails the test when it ends.
func randomMatrix(t *testing.T, rng *rand.Rand, rows, cols int) Matrix {
	const guard = 0x7fc0beef
	before, stride := 16+rng.IntN(8), cols+rng.IntN(3)
	buffer := make([]float32, before+rows*stride+32)
	inside := func(i int) bool { return i >= 0 && i < rows*stride && i%stride < cols }
	for i := range buffer {
		buffer[i] = math.Float32frombits(guard)
		if inside(i - before) {
			buffer[i] = float32(rng.NormFloat64())
		}
	}
	t.Cleanup(func() {
		for i, v := range buffer {
			if !inside(i-before) && math.Float32bits(v) != guard {
				t.Fatalf("wrote at %d, outside a %dx%d matrix of stride %d", i-before, rows, cols, stride)
			}
		}
	})
	return Matrix{rows, cols, stride, buffer[before:]}
}

func randomVector(t *testing.T, rng *rand.Rand, n int) []float32 {
	return randomMatrix(t, rng, 1, n).Row(0)
}

func assertNear(t *testing.T, what string, got float32, want, tolerance float64) {
	t.Helper()
	if float64(got) != want && !(math.Abs(float64(got)-want) <= tolerance) {
		t.Fatalf("%s: got %g, want %g", what, got, want)
	}
}
