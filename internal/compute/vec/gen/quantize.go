package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A block is worked on in eight lanes. AVX-512 has a block in each half of a vector, and so takes an even number.
const blockLanes = 8

// quantize finds the scales of all blocks, and then rounds them all. As one loop, the chain of
// results that wait on each other is too long for the processor to overlap one block with the next.
func quantize() {
	const limit, inputLength, leastScale = 127, 148.9, 1e-17
	const inverseAt = startAt // holds 1/scale between the loops
	function("quantize", "func(dst []"+blockType+", x, gains []float32)")

	eachBlock("measure", func(dst Mem, v []VecVirtual) {
		squares, pairs := zero(), copyOf(constant(leastScale*limit))
		for _, u := range v {
			VFMADD231PS(u, u, squares)
			VMAXPS(spread(VADDPS, op3(VANDPS, u, bits(0x7fffffff)), 1), pairs, pairs)
		}
		lengths := spread(VADDPS, squares, 1, 4)
		VSQRTPS(lengths, lengths)
		size := spread(VMAXPS, op3(VMAXPS, pairs, op3(VMULPS, lengths, constant(limit/inputLength))), 2, 4)
		storeWord(dst.Offset(inverseAt), op3(VDIVPS, copyOf(constant(limit)), size))
		// A NaN in either half, which VMAXPS may pass over, is to reach the results.
		scale := op3(VMULPS, spread(VADDPS, lengths, 2), zero())
		VFMADD231PS(constant(1.0/limit), size, scale)
		storeWord(dst.Offset(scaleAt), scale)
	})

	order := GLOBL("byteOrder", RODATA|NOPTR) // undoes how packing interleaves a block's groups
	for i := range lanes {
		DATA(4*i, U32(i/blockLanes*blockLanes+[]int{0, 4, 1, 5, 2, 6, 3, 7}[i%blockLanes]))
	}
	eachBlock("round", func(dst Mem, v []VecVirtual) {
		inverse := loadWord(dst.Offset(inverseAt))
		for _, u := range v {
			VMULPS(inverse, u, u)
			VCVTPS2DQ(u, u)
		}
		bytes := op3(VPACKSSWB, op3(VPACKSSDW, v[0], v[1]), op3(VPACKSSDW, v[2], v[3]))
		VPERMD(bytes, copyOf(order), bytes)
		VMOVDQU(bytes.AsY(), dst)
		if wide {
			VEXTRACTI64X4(U8(1), bytes, dst.Offset(blockSize))
		}
		sums := op3(VPSUBW, zero(), spread(VPADDW, op3(VPMADDUBSW, copyOf(bits(0x01010101)), bytes), 1, 2, 4))
		storeWord(dst.Offset(startsAt), op3(VPSLLW, sums, U8(7)))
		storeWord(dst.Offset(startAt), op3(VPMADDWD, sums, bits(128<<16|128)))
	})
	finish()
}

// eachBlock runs body on the blocks of dst, with their part of x times gains in four vectors.
func eachBlock(name string, body func(dst Mem, v []VecVirtual)) {
	dst, left, x, gains := base("dst"), length("dst"), base("x"), base("gains")
	blocks := lanes / blockLanes
	Label(name)
	SUBQ(U8(blocks), left)
	JS(LabelRef(name + "_done"))
	v := make([]VecVirtual, 4)
	for i := range v {
		v[i] = op3(VMULPS, copyOf(Mem{Base: x, Disp: i * vectorBytes}), Mem{Base: gains, Disp: i * vectorBytes})
	}
	if wide { // v[0] and v[1] have the first block, and v[2] and v[3] the second
		const lower, upper = 0b01_00_01_00, 0b11_10_11_10
		v = []VecVirtual{
			quarters(lower, v[0], v[2]), quarters(upper, v[0], v[2]),
			quarters(lower, v[1], v[3]), quarters(upper, v[1], v[3]),
		}
	}
	body(Mem{Base: dst}, v)
	ADDQ(U32(len(v)*vectorBytes), x)
	ADDQ(U32(len(v)*vectorBytes), gains)
	ADDQ(U8(blocks*blockSize), dst)
	JMP(LabelRef(name))
	Label(name + "_done")
}

// quarters returns two quarters of a and then two of b, each picked by two bits, from the lowest.
func quarters(picks uint8, a, b VecVirtual) VecVirtual {
	v := ZMM()
	VSHUFF32X4(U8(picks), b, a, v)
	return v
}

// storeWord writes each block's first lane to a field of that block.
func storeWord(field Mem, v VecVirtual) {
	VMOVSS(v.AsX(), field)
	if wide {
		second := XMM()
		VEXTRACTF32X4(U8(2), v, second)
		VMOVSS(second, field.Offset(blockSize))
	}
}

// loadWord copies a field of each block to all of that block's lanes.
func loadWord(field Mem) VecVirtual {
	v := vector()
	VBROADCASTSS(field, v)
	if wide {
		second := YMM()
		VBROADCASTSS(field.Offset(blockSize), second)
		VINSERTF64X4(U8(1), second, v, v)
	}
	return v
}

// swapped returns v with its lanes exchanged at a distance of 1, 2 or 4.
func swapped(v VecVirtual, distance int) VecVirtual {
	other := vector()
	switch {
	case distance == 1:
		VPERMILPS(U8(0b10_11_00_01), v, other)
	case distance == 2:
		VPERMILPS(U8(0b01_00_11_10), v, other)
	case wide:
		return quarters(0b10_11_00_01, v, v)
	default:
		VPERM2F128(U8(1), v, v, other)
	}
	return other
}

// spread combines each lane of v with those at the given distances.
func spread(combine func(...Op), v VecVirtual, distances ...int) VecVirtual {
	for _, distance := range distances {
		v = op3(combine, v, swapped(v, distance))
	}
	return v
}
