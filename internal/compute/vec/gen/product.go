package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	cacheLine  = 64
	tileRows   = 6
	panelCols  = 16
	spanPanels = 4
	stripType  = "struct{rows, cols, depth, dstStride, aStride, aStep, bStride, panelBytes, prefetchStep int; " +
		"accumulate bool}"
)

type format int

const (
	float32s format = iota
	bfloat16s
	float16s
	int8s
)

// halfStep is the size of one step of depth in a panel of 16-bit values.
const halfStep = 2 * panelCols

// product emits one kernel. It walks down the rows in tiles whose sums fill three
// quarters of the registers: of one panel for AVX2, and of a span for AVX-512.
// Every kernel makes each sum in the same order, so all give the same bits.
type product struct {
	format
	vectors                                         int // in a row of a tile
	firstPanel                                      int // of a tile that is part of a span
	rows, dst, a, aStride, aStep, bStride, prefetch Register
	onePanel, threePanels                           Register // of a span, in bytes
	totals, prefetchStep                            Register // of int8
	mask                                            Mem      // of a strip's columns
	widening                                        VecVirtual
}

func products() {
	for f, kernel := range [...]struct{ name, params string }{
		float32s:  {"Float32", "dst, a, b []float32"},
		bfloat16s: {"BFloat16", "dst, a []float32, b []uint16"},
		float16s:  {"Float16", "dst, a []float32, b []uint16"},
		int8s:     {"Int8", "dst []float32, a []" + blockType + ", b []uint8, colScale []float32"},
	} {
		signature := fmt.Sprintf("func(%s, s %s)", kernel.params, stripType)
		if wide {
			function("span"+kernel.name, signature)
			emitProduct(format(f))
			continue
		}
		function("strip"+kernel.name, signature)
		emitProduct(format(f))
		if format(f) != int8s {
			function("span"+kernel.name, signature)
			emitRowSpan(format(f))
		}
	}
}

