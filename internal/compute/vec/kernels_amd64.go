//go:build !purego

package vec

import (
	"math"

	"golang.org/x/sys/cpu"
)

func assembly() []kernels {
	// Every processor with AVX2 also has F16C, which x/sys does not report.
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := kernels{
		name: "AVX2",

		add: addAVX2, sub: subAVX2, mul: mulAVX2, mulAdd: mulAddAVX2,
		sigmoidGrad: sigmoidGradAVX2, tanhGrad: tanhGradAVX2, reluGrad: reluGradAVX2,
		axpy: axpyAVX2, affine: affineAVX2, adam: adamAVX2,

		dot: dotAVX2, sum: sumAVX2, max: maxAVX2, absMax: absMaxAVX2,

		sigmoid: sigmoidAVX2, tanh: tanhAVX2, relu: reluAVX2,
		gelu: geluAVX2, geluTanh: geluTanhAVX2, silu: siluAVX2, expSum: expSumAVX2,

		stripFloat32: stripFloat32AVX2, stripBFloat16: stripBFloat16AVX2, stripFloat16: stripFloat16AVX2,
		stripInt8: stripInt8AVX2, quantize: quantizeAVX2,
		spanRows: 1, spanFloat32: spanFloat32AVX2, spanBFloat16: spanBFloat16AVX2, spanFloat16: spanFloat16AVX2,

		gatherLanes: 8, dotRows: dotRowsAVX2, sumRows: sumRowsAVX2, prefetch: prefetchAVX2,

		blockMax: blockMaxAVX2, expTotal: expTotalAVX2, sumExp: sumExpAVX2, excess: excessAVX2,
		maxBelow: maxBelowAVX2, find: findAVX2, logProbs: logProbsAVX2,
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512BW || !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512VL {
		return []kernels{avx2}
	}
	wide := widened(avx2)
	if !cpu.X86.HasAVX512VNNI {
		return []kernels{wide, avx2}
	}
	vnni := wide
	vnni.name = "AVX-512 with VNNI"
	vnni.spanInt8Rows, vnni.spanInt8 = math.MaxInt, spanInt8AVX512
	return []kernels{vnni, wide, avx2}
}

// widened returns k with the kernels that are written for AVX-512 too.
func widened(k kernels) kernels {
	k.name = "AVX-512"
	k.sigmoid, k.tanh, k.relu, k.expSum = sigmoidAVX512, tanhAVX512, reluAVX512, expSumAVX512
	k.gelu, k.geluTanh, k.silu = geluAVX512, geluTanhAVX512, siluAVX512
	k.spanRows = math.MaxInt
	k.spanFloat32, k.spanBFloat16, k.spanFloat16 = spanFloat32AVX512, spanBFloat16AVX512, spanFloat16AVX512
	k.quantize = quantizeInPairs
	k.gatherLanes = 16
	k.dotRows, k.sumRows = dotRowsAVX512, sumRowsAVX512
	k.blockMax, k.expTotal, k.sumExp, k.excess = blockMaxAVX512, expTotalAVX512, sumExpAVX512, excessAVX512
	return k
}

// quantizeInPairs makes up for the assembly's taking two blocks at a time.
func quantizeInPairs(dst []block, x, gains []float32) {
	even := len(dst) &^ 1
	quantizeAVX512(dst[:even], x, gains)
	if even < len(dst) {
		quantizeAVX2(dst[even:], x[even*blockInputs:], gains[even*blockInputs:])
	}
}
