package vec

import "math"

// Int8 weights are multiplied by 8-bit inputs, which have a scale for each block
// of 32, since Transformers have a few huge activations.
//
// AVX2 multiplies bytes twice as fast if it may keep sums in 16 bits. One such sum
// takes half of a block: the first or the last two of every four inputs. Both sides
// are scaled so that the product of their halves' lengths, which bounds that sum,
// fits. So every processor finds the same, exact integers.
const (
	blockInputs = 32
	groupInputs = 4 // those of one output that lie together
	blockBytes  = blockInputs * PanelRows

	// The lengths are before rounding, which adds up to 2, and 217·151 = 2¹⁵ - 1.
	weightLength, inputLength = 214.9, 148.9
	// int8Limit bounds a weight, and the sizes of two neighbouring inputs together.
	int8Limit = 127
	// weightZero is added to a weight, as AVX2 wants one side unsigned.
	weightZero = 128
	// leastInputScale keeps the squares that matter from underflowing.
	leastInputScale = 1e-17
)

// A block is some inputs, rounded. It is an alias so that the generated declarations can spell it out.
type block = struct {
	values [blockInputs]int8
	starts [2]int16 // of each half's sum: what cancels weightZero, modulo 2¹⁶
	scale  float32
	start  int32 // the same for one sum of the whole block
}

func blocksOf(in int) int { return ceilDiv(in, blockInputs) }

// int8Slot places input k of one output in its panel.
func int8Slot(lane, k int) int {
	return k/groupInputs*groupInputs*PanelRows + groupInputs*lane + k%groupInputs
}

// longerHalf returns the squared length of the longer half of a block.
func longerHalf(x *[blockInputs]float32) float32 {
	var first, last float32
	for k := 0; k < blockInputs; k += groupInputs {
		first += x[k]*x[k] + x[k+1]*x[k+1]
		last += x[k+2]*x[k+2] + x[k+3]*x[k+3]
	}
	return max(first, last)
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// round gives the nearest integer, ties to even, for |x| < 2^22.
func round(x float32) int32 {
	const magic = 3 << 22 // adding it leaves the integer in the low bits
	return int32(math.Float32bits(x+magic) - math.Float32bits(magic))
}

func packInt8(dst []uint8, scales []float32, panel Matrix) {
	padded := make([]float32, blocksOf(panel.Cols)*blockInputs)
	for lane := range panel.Rows {
		size := max(active.absMax(panel.Row(lane)), 1e-30)
		active.affine(padded[:panel.Cols], panel.Row(lane), int8Limit/size, 0)
		longest := float32(weightLength * weightLength)
		for k := 0; k < len(padded); k += blockInputs {
			longest = max(longest, longerHalf((*[blockInputs]float32)(padded[k:])))
		}
		shrink := weightLength / sqrt(longest)
		scales[lane] = size / int8Limit / shrink
		for k := 0; k < len(padded); k += groupInputs {
			group := (*[groupInputs]uint8)(dst[int8Slot(lane, k):])
			for i, v := range (*[groupInputs]float32)(padded[k:]) {
				group[i] = uint8(round(v*shrink) + weightZero)
			}
		}
	}
}

// Quantized is the input of int8 weights. The zero value is ready for Resize.
type Quantized struct {
	rows, cols int
	blocks     []block
}

// Resize gives q a shape and unspecified contents, reusing its storage.
func (q *Quantized) Resize(rows, cols int) {
	size := rows * blocksOf(cols)
	if cap(q.blocks) < size {
		q.blocks = make([]block, size)
	}
	q.rows, q.cols = rows, cols
	q.blocks = q.blocks[:size]
}

// SetRow rounds x, times gains element by element, into row i. Goroutines may set different rows at once.
func (q *Quantized) SetRow(i int, x, gains []float32) {
	sameLength(x[:q.cols], gains)
	row, whole := q.blocks[i*blocksOf(q.cols):][:blocksOf(q.cols)], q.cols/blockInputs
	active.quantize(row[:whole], x, gains)
	if whole < len(row) {
		var lastX, lastGains [blockInputs]float32
		copy(lastX[:], x[whole*blockInputs:q.cols])
		copy(lastGains[:], gains[whole*blockInputs:])
		quantizePlain(row[whole:], lastX[:], lastGains[:])
	}
}

func quantizePlain(dst []block, x, gains []float32) {
	for i := range dst {
		var v [blockInputs]float32
		mulPlain(v[:], x[i*blockInputs:], gains[i*blockInputs:])
		size := max(sqrt(longerHalf(&v))*(int8Limit/inputLength), leastInputScale*int8Limit)
		for k := 0; k < blockInputs; k += 2 {
			size = max(size, max(v[k]+v[k+1], -v[k]-v[k+1], v[k]-v[k+1], v[k+1]-v[k]))
		}
		b, inverse := &dst[i], int8Limit/size
		*b = block{scale: size * (1.0 / int8Limit)}
		for k := range v {
			b.values[k] = int8(round(float32(v[k] * inverse)))
			b.starts[k/2%2] -= weightZero * int16(b.values[k])
			b.start -= weightZero * int32(b.values[k])
		}
	}
}

// ApplyQuantized is Apply for Int8 weights.
func (w *Weights) ApplyQuantized(dst Matrix, x *Quantized, from int, accumulate bool) {
	if w.format != Int8 || x.cols != w.in || x.rows != dst.Rows {
		panic("vec: quantized input does not match the weights")
	}
	const blockWords = 11
	depth := blocksOf(w.in)
	s := strip{depth: depth, aStride: depth * blockWords, accumulate: accumulate}
	w.eachStrip(dst, from, s, func(dst []float32, row, first int, s strip) {
		kernel := kernelFor(s, active.stripInt8, active.spanInt8)
		kernel(dst, x.blocks[row*depth:], w.bytes[first*depth*blockInputs:], w.scales[first:], s)
	})
}

func stripInt8Plain(dst []float32, a []block, b []uint8, colScale []float32, s strip) {
	for i := range s.rows {
		var sums [stripCols]float32
		for k := range s.depth {
			x := &a[i*s.depth+k]
			var totals [stripCols]int32
			for at := 0; at < blockInputs; at += groupInputs {
				x0, x1 := int32(x.values[at]), int32(x.values[at+1])
				x2, x3 := int32(x.values[at+2]), int32(x.values[at+3])
				w := (*[groupInputs * stripCols]uint8)(b[k*blockBytes+at*stripCols:])
				start := -weightZero * (x0 + x1 + x2 + x3)
				for j := range totals {
					totals[j] += start + x0*int32(w[4*j]) + x1*int32(w[4*j+1]) + x2*int32(w[4*j+2]) + x3*int32(w[4*j+3])
				}
			}
			for j, total := range totals {
				sums[j] += float32(total) * x.scale
			}
		}
		mulPlain(sums[:], sums[:], colScale)
		storeSums(dst[i*s.dstStride:], &sums, s)
	}
}
