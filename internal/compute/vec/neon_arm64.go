//go:build !purego

package vec

//go:noescape
func addNEON(dst, a, b []float32)

//go:noescape
func subNEON(dst, a, b []float32)

//go:noescape
func mulNEON(dst, a, b []float32)

//go:noescape
func mulAddNEON(dst, a, b []float32)

//go:noescape
func axpyNEON(dst []float32, alpha float32, x []float32)

//go:noescape
func affineNEON(dst, x []float32, scale, shift float32)

//go:noescape
func dotNEON(a, b []float32) float32

//go:noescape
func sumNEON(x []float32) float32

//go:noescape
func maxNEON(x []float32) float32

//go:noescape
func absMaxNEON(x []float32) float32

//go:noescape
func adamNEON(w, grad, m, v []float32, gradScale, beta1, beta2, rate, epsilon float32)

//go:noescape
func expSumNEON(dst, x []float32, shift float32) float32

//go:noescape
func sigmoidNEON(dst, x []float32)

//go:noescape
func siluNEON(dst, x []float32)

//go:noescape
func tanhNEON(dst, x []float32)

//go:noescape
func reluNEON(dst, x []float32)

//go:noescape
func geluNEON(dst, x []float32)

//go:noescape
func geluTanhNEON(dst, x []float32)

//go:noescape
func sigmoidGradNEON(dst, dy, y []float32)

//go:noescape
func tanhGradNEON(dst, dy, y []float32)

//go:noescape
func reluGradNEON(dst, dy, y []float32)

//go:noescape
func stripPaddedNEON(dst, a, b []float32, s strip)

//go:noescape
func stripBFloat16NEON(dst, a []float32, b []uint16, s strip)

//go:noescape
func stripFloat16NEON(dst, a []float32, b []uint16, s strip)

//go:noescape
func stripInt8NEON(dst []float32, a []block, b []uint8, colScale []float32, s strip)

//go:noescape
func stripInt8DotNEON(dst []float32, a []block, b []uint8, colScale []float32, s strip)

//go:noescape
func quantizeNEON(dst []block, x, gains []float32)

//go:noescape
func dotRowsNEON(dst, x, table []float32, stride int, rows []int32)

//go:noescape
func sumRowsNEON(dst, x, table []float32, stride int, rows []int32)
