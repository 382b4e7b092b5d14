package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const spanPanels = 4

// emitSpan emits the product of one row with several panels. Each sum is made in a strip's order.
func emitSpan(name, params string, f format) {
	function(name, fmt.Sprintf("func(%s, s %s)", params, stripType))
	step := vectorBytes
	if f == float32s {
		step *= 2
	}
	dst, a, left, gap := base("dst"), base("a"), Load(Param("s").Field("depth"), GP64()), GP64()
	IMUL3Q(U8(step), left, gap)
	panels, sums := []Register{base("b")}, make([]halves, spanPanels)
	for i := range sums {
		if sums[i] = (halves{zero(), zero()}); i > 0 {
			panels = append(panels, GP64())
			LEAQ(Mem{Base: panels[i-1], Index: gap, Scale: 1}, panels[i])
		}
	}

	Label("loop")
	x := YMM()
	VBROADCASTSS(Mem{Base: a}, x)
	for i, panel := range panels {
		for h, w := range (product{format: f}).load(Mem{Base: panel}, false) {
			VFMADD231PS(x, w, sums[i][h])
		}
		ADDQ(U8(step), panel)
	}
	ADDQ(U8(4), a)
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
