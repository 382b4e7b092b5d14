package ranker

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plumb/plumb/internal/compute/vec"
)

// The loss is linear in each parameter, so a finite difference is its derivative.
func TestTableGradient(t *testing.T) {
	const size = 2
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(n int) (values []float32) {
		for range n {
			values = append(values, float32(rng.NormFloat64()))
		}
		return values
	}
	table, slopes := newTable(random(4*size), size, vec.Dense(4, 3, random(12))), random(5*size)
	copy(table.projection.Values, random(3*size))
	uses := []use{{1, 1}, {0, 2}, {1, 1}, {0, 0}, {3, 3}}
	loss := func() (total float64) {
		words := make([]int32, len(uses))
		local := table.gather(words, func(token int) use { return uses[token] })
		for token, word := range words {
			total += float64(vec.Dot(row(local.Values, size, word), row(slopes, size, int32(token))))
			vec.Axpy(row(local.Gradient, size, word), 1, row(slopes, size, int32(token)))
		}
		return total
	}
	before := loss()
	table.scatter()
	last := slices.Clone(row(table.local.Values, size, 3))
	for _, b := range [][2][]float32{{table.own.Values, table.own.Gradient}, {table.projection.Values, table.projection.Gradient}} {
		for i, old := range b[0] {
			b[0][i]++
			if want := loss() - before; math.Abs(want-float64(b[1][i])) > 1e-4 {
				t.Errorf("the gradient of value %d of %d is %g, want %g", i, len(b[0]), b[1][i], want)
			}
			b[0][i] = old
		}
	}
	if table.fold(); !slices.Equal(row(table.own.Values, size, 3), last) {
		t.Errorf("the folded vector is %v, and training saw %v", row(table.own.Values, size, 3), last)
	}
}
