//go:build !purego

package vec

import (
	"math"

	"golang.org/x/sys/cpu"
)

// Every arm64 processor that runs Go has NEON.
func assembly() []kernels {
	neon := kernels{
		name: "NEON",

		add: addNEON, sub: subNEON, mul: mulNEON, mulAdd: mulAddNEON,
		sigmoidGrad: sigmoidGradNEON, tanhGrad: tanhGradNEON, reluGrad: reluGradNEON,
		axpy: axpyNEON, affine: affineNEON, adam: adamNEON,

		dot: dotNEON, sum: sumNEON, max: maxNEON, absMax: absMaxNEON,

		sigmoid: sigmoidNEON, tanh: tanhNEON, relu: reluNEON,
		gelu: geluNEON, geluTanh: geluTanhNEON, silu: siluNEON, expSum: expSumNEON,

		stripFloat32: stripFloat32NEON, stripBFloat16: stripBFloat16NEON, stripFloat16: stripFloat16NEON,
		stripInt8: stripInt8NEON, quantize: quantizeNEON,

		gatherLanes: 8, dotRows: dotRowsNEON, sumRows: sumRowsNEON, prefetch: prefetchPlain,

		blockMax: blockMaxNEON, expTotal: expTotalNEON, excess: excessNEON,
		maxBelow: maxBelowNEON, find: findNEON, logProbs: logProbsNEON,
	}
	if !cpu.ARM64.HasASIMDDP {
		return []kernels{neon}
	}
	dotting := neon
	dotting.name, dotting.stripInt8 = "NEON with dot products", stripInt8DotNEON
	return []kernels{dotting, neon}
}

// stripFloat32NEON makes up for NEON's lack of masked loads. The assembly reads
// stripCols columns and stores s.cols, so only a read past the end of b matters.
func stripFloat32NEON(dst, a, b []float32, s strip) {
	if (s.depth-1)*s.bStride+stripCols <= len(b) {
		stripPaddedNEON(dst, a, b, s)
		return
	}
	// Weights are padded, so this is a block of a MatMul.
	var padded [blockDepth * stripCols]float32
	for k := range s.depth {
		copy(padded[k*stripCols:], b[k*s.bStride:][:s.cols])
	}
	s.bStride = stripCols
	stripPaddedNEON(dst, a, padded[:], s)
}

// What the assembly reads. The constants are explained in gen/activation.go.
//
//nolint:unused // the linter does not look into assembly
var (
	_ stripFields

	expConstants = [...]float32{
		-88, 89, 3<<22 + 127, math.Log2E,
		ln2High, math.Ln2 - ln2High, 1.0 / 5040, 1.0 / 720,
		1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2,
		1, 2, 0, 20,
	}
	geluConstants = [...]float32{
		0.3275911 / math.Sqrt2,
		1.061405429 / 2, -1.453152027 / 2, 1.421413741 / 2, -0.284496736 / 2, 0.254829592 / 2,
		-0.5,
	}
	geluTanhConstants = [...]float32{0.044715 * geluTanhSlope, geluTanhSlope}
	quantizeConstants = [...]float32{int8Limit / inputLength, leastInputScale * int8Limit, int8Limit, 1.0 / int8Limit}
	tinyMomentNEON    = float32(tinyMoment)
)

const (
	ln2High       = 0.693359375
	geluTanhSlope = 2 * math.Sqrt2 / math.SqrtPi
)

// stripFields puts the offsets of strip's fields into go_asm.h, as an alias does not.
type stripFields strip
