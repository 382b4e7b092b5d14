package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	tileRows  = 6
	stripCols = 2 * lanes
	stripType = "struct{rows, cols, depth, dstStride, aStride, aStep, bStride, prefetchStep int; accumulate bool}"
)

type format int

const (
	float32s format = iota
	bfloat16s
	float16s
	int8s
)

// halves is one row of a strip: 16 columns.
type halves [2]VecVirtual

// product emits one strip kernel. It walks down the rows in tiles that fill
// twelve of the sixteen registers with sums.
type product struct {
	format
	rows, dst, a, aStride, aStep, bStride, prefetch Register
	totals, prefetchStep                            Register // of int8
	mask                                            Mem
}

func products() {
	emitProduct("stripFloat32", "dst, a, b []float32", float32s)
	emitProduct("stripBFloat16", "dst, a []float32, b []uint16", bfloat16s)
	emitProduct("stripFloat16", "dst, a []float32, b []uint16", float16s)
	emitProduct("stripInt8", "dst []float32, a []"+blockType+", b []uint8, colScale []float32", int8s)
	emitSpan("spanFloat32", "dst, a, b []float32", float32s)
	emitSpan("spanBFloat16", "dst, a []float32, b []uint16", bfloat16s)
	emitSpan("spanFloat16", "dst, a []float32, b []uint16", float16s)
}

