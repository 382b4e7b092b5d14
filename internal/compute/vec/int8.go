package vec

import "math"

// Int8 weights are multiplied by 16-bit inputs. Without dot-product
// instructions that is as fast as 8-bit inputs, and it leaves room for the few
// huge activations that Transformers have.

const int8Limit = 127

// pairs is the depth of an integer product, which takes inputs two at a time.
func pairs(in int) int { return ceilDiv(in, 2) }

// int8Slot places input k of one output in its panel, next to the other of its pair.
func int8Slot(lane, k int) int { return k/2*2*PanelRows + 2*lane + k%2 }

func packInt8(dst []int8, scales []float32, panel Matrix) {
	for lane := range panel.Rows {
		row := panel.Row(lane)
		var inverse float32
		scales[lane], inverse = scaleTo(int8Limit, row)
		for k, v := range row {
			dst[int8Slot(lane, k)] = int8(round(v * inverse))
		}
	}
}

// scaleTo returns the scale that maps ±limit onto the range of x, and its inverse.
func scaleTo(limit float32, x []float32) (scale, inverse float32) {
	size := active.absMax(x)
	if size < 1e-30 {
		return 0, 0
	}
	return size / limit, limit / size
}

// round gives the nearest integer, ties to even, for |x| < 2^22.
func round(x float32) int32 {
	const magic = 3 << 22 // adding it leaves the integer in the low bits
	return int32(math.Float32bits(x+magic) - math.Float32bits(magic))
}

// Quantized is the input of int8 weights: rows of 16-bit integers, each with a
// scale. The zero value is ready for Resize.
type Quantized struct {
	cols   int
	values []int16
	scales []float32
}

// Resize gives q a shape and unspecified contents, reusing its storage.
func (q *Quantized) Resize(rows, cols int) {
	size := rows * 2 * pairs(cols)
	if cap(q.values) < size {
		q.values = make([]int16, size)
	}
	if cap(q.scales) < rows {
		q.scales = make([]float32, rows)
	}
	q.cols, q.values, q.scales = cols, q.values[:size], q.scales[:rows]
}

// SetRow rounds x into row i. Goroutines may set different rows at once.
func (q *Quantized) SetRow(i int, x []float32) {
	// The limit keeps a whole row's sum of products within 32 bits.
	limit := min(math.MaxInt16, math.MaxInt32/int8Limit/q.cols)
	var inverse float32
	q.scales[i], inverse = scaleTo(float32(limit), x[:q.cols])
	active.quantize(q.values[i*2*pairs(q.cols):][:q.cols], x[:q.cols], inverse)
}

func quantizePlain(dst []int16, x []float32, scale float32) {
	for i, v := range x {
		dst[i] = int16(round(v * scale))
	}
}

// ApplyQuantized is Apply for Int8 weights.
func (w *Weights) ApplyQuantized(dst Matrix, x *Quantized, from int, accumulate bool) {
	if w.format != Int8 || x.cols != w.in || len(x.scales) != dst.Rows {
		panic("vec: quantized input does not match the weights")
	}
	depth := pairs(w.in)
	s := strip{depth: depth, aStride: depth, accumulate: accumulate}
	w.eachStrip(dst, from, s, func(dst []float32, row, first int, s strip) {
		active.stripInt8(dst, x.values[row*2*depth:], w.bytes[first*2*depth:], x.scales[row:], w.scales[first:], s)
	})
}

func stripInt8Plain(dst []float32, a []int16, b []int8, rowScale, colScale []float32, s strip) {
	for i := range s.rows {
		var totals [stripCols]int32
		for k := range s.depth {
			x, w := a[2*(i*s.aStride+k):], (*[2 * stripCols]int8)(b[k*2*stripCols:])
			for j := range totals {
				totals[j] += int32(x[0])*int32(w[2*j]) + int32(x[1])*int32(w[2*j+1])
			}
		}
		var sums [stripCols]float32
		for j, total := range totals {
			sums[j] = float32(total) * colScale[j] * rowScale[i]
		}
		storeSums(dst[i*s.dstStride:], &sums, s)
	}
}
