package vec

// kernels is one implementation of the inner loops. The exported functions
// check lengths and call the active one, which trusts its arguments.
type kernels struct {
	name string

	add, sub, mul, mulAdd           func(dst, a, b []float32)
	sigmoidGrad, tanhGrad, reluGrad func(dst, dy, y []float32)
	axpy                            func(dst []float32, alpha float32, x []float32)
	affine                          func(dst, x []float32, scale, shift float32)
	adam                            func(w, g, m, v []float32, gradScale, beta1, beta2, rate, epsilon float32)

	dot              func(a, b []float32) float32
	sum, max, absMax func(x []float32) float32

	sigmoid, tanh, relu, gelu, geluTanh, silu func(dst, x []float32)
	expSum                                    func(dst, x []float32, shift float32) float32

	stripFloat32                func(dst, a, b []float32, s strip)
	stripBFloat16, stripFloat16 func(dst, a []float32, b []uint16, s strip)
	stripInt8                   func(dst []float32, a []block, b []uint8, colScale []float32, s strip)
	quantize                    func(dst []block, x, gains []float32)

	// A span is a strip of spanCols columns. It takes up to so many rows, and is nil where that is none.
	spanRows, spanInt8Rows    int
	spanFloat32               func(dst, a, b []float32, s strip)
	spanBFloat16, spanFloat16 func(dst, a []float32, b []uint16, s strip)
	spanInt8                  func(dst []float32, a []block, b []uint8, colScale []float32, s strip)

	gatherLanes      int // dotRows and sumRows take rows whose length is a multiple of it
	dotRows, sumRows func(dst, x, table []float32, stride int, rows []int32)
	prefetch         func(x []float32)

	// The loops that a search runs over a row of logits.
	blockMax func(dst, x []float32)
	expTotal func(dst, x []float32, shift float32) float64
	sumExp   func(x []float32, shift float32) float64 // nil where expTotal serves
	excess   func(x []float32, level float32) float64
	maxBelow func(x []float32, limit float32) float32
	find     func(x []float32, value float32) int
	logProbs func(dst, p []float32, floor float32)
}

var plain = kernels{
	name: "plain Go",

	add: addPlain, sub: subPlain, mul: mulPlain, mulAdd: mulAddPlain,
	sigmoidGrad: sigmoidGradPlain, tanhGrad: tanhGradPlain, reluGrad: reluGradPlain,
	axpy: axpyPlain, affine: affinePlain, adam: adamPlain,

	dot: dotPlain, sum: sumPlain, max: maxPlain, absMax: absMaxPlain,

	sigmoid: sigmoidPlain, tanh: tanhPlain, relu: reluPlain,
	gelu: geluPlain, geluTanh: geluTanhPlain, silu: siluPlain, expSum: expSumPlain,

	stripFloat32: stripFloat32Plain, stripBFloat16: stripBFloat16Plain, stripFloat16: stripFloat16Plain,
	stripInt8: stripInt8Plain, quantize: quantizePlain,

	gatherLanes: 1, dotRows: dotRowsPlain, sumRows: sumRowsPlain, prefetch: prefetchPlain,

	blockMax: blockMaxPlain, expTotal: expTotalPlain, excess: excessPlain,
	maxBelow: maxBelowPlain, find: findPlain, logProbs: logProbsPlain,
}

// tables are the implementations that the processor supports, the fastest first.
var tables = append(assembly(), plain)

var active = tables[0]

// Path names the implementation in use, such as "AVX-512 with VNNI", "AVX2", "NEON" or "plain Go".
func Path() string { return active.name }

func sameLength(a, b []float32) {
	if len(a) != len(b) {
		panic("vec: lengths differ")
	}
}