func field(name string) Mem {
	resolved, err := Param("s").Field(name).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func loadField(name string) Register { return Load(Param("s").Field(name), GP64()) }

// inBytes loads a stride of four-byte elements.
func inBytes(stride Op) Register {
	r := GP64()
	MOVQ(stride, r)
	SHLQ(U8(2), r)
	return r
}

func emitProduct(f format) {
	p := product{
		format: f, vectors: 2, rows: loadField("rows"), dst: base("dst"),
		a: base("a"), aStride: inBytes(field("aStride")), prefetch: loadField("panelBytes"),
	}
	if wide {
		p.vectors = spanPanels
		p.onePanel, p.threePanels = loadField("panelBytes"), GP64()
		IMUL3Q(U8(3), p.onePanel, p.threePanels)
		ADDQ(p.threePanels, p.prefetch)
	} else {
		p.mask = maskAddress(field("cols"))
	}
	ADDQ(base("b"), p.prefetch)
	switch {
	case f == float32s:
		p.aStep, p.bStride = inBytes(field("aStep")), inBytes(field("bStride"))
	case f == int8s:
		p.prefetchStep = loadField("prefetchStep")
		if !wide {
			p.totals = alignedFrame(p.vectors * tileRows)
		}
	case f == bfloat16s && wide:
		p.widening = copyOf(bfloat16Shuffle())
	}

	if f == float32s && !wide { // only this kernel reads unpadded matrices
		CMPQ(field("cols"), U8(panelCols))
		JE(LabelRef("whole"))
		p.tiles("ragged", true)
	}
	p.tiles("whole", false)
}

// bfloat16Shuffle widens two copies of a step of a panel: from the first it takes the
// low half of each word, and from the second the high one.
func bfloat16Shuffle() Mem {
	shuffle := GLOBL("bfloat16Shuffle", RODATA|NOPTR)
	for lane := range panelCols {
		from := lane%4*4 + lane/8*2
		DATA(4*lane, U32((from+1)<<24|from<<16|0x8080))
	}
	return shuffle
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
			p.int8Tile(label(rows), rows)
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

// tile returns the registers of a tile, each with the first value of its row.
func (p product) tile(rows int, first func(row int) VecVirtual) [][]VecVirtual {
	sums := make([][]VecVirtual, rows)
	for i := range sums {
		sums[i] = append(sums[i], first(i))
		for range p.vectors - 1 {
			sums[i] = append(sums[i], copyOf(sums[i][0]))
		}
	}
	return sums
}

// startTile points upper at a tile's row 0 and lower at its row 3, and sets left to the depth.
func (p product) startTile() (upper, lower, b, left Register) {
	upper, lower = GP64(), GP64()
	b, left = base("b"), loadField("depth")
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

// panels returns a place in each of a tile's panels, given that in the first.
func (p product) panels(at Mem) []Mem {
	if !wide {
		return []Mem{at}
	}
	return []Mem{at, at.Idx(p.onePanel, 1), at.Idx(p.onePanel, 2), at.Idx(p.threePanels, 1)}
}

// prefetchNext fetches a tile's share of the next panels. It is due after each 64 bytes of a panel, or 128 of float32.
func (p product) prefetchNext() {
	prefetch := PREFETCHT0
	if wide { // a span is larger than the first-level cache
		prefetch = PREFETCHT1
	}
	for _, at := range p.panels(Mem{Base: p.prefetch}) {
		prefetch(at)
		if p.format == float32s {
			prefetch(at.Offset(cacheLine))
		}
	}
	if p.prefetchStep != nil {
		ADDQ(p.prefetchStep, p.prefetch)
	} else {
		ADDQ(field("prefetchStep"), p.prefetch)
	}
}

// sums runs one tile down the whole depth.
func (p product) sums(name string, rows int, ragged bool) [][]VecVirtual {
	sums := p.tile(rows, func(int) VecVirtual { return zero() })
	upper, lower, b, left := p.startTile()

	// steps consumes n values of depth. Packed formats have fixed strides.
	steps := func(n int) {
		for k := range n {
			if p.format != float32s {
				w := p.load(Mem{Base: b, Disp: k * halfStep}, false)
				p.step(sums, Mem{Base: upper, Disp: 4 * k}, Mem{Base: lower, Disp: 4 * k}, w)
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
			ADDQ(U8(n*halfStep), b)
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

// load reads one step of a tile's panels, and widens 16-bit values.
func (p product) load(b Mem, ragged bool) (w []VecVirtual) {
	for _, at := range p.panels(b)[p.firstPanel:][:p.vectors*lanes/panelCols] {
		for part := range panelCols / lanes {
			v := vector()
			switch {
			case ragged:
				VMASKMOVPS(at.Offset(part*vectorBytes), copyOf(p.mask.Offset(part*vectorBytes)), v)
			case p.format == float32s || p.format == int8s:
				VMOVUPS(at.Offset(part*vectorBytes), v)
			case p.format == float16s:
				VCVTPH2PS(at.Offset(part*vectorBytes/2), v)
			case wide:
				VBROADCASTI64X4(at, v)
				VPSHUFB(p.widening, v, v)
			case part == 0:
				VMOVDQU(at, v)
			default:
				VPAND(bits(0xffff0000), w[0], v)
				VPSLLD(U8(16), w[0], w[0])
			}
			w = append(w, v)
		}
	}
	return w
}

// step multiplies w by a value from each row.
func (p product) step(sums [][]VecVirtual, upper, lower Mem, w []VecVirtual) {
	for i, sum := range sums {
		x := vector()
		VBROADCASTSS(p.row(i, upper, lower), x)
		for j := range w {
			VFMADD231PS(x, w[j], sum[j])
		}
	}
}

// store writes a tile and moves dst past it. Only a strip may lack columns.
func (p product) store(name string, sums [][]VecVirtual) {
	stride := inBytes(field("dstStride"))
	eachSum := func(dst Register, emit func(at Mem, sum VecVirtual, mask Mem)) {
		for _, row := range sums {
			for j, sum := range row {
				at := Mem{Base: dst, Disp: (p.firstPanel + j) * vectorBytes}
				if dst == p.dst && at.Disp%cacheLine == 0 { // a store that misses the cache holds up those behind it
					PREFETCHT0(at.Offset(4 * vectorBytes))
				}
				emit(at, sum, p.mask.Offset(at.Disp))
			}
			ADDQ(stride, dst)
		}
	}
	CMPB(field("accumulate"), U8(0))
	JE(LabelRef(name + "_write"))
	old := GP64()
	MOVQ(p.dst, old)
	eachSum(old, func(at Mem, sum VecVirtual, mask Mem) {
		if wide {
			VADDPS(at, sum, sum)
			return
		}
		v := copyOf(mask)
		VMASKMOVPS(at, v, v)
		VADDPS(v, sum, sum)
	})
	Label(name + "_write")
	if !wide {
		CMPQ(field("cols"), U8(panelCols))
		JE(LabelRef(name + "_unmasked"))
		eachSum(p.dst, func(at Mem, sum VecVirtual, mask Mem) { VMASKMOVPS(sum, copyOf(mask), at) })
		JMP(LabelRef(name + "_next"))
		Label(name + "_unmasked")
	}
	eachSum(p.dst, func(at Mem, sum VecVirtual, _ Mem) { VMOVUPS(sum, at) })
	Label(name + "_next")
}
