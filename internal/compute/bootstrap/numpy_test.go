package bootstrap

import (
	"slices"
	"testing"
)

// The draws are those of NumPy 2.5's default_rng(seed).choice(n, (3, n)).
func TestNumPyDrawsAsNumPy(t *testing.T) {
	sample := NumPy()
	for seed, want := range map[uint64][][]int{
		12345:     {{3, 1, 3, 1, 1}, {3, 3, 3, 4, 1}, {4, 1, 2, 2, 1}},
		0:         {{2, 1, 1}, {0, 0, 0}, {0, 0, 0}},
		1<<40 + 7: {{1, 5, 4, 1, 0, 1, 3}, {4, 6, 5, 0, 3, 4, 0}, {4, 0, 4, 0, 1, 6, 2}},
		1:         {{0}, {0}, {0}},
	} {
		for resample, row := range want {
			got := make([]int, len(row))
			if sample(got, seed, resample); !slices.Equal(got, row) {
				t.Errorf("seed %d, resample %d: got %v, want %v", seed, resample, got, row)
			}
		}
	}
}

// Below so large a bound, nearly a third of the draws are rejected.
func TestRejectionEqualsNumPys(t *testing.T) {
	g := newPCG64(12345)
	for i, want := range []uint32{2097645094, 682008066, 2365940964, 950275018, 2392096371, 2028764011} {
		if got := uint32(g.below(3_000_000_000)); got != want {
			t.Errorf("draw %d is %d, want %d", i, got, want)
		}
	}
}