func field(name string) Mem {
	resolved, err := Param("s").Field(name).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

// inBytes loads a stride of four-byte elements.
func inBytes(stride Op) Register {
	r := GP64()
	MOVQ(stride, r)
	SHLQ(U8(2), r)
	return r
}

func emitProduct(name, params string, f format) {
	function(name, fmt.Sprintf("func(%s, s %s)", params, stripType))
	p := product{format: f, rows: Load(Param("s").Field("rows"), GP64()), dst: base("dst"), a: base("a")}
	p.aStride, p.mask = inBytes(field("aStride")), maskAddress(field("cols"))
	p.prefetch = GP64()
	switch f {
	case float32s:
		p.aStep, p.bStride = inBytes(field("aStep")), inBytes(field("bStride"))
		MOVQ(p.bStride, p.prefetch)
	case int8s:
		p.totals, p.prefetchStep = alignedFrame(2*tileRows), Load(Param("s").Field("prefetchStep"), GP64())
		MOVQ(U32(blockGroups*groupBytes), p.prefetch)
	default:
		MOVQ(U32(vectorBytes), p.prefetch)
	}
	IMULQ(field("depth"), p.prefetch)
	ADDQ(base("b"), p.prefetch)

	if f == float32s { // only this format reads unpadded matrices
		CMPQ(field("cols"), U8(stripCols))
		JE(LabelRef("whole"))
		p.tiles("ragged", true)
	}
	p.tiles("whole", false)
}

func (p product) tiles(name string, ragged bool) {
	label := func(rows int) string { return fmt.Sprintf("%s%d", name, rows) }
	Label(name)
	// A tile of under four rows waits on its own sums, so end on 4+3 or 4+4 rather than 6+1 or 6+2.
	for _, left := range []int{7, 8} {
		CMPQ(p.rows, U8(left))
		JE(LabelRef(label(4)))
	}
	for rows := tileRows; rows > 0; rows-- {
		CMPQ(p.rows, U8(rows))
		JGE(LabelRef(label(rows)))
	}
	finish()
	for rows := tileRows; rows > 0; rows-- {
		Label(label(rows))
		if p.format == int8s {
			p.store(label(rows), p.blockSums(label(rows), rows))
		} else {
			p.store(label(rows), p.sums(label(rows), rows, ragged))
		}
		advance := GP64()
		IMUL3Q(U8(rows), p.aStride, advance)
		ADDQ(advance, p.a)
		SUBQ(U8(rows), p.rows)
		JMP(LabelRef(name))
	}
}

// startTile points upper at a tile's row 0 and lower at its row 3, and sets left to the depth.
func (p product) startTile() (upper, lower, b, left Register) {
	upper, lower, b, left = GP64(), GP64(), base("b"), Load(Param("s").Field("depth"), GP64())
	MOVQ(p.a, upper)
	LEAQ(Mem{Base: upper, Index: p.aStride, Scale: 2}, lower)
	ADDQ(p.aStride, lower)
	return upper, lower, b, left
}

// row returns a place in row i of a tile, given that place in rows 0 and 3.
func (p product) row(i int, upper, lower Mem) Mem {
	at := []Mem{upper, lower}[i/3]
	if i%3 > 0 {
		at = at.Idx(p.aStride, uint8(i%3))
	}
	return at
}

// prefetchNext fetches a tile's share of the next panel. It is due after each 64 bytes of b, or 128 of float32.
func (p product) prefetchNext() {
	PREFETCHT0(Mem{Base: p.prefetch})
	if p.format == float32s {
		PREFETCHT0(Mem{Base: p.prefetch, Disp: 64})
	}
	if p.prefetchStep != nil {
		ADDQ(p.prefetchStep, p.prefetch)
	} else {
		ADDQ(field("prefetchStep"), p.prefetch)
	}
}

// sums runs one tile down the whole depth.
func (p product) sums(name string, rows int, ragged bool) []halves {
	sums := make([]halves, rows)
	for i := range sums {
		sums[i] = halves{zero(), zero()}
	}
	upper, lower, b, left := p.startTile()

	// steps consumes n values of depth. Packed formats have fixed strides.
	steps := func(n int) {
		for k := range n {
			if p.format != float32s {
				p.step(sums, Mem{Base: upper, Disp: 4 * k}, Mem{Base: lower, Disp: 4 * k}, p.load(Mem{Base: b, Disp: k * vectorBytes}, false))
				continue
			}
			p.step(sums, Mem{Base: upper}, Mem{Base: lower}, p.load(Mem{Base: b}, ragged))
			ADDQ(p.aStep, upper)
			ADDQ(p.aStep, lower)
			ADDQ(p.bStride, b)
		}
		if p.format != float32s {
			ADDQ(U8(4*n), upper)
			ADDQ(U8(4*n), lower)
			ADDQ(U8(n*vectorBytes), b)
		}
	}
	SHRQ(U8(1), left)
	JZ(LabelRef(name + "_odd"))
	Label(name + "_loop")
	p.prefetchNext()
	steps(2)
	DECQ(left)
	JNZ(LabelRef(name + "_loop"))
	Label(name + "_odd")
	TESTQ(U32(1), field("depth"))
	JZ(LabelRef(name + "_store"))
	steps(1)
	Label(name + "_store")
	return sums
}

// load widens one step of b.
func (p product) load(b Mem, ragged bool) (w halves) {
	for h := range w {
		w[h] = YMM()
		switch {
		case ragged:
			VMASKMOVPS(b.Offset(h*vectorBytes), copyOf(p.mask.Offset(h*vectorBytes)), w[h])
		case p.format == float32s:
			VMOVUPS(b.Offset(h*vectorBytes), w[h])
		case p.format == float16s:
			VCVTPH2PS(b.Offset(h*vectorBytes/2), w[h])
		case h == 0:
			VMOVDQU(b, w[0])
		default:
			VPAND(bits(0xffff0000), w[0], w[1])
			VPSLLD(U8(16), w[0], w[0])
		}
	}
	return w
}

// step multiplies w by a value from each row.
func (p product) step(sums []halves, upper, lower Mem, w halves) {
	for i, sum := range sums {
		x := YMM()
		VBROADCASTSS(p.row(i, upper, lower), x)
		for h := range w {
			VFMADD231PS(x, w[h], sum[h])
		}
	}
}

// store writes a tile and moves dst past it.
func (p product) store(name string, sums []halves) {
	stride := inBytes(field("dstStride"))
	eachHalf := func(dst Register, emit func(at Mem, sum VecVirtual, mask Mem)) {
		for _, sum := range sums {
			if dst == p.dst { // a store that misses the cache holds up those behind it
				PREFETCHT0(Mem{Base: dst, Disp: 2 * 4 * stripCols})
			}
			for h := range sum {
				emit(Mem{Base: dst, Disp: h * vectorBytes}, sum[h], p.mask.Offset(h*vectorBytes))
			}
			ADDQ(stride, dst)
		}
	}
	CMPB(field("accumulate"), U8(0))
	JE(LabelRef(name + "_write"))
	old := GP64()
	MOVQ(p.dst, old)
	eachHalf(old, func(at Mem, sum VecVirtual, mask Mem) {
		v := copyOf(mask)
		VMASKMOVPS(at, v, v)
		VADDPS(v, sum, sum)
	})
	Label(name + "_write")
	CMPQ(field("cols"), U8(stripCols))
	JE(LabelRef(name + "_unmasked"))
	eachHalf(p.dst, func(at Mem, sum VecVirtual, mask Mem) { VMASKMOVPS(sum, copyOf(mask), at) })
	JMP(LabelRef(name + "_next"))
	Label(name + "_unmasked")
	eachHalf(p.dst, func(at Mem, sum VecVirtual, _ Mem) { VMOVUPS(sum, at) })
	Label(name + "_next")
}
