package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const gatherSignature = "func(dst, x, table []float32, stride int, rows []int32)"

// A chunk is some vectors of columns, of the rows of a table that a list names.
type chunk struct {
	label                      string
	vectors                    int
	cols                       Mem // the same columns of the argument that has a value for each
	table, stride, rows, count Register
	t                          Register // the place in the list
}

// gather walks the columns in chunks: of eight vectors while they last, then of four, two and one.
func gather(perCol string, body func(chunk)) {
	cols, left := base(perCol), length(perCol)
	c := chunk{
		cols: Mem{Base: cols}, table: base("table"), stride: inBytes(address("stride")),
		rows: base("rows"), count: length("rows"), t: GP64(),
	}
	for _, vectors := range []int{8, 4, 2, 1} {
		c.vectors = vectors
		c.label = fmt.Sprint("chunk", c.vectors)
		Label(c.label)
		CMPQ(left, U32(c.vectors*lanes))
		JL(LabelRef(c.label + "_done"))
		XORQ(c.t, c.t)
		body(c)
		ADDQ(U32(c.vectors*vectorBytes), c.table)
		ADDQ(U32(c.vectors*vectorBytes), cols)
		SUBQ(U32(c.vectors*lanes), left)
		JMP(LabelRef(c.label))
		Label(c.label + "_done")
	}
	finish()
}

// eachRows runs body on the next n rows of the list, for as long as so many are left.
func (c chunk) eachRows(n int, body func(rows []Mem)) {
	label, last := fmt.Sprint(c.label, "_rows", n), GP64()
	LEAQ(Mem{Base: c.count, Disp: -n}, last)
	JMP(LabelRef(label + "_test"))
	Label(label)
	rows := make([]Mem, n)
	for i := range rows {
		row := GP64()
		MOVLQSX(Mem{Base: c.rows, Index: c.t, Scale: 4, Disp: 4 * i}, row)
		IMULQ(c.stride, row)
		ADDQ(c.table, row)
		rows[i] = Mem{Base: row}
	}
	body(rows)
	ADDQ(U8(n), c.t)
	Label(label + "_test")
	CMPQ(c.t, last)
	JLE(LabelRef(label))
}

func (c chunk) load() []VecVirtual {
	x := make([]VecVirtual, c.vectors)
	for i := range x {
		x[i] = copyOf(c.cols.Offset(i * vectorBytes))
	}
	return x
}

// foldFour returns the sums of four vectors, each made in the same order.
func foldFour(a, b, c, d VecVirtual) Register {
	ab := op3(VADDPS, op3(VUNPCKLPS, a, b), op3(VUNPCKHPS, a, b))
	cd := op3(VADDPS, op3(VUNPCKLPS, c, d), op3(VUNPCKHPS, c, d))
	return narrowed(VADDPS, op3(VADDPS, op3(VUNPCKLPD, ab, cd), op3(VUNPCKHPD, ab, cd)))
}

func gathers() {
	function("dotRows", gatherSignature)
	dst := base("dst")
	each(length("dst"), 1, func(c cursor) { c.store(dst, zero()) })
	gather("x", func(c chunk) {
		x, at := c.load(), Mem{Base: dst, Index: c.t, Scale: 4}
		dot := func(row Mem) VecVirtual {
			sum := op3(VMULPS, x[0], row)
			for i := 1; i < len(x); i++ {
				VFMADD231PS(row.Offset(i*vectorBytes), x[i], sum)
			}
			return sum
		}
		c.eachRows(4, func(rows []Mem) {
			sums := foldFour(dot(rows[0]), dot(rows[1]), dot(rows[2]), dot(rows[3]))
			VADDPS(at, sums, sums)
			VMOVUPS(sums, at)
		})
		c.eachRows(1, func(rows []Mem) {
			v := dot(rows[0])
			sum := foldFour(v, v, v, v)
			VADDSS(at, sum, sum)
			VMOVSS(sum, at)
		})
	})

	function("sumRows", gatherSignature)
	weights := base("x")
	gather("dst", func(c chunk) {
		sums := c.load()
		c.eachRows(1, func(rows []Mem) {
			weight := vector()
			VBROADCASTSS(Mem{Base: weights, Index: c.t, Scale: 4}, weight)
			for i, sum := range sums {
				VFMADD231PS(rows[0].Offset(i*vectorBytes), weight, sum)
			}
		})
		for i, sum := range sums {
			VMOVUPS(sum, c.cols.Offset(i*vectorBytes))
		}
	})
}

func prefetch() {
	function("prefetch", "func(x []float32)")
	x, left := base("x"), length("x")
	Label("line")
	PREFETCHT1(Mem{Base: x})
	ADDQ(U8(cacheLine), x)
	SUBQ(U8(cacheLine/4), left)
	JG(LabelRef("line"))
	RET()
}
