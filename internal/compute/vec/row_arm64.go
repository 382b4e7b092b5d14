//go:build !purego

package vec

import "math"

func blockMaxNEON(dst, x []float32) {
	whole := len(x) / Block
	wholeBlockMaxNEON(dst[:whole], x)
	if whole < len(dst) {
		dst[whole] = maxNEON(x[whole*Block:])
	}
}

//go:noescape
func wholeBlockMaxNEON(dst, x []float32)

//go:noescape
func expTotalNEON(dst, x []float32, shift float32) float64

//go:noescape
func excessNEON(x []float32, level float32) float64

//go:noescape
func maxBelowNEON(x []float32, limit float32) float32

//go:noescape
func findNEON(x []float32, value float32) int

//go:noescape
func logProbsNEON(dst, p []float32, floor float32)

// What the assembly reads. The methods are explained in gen/row.go.
//
//nolint:unused // the linter does not look into assembly
var (
	// The last six are a minimax polynomial for 2^r on [-1/2, 1/2].
	expTotalConstants = [...]float32{
		-88, math.Log2E, 3<<22 + 127, 0.00132647271,
		0.00967151265, 0.0555073374, 0.240222421, 0.693146978,
		1,
	}
	logConstants = [...]float32{
		math.Sqrt2 / 2, math.Ln2, 1, 2.0 / 9,
		2.0 / 7, 2.0 / 5, 2.0 / 3, 2,
	}
)
