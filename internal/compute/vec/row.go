package vec

import "math"

// Block is the number of values that BlockMax reduces to one.
const Block = 64

// Blocks returns the number of blocks in n values. The last may be short.
func Blocks(n int) int { return (n + Block - 1) / Block }

// BlockMax sets dst[i] to the largest value in block i of x. A NaN may be passed over.
func BlockMax(dst, x []float32) {
	if len(dst) != Blocks(len(x)) {
		panic("vec: lengths differ")
	}
	active.blockMax(dst, x)
}

func blockMaxPlain(dst, x []float32) {
	for i := range dst {
		dst[i] = maxPlain(x[i*Block : min(len(x), (i+1)*Block)])
	}
}

// ExpTotal sets dst to e^(x+shift) and returns its sum, which stays accurate
// when one term dwarfs thousands of others. No x+shift may be positive.
func ExpTotal(dst, x []float32, shift float32) float64 {
	sameLength(dst, x)
	return active.expTotal(dst, x, shift)
}

func expTotalPlain(dst, x []float32, shift float32) float64 {
	total := 0.0
	for from := 0; from < len(x); from += Block {
		to := min(len(x), from+Block)
		total += float64(expSumPlain(dst[from:to], x[from:to], shift))
	}
	return total
}

// SumExp is ExpTotal for a caller that wants only the sum. It may write to work, which must be as long as x.
func SumExp(work, x []float32, shift float32) float64 {
	sameLength(work, x)
	if active.sumExp == nil {
		return active.expTotal(work, x, shift)
	}
	return active.sumExp(x, shift)
}

// Excess returns the sum of max(x - level, 0).
func Excess(x []float32, level float32) float64 { return active.excess(x, level) }

func excessPlain(x []float32, level float32) float64 {
	total := 0.0
	for _, v := range x {
		if v > level {
			total += float64(v - level)
		}
	}
	return total
}

// MaxBelow returns the largest value of x that is less than limit, or -Inf.
func MaxBelow(x []float32, limit float32) float32 { return active.maxBelow(x, limit) }

func maxBelowPlain(x []float32, limit float32) float32 {
	best := float32(math.Inf(-1))
	for _, v := range x {
		if v < limit && v > best {
			best = v
		}
	}
	return best
}

// Find returns the index of the first element of x that equals value, or -1.
func Find(x []float32, value float32) int { return active.find(x, value) }

func findPlain(x []float32, value float32) int {
	for i, v := range x {
		if v == value {
			return i
		}
	}
	return -1
}

// LogProbs sets dst to the logarithms of the probabilities p, which hold no NaN.
// It gives -Inf for one that is at most floor or 2e-38, and 0 for one above 1.
func LogProbs(dst, p []float32, floor float32) {
	sameLength(dst, p)
	active.logProbs(dst, p, max(floor, 2e-38))
}

func logProbsPlain(dst, p []float32, floor float32) {
	for i, v := range p {
		dst[i] = float32(math.Inf(-1))
		if v := min(v, 1); v > floor {
			dst[i] = float32(math.Log(float64(v)))
		}
	}
}
