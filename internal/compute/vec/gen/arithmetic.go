package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Predicates of VCMPPS.
const (
	notLess = U8(0x15) // true for NaN
	greater = U8(0x1e)
)

func abs(x VecVirtual) VecVirtual { return op3(VANDPS, x, bits(math.MaxInt32)) }

func compare(predicate U8, a, b Op) VecVirtual {
	mask := YMM()
	VCMPPS(predicate, b, a, mask)
	return mask
}

// binary emits dst[i] = f(a[i], b[i]).
func binary(name string, f func(a, b VecVirtual) VecVirtual) {
	function(name, "func(dst, a, b []float32)")
	dst, a, b := base("dst"), base("a"), base("b")
	each(length("dst"), 2, func(c cursor) { c.store(dst, f(c.load(a), c.load(b))) })
	finish()
}

// accumulate emits dst[i] += factor * x[i].
func accumulate(x Register, factor func(cursor) VecVirtual) {
	dst := base("dst")
	each(length("dst"), 2, func(c cursor) {
		sum := c.load(dst)
		VFMADD231PS(factor(c), c.load(x), sum)
		c.store(dst, sum)
	})
	finish()
}

func arithmetic() {
	binary("add", func(a, b VecVirtual) VecVirtual { return op3(VADDPS, a, b) })
	binary("sub", func(a, b VecVirtual) VecVirtual { return op3(VSUBPS, a, b) })
	binary("mul", func(a, b VecVirtual) VecVirtual { return op3(VMULPS, a, b) })

	function("mulAdd", "func(dst, a, b []float32)")
	a := base("a")
	accumulate(base("b"), func(c cursor) VecVirtual { return c.load(a) })

	function("axpy", "func(dst []float32, alpha float32, x []float32)")
	alpha := broadcast("alpha")
	accumulate(base("x"), func(cursor) VecVirtual { return alpha })

	function("affine", "func(dst, x []float32, scale, shift float32)")
	dst, x, scale, shift := base("dst"), base("x"), broadcast("scale"), broadcast("shift")
	each(length("dst"), 2, func(c cursor) {
		v := c.load(x)
		VFMADD213PS(shift, scale, v)
		c.store(dst, v)
	})
	finish()
}

// reduce folds term over n elements, in four independent chains.
func reduce(n Register, combine func(...Op), identity float64, term func(cursor) VecVirtual) {
	totals := make([]VecVirtual, 4)
	for i := range totals {
		totals[i] = copyOf(constant(identity))
	}
	each(n, len(totals), func(c cursor) { combine(c.pad(term(c), identity), totals[c.copy], totals[c.copy]) })
	returnFloat(fold(combine, totals...))
}

func reductions() {
	function("dot", "func(a, b []float32) float32")
	a, b := base("a"), base("b")
	reduce(length("a"), VADDPS, 0, func(c cursor) VecVirtual { return op3(VMULPS, c.load(a), c.load(b)) })

	function("sum", "func(x []float32) float32")
	x := base("x")
	reduce(length("x"), VADDPS, 0, func(c cursor) VecVirtual { return c.load(x) })

	function("max", "func(x []float32) float32")
	x = base("x")
	reduce(length("x"), VMAXPS, math.Inf(-1), func(c cursor) VecVirtual { return c.load(x) })

	function("absMax", "func(x []float32) float32")
	x = base("x")
	reduce(length("x"), VMAXPS, 0, func(c cursor) VecVirtual { return abs(c.load(x)) })
}

func adam() {
	const tinyMoment = 1e-30
	flushTiny := func(x VecVirtual) VecVirtual {
		return op3(VANDPS, x, compare(notLess, abs(x), constant(tinyMoment)))
	}
	function("adam", "func(w, g, m, v []float32, gradScale, beta1, beta2, rate, epsilon float32)")
	w, g, m, v := base("w"), base("g"), base("m"), base("v")
	gradScale, beta1, beta2 := broadcast("gradScale"), broadcast("beta1"), broadcast("beta2")
	rate, epsilon := broadcast("rate"), broadcast("epsilon")
	fresh := op3(VSUBPS, copyOf(constant(1)), beta2)
	each(length("w"), 1, func(c cursor) {
		grad := op3(VMULPS, c.load(g), gradScale)
		mean := op3(VSUBPS, c.load(m), grad)
		VFMADD213PS(grad, beta1, mean)
		square := op3(VMULPS, c.load(v), beta2)
		VFMADD231PS(op3(VMULPS, grad, fresh), grad, square)
		mean, square = flushTiny(mean), flushTiny(square)
		c.store(m, mean)
		c.store(v, square)

		VSQRTPS(square, square)
		weight := c.load(w)
		VFNMADD231PS(rate, op3(VDIVPS, mean, op3(VADDPS, square, epsilon)), weight)
		c.store(w, weight)
	})
	finish()
}
