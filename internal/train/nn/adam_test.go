package nn

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func newBlock(size, rowSize int) *Block {
	return &Block{Values: make([]float32, size), Gradient: make([]float32, size), RowSize: rowSize}
}

// The reference is Algorithm 1 of Kingma and Ba in float64, over every weight at
// every step.
func TestAdamMatchesPaper(t *testing.T) {
	for _, c := range []struct {
		beta1   float64
		touched int // rows a step, of 8
	}{{0, 2}, {0.9, 8}} {
		const size, rowSize = 24, 3
		blocks := []*Block{newBlock(size, 0), newBlock(size, rowSize)}
		opts := AdamOptions{Rate: 1e-3, TableRate: 1e-2, Beta1: c.beta1, Clip: 5.5}
		adam := NewAdam(blocks, opts)
		var w, m, v [2 * size]float64
		rng := rand.New(rand.NewPCG(1, 1))
		for step := 1.0; step <= 300; step++ {
			copy(blocks[0].Gradient, normal(rng, size))
			for _, row := range rng.Perm(size / rowSize)[:c.touched] {
				copy(blocks[1].Gradient[row*rowSize:], normal(rng, rowSize))
				blocks[1].Touched = append(blocks[1].Touched, row, row)
			}
			var g []float64
			for _, x := range slices.Concat(blocks[0].Gradient, blocks[1].Gradient) {
				g = append(g, float64(x))
			}
			floats.Scale(min(1, opts.Clip/floats.Norm(g, 2)), g)
			for i := range w {
				m[i] = c.beta1*m[i] + (1-c.beta1)*g[i]
				v[i] = 0.999*v[i] + 0.001*g[i]*g[i]
				rate := []float64{opts.Rate, opts.TableRate}[i/size]
				w[i] -= rate * m[i] / (1 - math.Pow(c.beta1, step)) / (math.Sqrt(v[i]/(1-math.Pow(0.999, step))) + 1e-8)
			}
			if err := adam.Step(); err != nil {
				t.Fatal(err)
			}
		}
		for i, got := range slices.Concat(blocks[0].Values, blocks[1].Values) {
			if math.Abs(float64(got)-w[i]) > 1e-5 {
				t.Errorf("β₁ = %v: weight %d is %v, want %v", c.beta1, i, got, w[i])
			}
		}
	}
}

func TestAdamRefusesBadGradients(t *testing.T) {
	dense, table := newBlock(2, 0), newBlock(4, 2)
	adam := NewAdam([]*Block{dense, table}, AdamOptions{Rate: 1, TableRate: 1, Clip: 1})
	dense.Gradient[0], dense.Gradient[1] = 1, float32(math.NaN())
	if err := adam.Step(); !errors.Is(err, ErrNotFinite) {
		t.Errorf("NaN: got %v", err)
	}
	dense.Gradient[0], table.Touched = 1, []int{2}
	if err := adam.Step(); err == nil {
		t.Error("took a row outside the table")
	}
	if err := adam.Step(); err != nil || dense.Values[0] != 0 {
		t.Errorf("after refusals, a zero gradient gave %v, %v", dense.Values, err)
	}
}

func TestIdleMomentsNeverTurnDenormal(t *testing.T) {
	block := newBlock(1, 0)
	adam := NewAdam([]*Block{block}, AdamOptions{Rate: 1e-3, Beta1: 0.9, Clip: 1})
	block.Gradient[0] = 1e-6
	for step := range 60_000 {
		if err := adam.Step(); err != nil {
			t.Fatal(err)
		}
		for _, moment := range []float32{adam.moments[0].first[0], adam.moments[0].second[0]} {
			if moment != 0 && moment < 0x1p-126 {
				t.Fatalf("step %d: a moment is %g", step, moment)
			}
		}
	}
}
