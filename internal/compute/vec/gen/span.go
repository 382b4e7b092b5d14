package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// emitRowSpan emits a span of one row, for which AVX2 has registers enough.
func emitRowSpan(f format) {
	dst, a, left := base("dst"), base("a"), loadField("depth")
	aStep, bStep, gap := inBytes(field("aStep")), Op(U8(halfStep)), loadField("panelBytes")
	if f == float32s {
		bStep = inBytes(field("bStride"))
	}
	p := product{format: f, vectors: 2}
	panels, sums := []Register{base("b")}, p.tile(spanPanels, func(int) VecVirtual { return zero() })
	for i := range spanPanels - 1 {
		panels = append(panels, GP64())
		LEAQ(Mem{Base: panels[i], Index: gap, Scale: 1}, panels[i+1])
	}

	Label("loop")
	x := vector()
	VBROADCASTSS(Mem{Base: a}, x)
	for i, panel := range panels {
		for j, w := range p.load(Mem{Base: panel}, false) {
			VFMADD231PS(x, w, sums[i][j])
		}
		ADDQ(bStep, panel)
	}
	ADDQ(aStep, a)
	DECQ(left)
	JNZ(LabelRef("loop"))

	CMPB(field("accumulate"), U8(0))
	JE(LabelRef("write"))
	for i := range 2 * spanPanels {
		VADDPS(Mem{Base: dst, Disp: i * vectorBytes}, sums[i/2][i%2], sums[i/2][i%2])
	}
	Label("write")
	for i := range 2 * spanPanels {
		VMOVUPS(sums[i/2][i%2], Mem{Base: dst, Disp: i * vectorBytes})
	}
	finish()
}
