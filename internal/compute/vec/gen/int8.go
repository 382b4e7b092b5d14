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

// int8Tile runs a tile down the whole depth, and stores it. Each block is summed in integers, and added
// to a total in floats.
//
// VNNI is at its fastest with those totals in registers too. That leaves room for 12 of each, so a tall
// tile takes the two halves of its span in turn.
func (p product) int8Tile(name string, rows int) {
	const mostTotals = 12
	switch {
	case !wide:
		p.store(name, p.scaleColumns(p.totalsAVX2(name, rows)))
	case rows*p.vectors <= mostTotals:
		p.store(name, p.scaleColumns(p.totalsVNNI(name, rows)))
	default:
		p.vectors /= 2
		first := p
		first.dst = GP64() // so that p.dst stays at the tile's first row
		MOVQ(p.dst, first.dst)
		first.int8Tile(name+"_first", rows)
		p.firstPanel = p.vectors
		p.int8Tile(name+"_second", rows)
	}
}

func (p product) totalsVNNI(name string, rows int) [][]VecVirtual {
	totals := p.tile(rows, func(int) VecVirtual { return zero() })
	multiply := func(x, w, sum VecVirtual) { VPDPBUSD(x, w, sum) }
	p.sumBlocks(name, rows, startAt, multiply, func(i, j int, sum, scale VecVirtual) {
		VCVTDQ2PS(sum, sum)
		VFMADD231PS(sum, scale, totals[i][j])
	})
	return totals
}

// totalsAVX2 keeps two sums of 16 bits in a lane. It has half the registers, so its totals wait in the frame.
func (p product) totalsAVX2(name string, rows int) [][]VecVirtual {
	total := func(i, j int) Mem { return Mem{Base: p.totals, Disp: (p.vectors*i + j) * vectorBytes} }
	nothing := zero()
	for j := range p.vectors * rows {
		VMOVAPS(nothing, total(0, j))
	}
	multiply := func(x, w, sum VecVirtual) { VPADDW(op3(VPMADDUBSW, w, x), sum, sum) }
	return p.sumBlocks(name, rows, startsAt, multiply, func(i, j int, sum, scale VecVirtual) {
		VPMADDWD(bits(1<<16|1), sum, sum)
		VCVTDQ2PS(sum, sum)
		VFMADD213PS(total(i, j), scale, sum)
		VMOVAPS(sum, total(i, j))
	})
}

// sumBlocks walks a tile's blocks. Their sums begin as the field at start, grow by multiply, and go to add.
// It returns the registers of the sums, as add left them.
func (p product) sumBlocks(
	name string, rows, start int, multiply func(x, w, sum VecVirtual), add func(i, j int, sum, scale VecVirtual),
) [][]VecVirtual {
	upper, lower, b, left := p.startTile()
	input := func(i, offset int) VecVirtual {
		v := vector()
		VBROADCASTSS(p.row(i, Mem{Base: upper, Disp: offset}, Mem{Base: lower, Disp: offset}), v)
		return v
	}
	halfSpan := wide && p.vectors < spanPanels

	Label(name + "_loop")
	sums := p.tile(rows, func(i int) VecVirtual { return input(i, start) })
	for group := range blockGroups {
		if !halfSpan || group%2 == 0 { // each half does half of the fetching
			p.prefetchNext()
		}
		w := p.load(Mem{Base: b, Disp: group * groupBytes}, false)
		for i, row := range sums {
			x := input(i, 4*group)
			for j, sum := range row {
				multiply(x, w[j], sum)
			}
		}
	}
	for i, row := range sums {
		scale := input(i, scaleAt)
		for j, sum := range row {
			add(i, j, sum, scale)
		}
	}
	ADDQ(U8(blockSize), upper)
	ADDQ(U8(blockSize), lower)
	ADDQ(U32(blockGroups*groupBytes), b)
	DECQ(left)
	JNZ(LabelRef(name + "_loop"))
	return sums
}

// scaleColumns multiplies a tile by the scales of its weights.
func (p product) scaleColumns(totals [][]VecVirtual) [][]VecVirtual {
	colScale := base("colScale")
	for _, row := range totals {
		for j, v := range row {
			VMULPS(Mem{Base: colScale, Disp: (p.firstPanel + j) * vectorBytes}, v, v)
		}
	}
	return totals
}

// alignedFrame returns the address of room for some vectors, none of which crosses a cache line.
func alignedFrame(vectors int) Register {
	Attributes(0) // so large a frame needs the check of the stack
	at := GP64()
	LEAQ(AllocLocal((vectors+1)*vectorBytes).Offset(vectorBytes), at)
	ANDQ(I8(-vectorBytes), at)
	return at
}
