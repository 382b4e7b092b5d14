package vec

// gatherValues is how much of a table is used for every row of the result while it is in the first-level cache.
const gatherValues = 2048

// DotRows sets dst[i][t] to the inner product of x's row i with row rows[t] of table.
func DotRows(dst, x, table Matrix, rows []int32) {
	kernels, step := gatherKernels(dst, x, table, rows)
	for from := 0; from < len(rows); from += step {
		to := min(from+step, len(rows))
		for i := range dst.Rows {
			kernels.dotRows(dst.Row(i)[from:to], x.Row(i), table.Data, table.Stride, rows[from:to])
		}
	}
}

func dotRowsPlain(dst, x, table []float32, stride int, rows []int32) {
	for t, row := range rows {
		dst[t] = dotPlain(x, table[int(row)*stride:])
	}
}

// SumRows sets dst's row i to the sum over t of weights[i][t] times row rows[t] of table.
func SumRows(dst, weights, table Matrix, rows []int32) {
	kernels, step := gatherKernels(weights, dst, table, rows)
	for i := range dst.Rows {
		clear(dst.Row(i))
	}
	for from := 0; from < len(rows); from += step {
		to := min(from+step, len(rows))
		for i := range dst.Rows {
			kernels.sumRows(dst.Row(i), weights.Row(i)[from:to], table.Data, table.Stride, rows[from:to])
		}
	}
}

// sumRowsPlain adds to dst.
func sumRowsPlain(dst, weights, table []float32, stride int, rows []int32) {
	for t, row := range rows {
		axpyPlain(dst, weights[t], table[int(row)*stride:])
	}
}

// gatherKernels checks a gather's arguments.
// It returns kernels that can run it, and how many rows to give them at a time.
func gatherKernels(perRow, perCol, table Matrix, rows []int32) (k *kernels, step int) {
	perRow.mustBe(perCol.Rows, len(rows))
	perCol.mustBe(perRow.Rows, table.Cols)
	table.mustBe(table.Rows, table.Cols)
	for _, row := range rows {
		if uint(row) >= uint(table.Rows) {
			panic("vec: rows out of range")
		}
	}
	switch {
	case table.Cols == 0 || table.Cols%active.gatherLanes != 0:
		return &plain, len(rows)
	case perRow.Rows > 1:
		return &active, ceilDiv(gatherValues, table.Cols)
	}
	return &active, len(rows)
}

// Prefetch starts to bring x into the processor's cache, and does not wait for it. It is only a hint.
func Prefetch(x []float32) { active.prefetch(x) }

func prefetchPlain([]float32) {}
