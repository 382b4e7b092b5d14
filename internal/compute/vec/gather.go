package vec

// The assembly takes rows whose length is a multiple of gatherLanes.
const gatherLanes = 8

// DotRows sets dst[t] to the inner product of x with row rows[t] of table.
func DotRows(dst, x []float32, table Matrix, rows []int32) {
	gatherKernels(dst, x, table, rows).dotRows(dst, x, table.Data, table.Stride, rows)
}

func dotRowsPlain(dst, x, table []float32, stride int, rows []int32) {
	for t, row := range rows {
		dst[t] = dotPlain(x, table[int(row)*stride:])
	}
}

// SumRows sets dst to the sum over t of weights[t] times row rows[t] of table.
func SumRows(dst, weights []float32, table Matrix, rows []int32) {
	gatherKernels(weights, dst, table, rows).sumRows(dst, weights, table.Data, table.Stride, rows)
}

func sumRowsPlain(dst, weights, table []float32, stride int, rows []int32) {
	clear(dst)
	for t, row := range rows {
		axpyPlain(dst, weights[t], table[int(row)*stride:])
	}
}

// gatherKernels checks a gather's arguments and returns kernels that can run it.
func gatherKernels(perRow, perCol []float32, table Matrix, rows []int32) *kernels {
	table.mustBe(table.Rows, len(perCol))
	if len(perRow) != len(rows) {
		panic("vec: lengths differ")
	}
	for _, row := range rows {
		if uint(row) >= uint(table.Rows) {
			panic("vec: rows out of range")
		}
	}
	if len(rows) == 0 || table.Cols == 0 || table.Cols%gatherLanes != 0 {
		return &plain
	}
	return &active
}
