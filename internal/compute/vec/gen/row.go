package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// block is vec.Block.
const block = 64

// Predicates of VCMPPS, both false for NaN.
const (
	equal = U8(0x00)
	less  = U8(0x11)
)

func rows() {
	blockMax()
	exponentials()

	function("excess", "func(x []float32, level float32) float64")
	x, level, floor := base("x"), broadcast("level"), zero()
	total(length("x"), func(c cursor, sum VecVirtual) {
		VADDPS(c.pad(op3(VMAXPS, op3(VSUBPS, c.load(x), level), floor), 0), sum, sum)
	})
}

func searches() {
	function("maxBelow", "func(x []float32, limit float32) float32")
	x, limit, none := base("x"), broadcast("limit"), copyOf(constant(math.Inf(-1)))
	reduce(length("x"), VMAXPS, math.Inf(-1), func(c cursor) VecVirtual {
		v := c.load(x)
		VBLENDVPS(compare(less, v, limit), v, none, v)
		return v
	})

	find()
	logProbs()
}

func blockMax() {
	function("blockMax", "func(dst, x []float32)")
	dst, x, n := base("dst"), base("x"), length("x")
	Label("block")
	CMPQ(n, U32(block))
	JL(LabelRef("short"))
	peaks := []VecVirtual{copyOf(Mem{Base: x}), copyOf(Mem{Base: x, Disp: vectorBytes})}
	for i := len(peaks); i < block/lanes; i++ {
		VMAXPS(Mem{Base: x, Disp: i * vectorBytes}, peaks[i%2], peaks[i%2])
	}
	VMOVSS(fold(VMAXPS, peaks...), Mem{Base: dst})
	ADDQ(U32(4*block), x)
	ADDQ(U32(4), dst)
	SUBQ(U32(block), n)
	JMP(LabelRef("block"))

	Label("short")
	TESTQ(n, n)
	JZ(LabelRef("end"))
	peak := copyOf(constant(math.Inf(-1)))
	each(n, 1, func(c cursor) { VMAXPS(c.pad(c.load(x), math.Inf(-1)), peak, peak) })
	VMOVSS(fold(VMAXPS, peak), Mem{Base: dst})
	Label("end")
	finish()
}

// total returns what add makes of n elements. It adds eight vectors in float32, in
// two chains, and their sums in float64.
func total(n Register, add func(c cursor, sum VecVirtual)) {
	recent, whole := []VecVirtual{zero(), zero()}, zero()
	carry := func() {
		both := op3(VADDPS, recent[0], recent[1])
		VCVTPS2PD(halved(VADDPS, both), both)
		VADDPD(both, whole, whole)
		for _, sum := range recent {
			VXORPS(sum, sum, sum)
		}
	}
	each(n, 8, func(c cursor) {
		if c.copy == 0 {
			carry()
		}
		add(c, recent[c.copy%2])
	})
	carry()
	pair := narrowed(VADDPD, whole)
	VHADDPD(pair, pair, pair)
	returnFloat(pair)
}

// exponentials are most of a search step, so they are shorter than exp, and take
// only an x that is not positive. With n the multiple of 1/lanes nearest to x·log2(e),
// 2^n comes from a table of one vector and the rest from a cubic. The relative error is
// 2e-7, and grows by 1.4e-8 for each unit that x is below 0.
func exponentials() {
	const ln2 = math.Ln2
	rounder := float64(3 << 22 / lanes)             // adding it rounds to n, and leaves n·lanes in the low bits
	position := 23 - int(math.Log2(float64(lanes))) // moves the whole part of n to the exponent
	powers := GLOBL("fractionalPowers", RODATA|NOPTR)
	for i := range lanes {
		DATA(4*i, U32(math.Float32bits(float32(math.Exp2(float64(i)/float64(lanes))))-uint32(i)<<position))
	}

	// emit has use add the product of two factors, which is e^(x+shift), to sum.
	emit := func(use func(c cursor, power, series, sum VecVirtual)) {
		x, n, shift := base("x"), length("x"), broadcast("shift")
		table, log2e, magic := copyOf(powers), copyOf(constant(math.Log2E)), copyOf(constant(rounder))
		lowest := copyOf(constant(-127 * ln2)) // where the bits of 2^n are all 0
		coefficients := []VecVirtual{copyOf(constant(ln2 * ln2 / 2)), copyOf(constant(ln2)), copyOf(constant(1))}
		// The next row of a reply follows this one. Fetching it now hides the wait for memory.
		next := GP64()
		LEAQ(Mem{Base: x, Index: n, Scale: 4}, next)

		total(n, func(c cursor, sum VecVirtual) {
			if c.copy*vectorBytes%cacheLine == 0 {
				PREFETCHT1(c.at(next))
			}
			r := op3(VMAXPS, lowest, op3(VADDPS, c.pad(c.load(x), math.Inf(-1)), shift)) // keeps NaN
			rounded, power := copyOf(magic), vector()
			VFMADD231PS(log2e, r, rounded)
			VFMSUB213PS(op3(VSUBPS, rounded, magic), log2e, r)
			series := copyOf(constant(ln2 * ln2 * ln2 / 6))
			for _, coefficient := range coefficients {
				VFMADD213PS(coefficient, r, series)
			}
			VPERMPS(table, rounded, power)
			use(c, op3(VPADDD, power, op3(VPSLLD, rounded, U8(position))), series, sum)
		})
	}

	function("expTotal", "func(dst, x []float32, shift float32) float64")
	dst := base("dst")
	emit(func(c cursor, power, series, sum VecVirtual) {
		e := op3(VMULPS, power, series)
		c.store(dst, e)
		VADDPS(e, sum, sum)
	})

	function("sumExp", "func(x []float32, shift float32) float64")
	emit(func(_ cursor, power, series, sum VecVirtual) { VFMADD231PS(power, series, sum) })
}

func find() {
	function("find", "func(x []float32, value float32) int")
	x, value, matches, index := base("x"), broadcast("value"), GP64(), GP64()
	each(length("x"), 1, func(c cursor) {
		VMOVMSKPS(c.pad(compare(equal, c.load(x), value), 0), matches.As32())
		MOVQ(c.index, index)
		TESTL(matches.As32(), matches.As32())
		JNZ(LabelRef("found"))
	})
	MOVQ(I32(-1), index)
	JMP(LabelRef("end"))
	Label("found")
	BSFL(matches.As32(), matches.As32())
	ADDQ(matches, index)
	Label("end")
	Store(index, ReturnIndex(0))
	finish()
}

// logProbs splits p into 2^n times m in [√½, √2), and takes ln m = 2 atanh((m-1)/(m+1)) from its series.
func logProbs() {
	function("logProbs", "func(dst, p []float32, floor float32)")
	dst, source, floor, one := base("dst"), base("p"), broadcast("floor"), copyOf(constant(1))
	each(length("dst"), 1, func(c cursor) {
		p := op3(VMINPS, c.load(source), one)
		n := op3(VPSRAD, op3(VPSUBD, p, constant(math.Sqrt2/2)), U8(23))
		m := op3(VPSUBD, p, op3(VPSLLD, n, U8(23)))
		z := op3(VDIVPS, op3(VSUBPS, m, one), op3(VADDPS, m, one))
		result := op3(VMULPS, horner(op3(VMULPS, z, z), 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2), z)
		VCVTDQ2PS(n, n)
		VFMADD231PS(constant(math.Ln2), n, result)
		VBLENDVPS(compare(greater, p, floor), result, copyOf(constant(math.Inf(-1))), result)
		c.store(dst, result)
	})
	finish()
}
