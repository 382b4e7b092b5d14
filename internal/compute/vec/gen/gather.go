package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// gather walks the rows of a table that a list names, a chunk of columns at a
// time: eight vectors while they last, then four, then one.
func gather(name, perCol string, chunk func(vectors int, eachRow func(body func(row Mem, t Register)), cols Mem)) {
	table, cols, left := base("table"), base(perCol), length(perCol)
	rows, count, stride := base("rows"), length("rows"), inBytes(address("stride"))
	for _, vectors := range []int{8, 4, 1} {
		label := fmt.Sprintf("%s%d", name, vectors)
		Label(label)
		CMPQ(left, U8(vectors*lanes))
		JL(LabelRef(label + "_done"))
		chunk(vectors, func(body func(row Mem, t Register)) {
			t, row := GP64(), GP64()
			XORQ(t, t)
			Label(label + "_row")
			MOVLQSX(Mem{Base: rows, Index: t, Scale: 4}, row)
			IMULQ(stride, row)
			ADDQ(table, row)
			body(Mem{Base: row}, t)
			INCQ(t)
			CMPQ(t, count)
			JL(LabelRef(label + "_row"))
		}, Mem{Base: cols})
		ADDQ(U32(vectors*vectorBytes), table)
		ADDQ(U32(vectors*vectorBytes), cols)
		SUBQ(U8(vectors*lanes), left)
		JMP(LabelRef(label))
		Label(label + "_done")
	}
	finish()
}

func gathers() {
	const signature = "func(dst, x, table []float32, stride int, rows []int32)"

	function("dotRows", signature)
	dst := base("dst")
	each(length("dst"), 1, func(c cursor) { c.store(dst, zero()) })
	gather("dot", "x", func(vectors int, eachRow func(func(Mem, Register)), cols Mem) {
		x := make([]VecVirtual, vectors)
		for i := range x {
			x[i] = copyOf(cols.Offset(i * vectorBytes))
		}
		eachRow(func(row Mem, t Register) {
			var sums []VecVirtual
			for i := range x {
				if at := row.Offset(i * vectorBytes); i < 2 {
					sums = append(sums, op3(VMULPS, x[i], at))
				} else {
					VFMADD231PS(at, x[i], sums[i%2])
				}
			}
			total, at := fold(VADDPS, sums...), Mem{Base: dst, Index: t, Scale: 4}
			VADDSS(at, total, total)
			VMOVSS(total, at)
		})
	})

	function("sumRows", signature)
	weights := base("x")
	gather("sum", "dst", func(vectors int, eachRow func(func(Mem, Register)), cols Mem) {
		sums := make([]VecVirtual, vectors)
		for i := range sums {
			sums[i] = copyOf(cols.Offset(i * vectorBytes))
		}
		eachRow(func(row Mem, t Register) {
			weight := YMM()
			VBROADCASTSS(Mem{Base: weights, Index: t, Scale: 4}, weight)
			for i, sum := range sums {
				VFMADD231PS(row.Offset(i*vectorBytes), weight, sum)
			}
		})
		for i, sum := range sums {
			VMOVUPS(sum, cols.Offset(i*vectorBytes))
		}
	})
}
