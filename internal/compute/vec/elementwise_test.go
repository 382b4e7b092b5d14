package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func sigmoid64(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

var unaryCases = []struct {
	name     string
	run      func(dst, x []float32)
	want     func(x float64) float64
	absolute float64
}{
	{"Exp", Exp, math.Exp, 1e-37},
	{"Sigmoid", Sigmoid, sigmoid64, 1e-37},
	{"Tanh", Tanh, math.Tanh, 0},
	{"ReLU", ReLU, func(x float64) float64 { return max(x, 0) }, 0},
	{"SiLU", SiLU, func(x float64) float64 { return x * sigmoid64(x) }, 1e-35},
	{"GELU", GELU, func(x float64) float64 { return x / 2 * (1 + math.Erf(x/math.Sqrt2)) }, 4e-7},
	{"GELUTanh", GELUTanh, func(x float64) float64 {
		return x / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x)))
	}, 2e-7},
	{"Affine", func(dst, x []float32) { Affine(dst, x, 3, -2) }, func(x float64) float64 { return 3*x - 2 }, 3e-7},
}

func checkUnary(t *testing.T, rng *rand.Rand, n int) {
	for _, c := range unaryCases {
		dst, x := randomVector(t, rng, n), randomVector(t, rng, n)
		for i := range x {
			x[i] = min(88, x[i]*[]float32{1e-4, 1, 5, 60}[rng.IntN(4)])
		}
		c.run(dst, x)
		for i, got := range dst {
			want := c.want(float64(x[i]))
			assertNear(t, c.name, got, want, c.absolute+4e-7*math.Abs(want))
		}
	}
}

var binaryCases = []struct {
	name string
	run  func(dst, a, b []float32)
	want func(old, a, b float64) float64
}{
	{"Add", Add, func(_, a, b float64) float64 { return a + b }},
	{"Sub", Sub, func(_, a, b float64) float64 { return a - b }},
	{"Mul", Mul, func(_, a, b float64) float64 { return a * b }},
	{"MulAdd", MulAdd, func(old, a, b float64) float64 { return old + a*b }},
	{"Axpy", func(dst, a, _ []float32) { Axpy(dst, 3, a) }, func(old, a, _ float64) float64 { return old + 3*a }},
	{"SigmoidGrad", SigmoidGrad, func(_, dy, y float64) float64 { return dy * y * (1 - y) }},
	{"TanhGrad", TanhGrad, func(_, dy, y float64) float64 { return dy * (1 - y*y) }},
	{"ReLUGrad", ReLUGrad, func(_, dy, y float64) float64 { return dy * max(0, math.Copysign(1, y)) }},
}

func checkBinary(t *testing.T, rng *rand.Rand, n int) {
	for _, c := range binaryCases {
		dst, a, b := randomVector(t, rng, n), randomVector(t, rng, n), randomVector(t, rng, n)
		old := slices.Clone(dst)
		c.run(dst, a, b)
		for i, got := range dst {
			assertNear(t, c.name, got, c.want(float64(old[i]), float64(a[i]), float64(b[i])), 2e-5)
		}
	}
}

func checkReductions(t *testing.T, rng *rand.Rand, n int) {
	a, b, p := randomVector(t, rng, n), randomVector(t, rng, n), randomVector(t, rng, n)
	dot, sum, peak, size, total := 0.0, 0.0, math.Inf(-1), 0.0, 0.0
	for i := range a {
		a[i] -= 5 // so that a zero from past the end would be the largest
		x := float64(a[i])
		dot, sum, total = dot+x*float64(b[i]), sum+x, total+math.Exp(x)
		peak, size = max(peak, x), max(size, math.Abs(x))
	}
	assertNear(t, "Dot", Dot(a, b), dot, 1e-5*float64(n))
	assertNear(t, "Sum", Sum(a), sum, 1e-5*float64(n))
	assertNear(t, "Max", Max(a), peak, 0)
	assertNear(t, "absMax", active.absMax(a), size, 0)
	assertNear(t, "Softmax's result", Softmax(p, a), math.Log(total), 2e-6)
	for i := range p {
		assertNear(t, "Softmax", p[i], math.Exp(float64(a[i]))/total, 1e-6)
	}
}

func checkAdam(t *testing.T, rng *rand.Rand, n int) {
	w, g, m, v := randomVector(t, rng, n), randomVector(t, rng, n), randomVector(t, rng, n), randomVector(t, rng, n)
	Exp(v, v)
	w0, m0, v0 := slices.Clone(w), slices.Clone(m), slices.Clone(v)
	Adam(w, g, m, v, AdamStep{GradScale: 0.5, Beta1: 0.9, Beta2: 0.98, Rate: 0.1, Epsilon: 0.01})
	for i := range w {
		grad := 0.5 * float64(g[i])
		mean, square := 0.9*float64(m0[i])+0.1*grad, 0.98*float64(v0[i])+0.02*grad*grad
		assertNear(t, "Adam's mean", m[i], mean, 2e-6)
		assertNear(t, "Adam's square", v[i], square, 2e-6*square)
		assertNear(t, "Adam's weight", w[i], float64(w0[i])-0.1*mean/(math.Sqrt(square)+0.01), 2e-6)
	}
}

func checkElementwise(t *testing.T, rng *rand.Rand, n int) {
	checkUnary(t, rng, n)
	checkBinary(t, rng, n)
	checkReductions(t, rng, n)
	checkAdam(t, rng, n)
}

func TestElementwiseAgainstFloat64(t *testing.T) {
	eachPath(t, func(t *testing.T, rng *rand.Rand) {
		for n := range 100 {
			checkElementwise(t, rng, n)
		}
	})
}

func FuzzElementwise(f *testing.F) {
	f.Add(uint64(1), uint8(203))
	f.Fuzz(func(t *testing.T, seed uint64, n uint8) { checkElementwise(t, rand.New(rand.NewPCG(seed, 0)), int(n)) })
}

func TestExtremeValues(t *testing.T) {
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	eachPath(t, func(t *testing.T, _ *rand.Rand) {
		for _, c := range []struct {
			run  func(dst, x []float32)
			want []float32
		}{{Exp, []float32{0, 0, inf, inf}}, {Sigmoid, []float32{0, 0, 1, 1}}, {Tanh, []float32{-1, -1, 1, 1}}} {
			x := []float32{-inf, -1000, 1000, inf}
			if c.run(x, x); !slices.Equal(x, c.want) {
				t.Errorf("got %v, want %v", x, c.want)
			}
		}
		for _, c := range unaryCases {
			x := []float32{nan}
			if c.run(x, x); !math.IsNaN(float64(x[0])) {
				t.Errorf("%s turns NaN into %g", c.name, x[0])
			}
		}
	})
}

func TestAdamLeavesNoSubnormalMoments(t *testing.T) {
	eachPath(t, func(t *testing.T, _ *rand.Rand) {
		m, v := []float32{-1e-31}, []float32{1e-31}
		Adam([]float32{1}, []float32{0}, m, v, AdamStep{1, 0.9, 0.9, 1, 1e-8})
		if m[0] != 0 || v[0] != 0 {
			t.Errorf("moments are %g and %g, want 0", m[0], v[0])
		}
	})
}
