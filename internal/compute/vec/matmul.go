package vec

const (
	stripCols = 16 // the columns that a product kernel computes at once
	tileRows  = 6  // the rows that it keeps in registers
	// spanCols is the width of a wider kernel, for where there are registers enough. It also
	// reads its panels side by side, and a core reads several streams faster than one.
	spanCols = 4 * stripCols

	// MatMul works on blocks of this size, so that b's strip stays in the
	// first-level cache and a's block in the second.
	blockDepth = 256
	blockRows  = 40 * tileRows
)

// strip describes the product of some rows of a with at most stripCols columns
// of b, or with spanCols of them. Strides count four-byte elements, and an int8 product's depth counts
// blocks. Rows, cols and depth are all positive.
//
// It is an alias so that the generated declarations can spell it out.
type strip = struct {
	rows, cols, depth int
	dstStride         int
	aStride, aStep    int // a's element (i, k) is a[i*aStride+k*aStep]
	bStride           int
	panelBytes        int // from one stripCols columns of b to the next
	// prefetchStep is how many bytes of each following panel a tile fetches for each line of b, or two of float32.
	prefetchStep int
	accumulate   bool
}

// MatMul sets dst to a·b. Dst must not overlap a or b.
func MatMul(dst, a, b Matrix) {
	a.mustBe(dst.Rows, b.Rows)
	product(dst, a.Data, a.Stride, 1, b, false)
}

// MatMulAdd adds a·b to dst.
func MatMulAdd(dst, a, b Matrix) {
	a.mustBe(dst.Rows, b.Rows)
	product(dst, a.Data, a.Stride, 1, b, true)
}

// MatTMulAdd adds aᵀ·b to dst: the gradient of a layer's weights.
func MatTMulAdd(dst, a, b Matrix) {
	a.mustBe(b.Rows, dst.Rows)
	product(dst, a.Data, 1, a.Stride, b, true)
}

func product(dst Matrix, a []float32, aStride, aStep int, b Matrix, accumulate bool) {
	dst.mustBe(dst.Rows, b.Cols)
	b.mustBe(b.Rows, dst.Cols)
	if b.Rows == 0 && !accumulate {
		for i := range dst.Rows {
			clear(dst.Row(i))
		}
	}
	s := strip{dstStride: dst.Stride, aStride: aStride, aStep: aStep, bStride: b.Stride, panelBytes: 4 * stripCols}
	for i := 0; i < dst.Rows; i += blockRows {
		s.rows = min(blockRows, dst.Rows-i)
		for k := 0; k < b.Rows; k += blockDepth {
			s.depth = min(blockDepth, b.Rows-k)
			s.accumulate = accumulate || k > 0
			for j := 0; j < dst.Cols; j += s.cols {
				s.cols = nextCols(dst.Cols-j, s.rows <= active.spanRows)
				kernel := kernelFor(s, active.stripFloat32, active.spanFloat32)
				kernel(dst.Data[i*dst.Stride+j:], a[i*aStride+k*aStep:], b.Data[k*b.Stride+j:], s)
			}
		}
	}
}

// nextCols returns how many of the columns that are left the next kernel takes.
func nextCols(left int, spans bool) int {
	if spans && left >= spanCols {
		return spanCols
	}
	return min(stripCols, left)
}

func kernelFor[Kernel any](s strip, narrow, span Kernel) Kernel {
	if s.cols == spanCols {
		return span
	}
	return narrow
}

func stripFloat32Plain(dst, a, b []float32, s strip) {
	for i := range s.rows {
		var sums [stripCols]float32
		for k := range s.depth {
			x := a[i*s.aStride+k*s.aStep]
			for j, w := range b[k*s.bStride:][:s.cols] {
				sums[j] += x * w
			}
		}
		storeSums(dst[i*s.dstStride:], &sums, s)
	}
}

func storeSums(dst []float32, sums *[stripCols]float32, s strip) {
	if s.accumulate {
		addPlain(dst[:s.cols], dst, sums[:])
	} else {
		copy(dst[:s.cols], sums[:])
	}
}
