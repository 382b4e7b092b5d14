package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// horner evaluates a polynomial, highest coefficient first.
func horner(x VecVirtual, coefficients ...float64) VecVirtual {
	sum := copyOf(constant(coefficients[0]))
	for _, c := range coefficients[1:] {
		VFMADD213PS(constant(c), x, sum)
	}
	return sum
}

// clamp keeps NaN, as VMINPS and VMAXPS return their second source for it.
func clamp(x VecVirtual, low, high float64) VecVirtual {
	return op3(VMINPS, copyOf(constant(high)), op3(VMAXPS, copyOf(constant(low)), x))
}

// splitExp writes e^x as power * (1 + rest), where power is a power of two.
// At x = -88 power is 0, and at 89 +Inf; x must lie between them.
func splitExp(x VecVirtual) (power, rest VecVirtual) {
	const (
		magic   = 3<<22 + 127 // adding it rounds, and leaves a biased exponent in the low bits
		ln2High = 0.693359375 // few bits, so its multiples are exact
	)
	biased := copyOf(constant(magic))
	VFMADD231PS(constant(math.Log2E), x, biased)
	n := op3(VSUBPS, biased, constant(magic))
	r := copyOf(x)
	VFNMADD231PS(constant(ln2High), n, r)
	VFNMADD231PS(constant(math.Ln2-ln2High), n, r)
	series := horner(r, 1.0/5040, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 1.0/2, 1)
	return op3(VPSLLD, biased, U8(23)), op3(VMULPS, series, r)
}

// exp returns e^x to two units in the last place.
func exp(x VecVirtual) VecVirtual {
	power, rest := splitExp(clamp(x, -88, 89))
	return op3(VMULPS, power, op3(VADDPS, rest, constant(1)))
}

// overOnePlusExp returns numerator / (1 + e^-x).
func overOnePlusExp(numerator, x VecVirtual) VecVirtual {
	return op3(VDIVPS, numerator, op3(VADDPS, exp(op3(VXORPS, x, bits(1<<31))), constant(1)))
}

// tanh goes through e^2x - 1, which keeps its precision near zero.
func tanh(x VecVirtual) VecVirtual {
	power, less := splitExp(clamp(op3(VADDPS, x, x), -20, 20))
	VFMADD213PS(op3(VSUBPS, power, constant(1)), power, less)
	return op3(VDIVPS, less, op3(VADDPS, less, constant(2)))
}

func relu(x VecVirtual) VecVirtual { return op3(VMAXPS, zero(), x) }

// gelu is relu(x) - |x| Φ(-|x|), with Φ from Abramowitz and Stegun's formula 7.1.26.
func gelu(x VecVirtual) VecVirtual {
	size := abs(x)
	t := op3(VDIVPS, copyOf(constant(1)), horner(size, 0.3275911/math.Sqrt2, 1))
	series := horner(t, 1.061405429/2, -1.453152027/2, 1.421413741/2, -0.284496736/2, 0.254829592/2, 0)
	tail := op3(VMULPS, series, exp(op3(VMULPS, op3(VMULPS, x, x), constant(-0.5))))
	result := relu(x)
	VFNMADD231PS(size, tail, result)
	return result
}

// unary emits dst[i] = f(x[i]).
func unary(name string, f func(VecVirtual) VecVirtual) {
	function(name, "func(dst, x []float32)")
	dst, x := base("dst"), base("x")
	each(length("dst"), 1, func(c cursor) { c.store(dst, f(c.load(x))) })
	finish()
}

func activations() {
	unary("sigmoid", func(x VecVirtual) VecVirtual { return overOnePlusExp(copyOf(constant(1)), x) })
	unary("tanh", tanh)
	unary("relu", relu)
	unary("gelu", gelu)
	unary("silu", func(x VecVirtual) VecVirtual { return overOnePlusExp(x, x) })
	unary("geluTanh", func(x VecVirtual) VecVirtual {
		const slope = 2 * math.Sqrt2 / math.SqrtPi
		return overOnePlusExp(x, op3(VMULPS, x, horner(op3(VMULPS, x, x), 0.044715*slope, slope)))
	})

	function("expSum", "func(dst, x []float32, shift float32) float32")
	dst, x, shift, sum := base("dst"), base("x"), broadcast("shift"), zero()
	each(length("dst"), 1, func(c cursor) {
		e := exp(op3(VADDPS, c.load(x), shift))
		c.store(dst, e)
		VADDPS(c.pad(e, 0), sum, sum)
	})
	returnFloat(fold(VADDPS, sum))
}

func gradients() {
	binary("sigmoidGrad", func(dy, y VecVirtual) VecVirtual {
		return op3(VMULPS, op3(VMULPS, dy, y), op3(VSUBPS, copyOf(constant(1)), y))
	})
	binary("tanhGrad", func(dy, y VecVirtual) VecVirtual {
		VFNMADD213PS(constant(1), y, y)
		return op3(VMULPS, dy, y)
	})
	binary("reluGrad", func(dy, y VecVirtual) VecVirtual { return op3(VANDPS, dy, compare(greater, y, zero())) })
}
