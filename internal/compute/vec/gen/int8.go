package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The format is explained in ../int8.go.
const (
	blockType   = "struct{values [32]int8; starts [2]int16; scale float32; start int32}"
	blockGroups = 8
	startsAt    = 32
	scaleAt     = 36
	startAt     = 40
	blockSize   = 44
	groupBytes  = 4 * panelCols // of the weights
)

// blockSums is sums for int8. The registers hold one block's sums, and the frame
// those of the blocks before it, as floats. AVX2 keeps two sums of 16 bits in a lane.
func (p product) blockSums(name string, rows int) [][]VecVirtual {
	total := func(i, j int) Mem { return Mem{Base: p.totals, Disp: (p.vectors*i + j) * vectorBytes} }
	nothing := zero()
	for j := range p.vectors * rows {
		VMOVAPS(nothing, total(0, j))
	}
	upper, lower, b, left := p.startTile()
	input := func(i, offset int) VecVirtual {
		v := vector()
		VBROADCASTSS(p.row(i, Mem{Base: upper, Disp: offset}, Mem{Base: lower, Disp: offset}), v)
		return v
	}

	Label(name + "_loop")
	sums := p.tile(rows, func(i int) VecVirtual {
		if wide {
			return input(i, startAt)
		}
		return input(i, startsAt)
	})
	for group := range blockGroups {
		p.prefetchNext()
		w := p.load(Mem{Base: b, Disp: group * groupBytes}, false)
		for i, sum := range sums {
			x := input(i, 4*group)
			for j := range w {
				if wide {
					VPDPBUSD(x, w[j], sum[j])
				} else {
					VPADDW(op3(VPMADDUBSW, w[j], x), sum[j], sum[j])
				}
			}
		}
	}
	for i, sum := range sums {
		scale := input(i, scaleAt)
		for j, v := range sum {
			if !wide {
				VPMADDWD(bits(1<<16|1), v, v)
			}
			VCVTDQ2PS(v, v)
			VFMADD213PS(total(i, j), scale, v)
			VMOVAPS(v, total(i, j))
		}
	}
	ADDQ(U8(blockSize), upper)
	ADDQ(U8(blockSize), lower)
	ADDQ(U32(blockGroups*groupBytes), b)
	DECQ(left)
	JNZ(LabelRef(name + "_loop"))

	colScale := base("colScale")
	for _, sum := range sums {
		for j, v := range sum {
			VMULPS(Mem{Base: colScale, Disp: j * vectorBytes}, v, v)
		}
	}
	return sums
}

// alignedFrame returns the address of room for some vectors, none of which crosses a cache line.
func alignedFrame(vectors int) Register {
	Attributes(0) // so large a frame needs the check of the stack
	at := GP64()
	LEAQ(AllocLocal((vectors+1)*vectorBytes).Offset(vectorBytes), at)
	ANDQ(I8(-vectorBytes), at)
	return at
}

// swapped returns v with its lanes exchanged at a distance of 1, 2 or 4.
func swapped(v VecVirtual, distance int) VecVirtual {
	other := YMM()
	switch distance {
	case 1:
		VPERMILPS(U8(0b10_11_00_01), v, other)
	case 2:
		VPERMILPS(U8(0b01_00_11_10), v, other)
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

func quantize() {
	const limit, inputLength, leastScale = 127, 148.9, 1e-17
	function("quantize", "func(dst []"+blockType+", x, gains []float32)")
	dst, left, x, gains := base("dst"), length("dst"), base("x"), base("gains")
	order := GLOBL("byteOrder", RODATA|NOPTR) // undoes what packing does to the two halves of a vector
	for i, group := range []int{0, 4, 1, 5, 2, 6, 3, 7} {
		DATA(4*i, U32(group))
	}
	Label("block")
	DECQ(left)
	JS(LabelRef("done"))

	var v [4]VecVirtual
	squares, pairs := zero(), copyOf(constant(leastScale*limit))
	for i := range v {
		v[i] = op3(VMULPS, copyOf(Mem{Base: x, Disp: i * vectorBytes}), Mem{Base: gains, Disp: i * vectorBytes})
		VFMADD231PS(v[i], v[i], squares)
		VMAXPS(spread(VADDPS, op3(VANDPS, v[i], bits(0x7fffffff)), 1), pairs, pairs)
	}
	lengths := spread(VADDPS, squares, 1, 4)
	VSQRTPS(lengths, lengths)
	size := spread(VMAXPS, op3(VMAXPS, pairs, op3(VMULPS, lengths, constant(limit/inputLength))), 2, 4)
	inverse := op3(VDIVPS, copyOf(constant(limit)), size)
	// A NaN in either half, which VMAXPS may pass over, is to reach the results.
	scale := op3(VMULPS, spread(VADDPS, lengths, 2), zero())
	VFMADD231PS(constant(1.0/limit), size, scale)
	VMOVSS(scale.AsX(), Mem{Base: dst, Disp: scaleAt})

	for _, u := range v {
		VMULPS(inverse, u, u)
		VCVTPS2DQ(u, u)
	}
	bytes := op3(VPACKSSWB, op3(VPACKSSDW, v[0], v[1]), op3(VPACKSSDW, v[2], v[3]))
	VPERMD(bytes, copyOf(order), bytes)
	VMOVDQU(bytes, Mem{Base: dst})
	sums := op3(VPSUBW, zero(), spread(VPADDW, op3(VPMADDUBSW, copyOf(bits(0x01010101)), bytes), 1, 2, 4))
	VMOVD(op3(VPSLLW, sums, U8(7)).AsX(), Mem{Base: dst, Disp: startsAt})
	VMOVD(op3(VPMADDWD, sums, bits(128<<16|128)).AsX(), Mem{Base: dst, Disp: startAt})

	ADDQ(U32(len(v)*vectorBytes), x)
	ADDQ(U32(len(v)*vectorBytes), gains)
	ADDQ(U8(blockSize), dst)
	JMP(LabelRef("block"))
	Label("done")
	finish()
}
