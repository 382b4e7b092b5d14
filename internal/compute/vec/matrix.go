package vec

// Matrix is a row-major view: element (i, j) is Data[i*Stride+j].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float32
}

// Dense views the start of data as a matrix with no gap between rows.
func Dense(rows, cols int, data []float32) Matrix {
	return Matrix{rows, cols, cols, data[:rows*cols]}
}

// Resize makes m a dense matrix of the given shape and unspecified contents.
// It allocates only if m's storage is too small.
func (m *Matrix) Resize(rows, cols int) {
	if cap(m.Data) < rows*cols {
		m.Data = make([]float32, rows*cols)
	}
	*m = Dense(rows, cols, m.Data)
}

// Row returns row i.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// RowRange views the rows in [from, to).
func (m Matrix) RowRange(from, to int) Matrix {
	if from < 0 || from > to || to > m.Rows {
		panic("vec: rows out of range")
	}
	return Matrix{to - from, m.Cols, m.Stride, m.Data[min(from*m.Stride, len(m.Data)):]}
}

// ColRange views the columns in [from, to).
func (m Matrix) ColRange(from, to int) Matrix {
	if from < 0 || from > to || to > m.Cols {
		panic("vec: columns out of range")
	}
	return Matrix{m.Rows, to - from, m.Stride, m.Data[min(from, len(m.Data)):]}
}

// mustBe panics unless m has the given shape and the data to fill it, which
// the assembly takes on trust.
func (m Matrix) mustBe(rows, cols int) {
	if m.Rows != rows || m.Cols != cols {
		panic("vec: shapes do not match")
	}
	if rows > 0 && cols > 0 && (m.Stride < 0 || (rows-1)*m.Stride+cols > len(m.Data)) {
		panic("vec: matrix is larger than its data")
	}
}

// Transpose sets dst to srcᵀ. They must not overlap.
func Transpose(dst, src Matrix) {
	dst.mustBe(src.Cols, src.Rows)
	i := 0
	for ; i+4 <= src.Rows; i += 4 {
		r0, r1, r2, r3 := src.Row(i), src.Row(i+1), src.Row(i+2), src.Row(i+3)
		for j := range r0 {
			out := (*[4]float32)(dst.Data[j*dst.Stride+i:])
			out[0], out[1], out[2], out[3] = r0[j], r1[j], r2[j], r3[j]
		}
	}
	for ; i < src.Rows; i++ {
		for j, v := range src.Row(i) {
			dst.Data[j*dst.Stride+i] = v
		}
	}
}
