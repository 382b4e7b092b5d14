//go:build !purego

package vec

import "golang.org/x/sys/cpu"

func assembly() []kernels {
	// Every processor with AVX2 also has F16C, which x/sys does not report.
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	return []kernels{{
		name: "AVX2",

		add: addAVX2, sub: subAVX2, mul: mulAVX2, mulAdd: mulAddAVX2,
		sigmoidGrad: sigmoidGradAVX2, tanhGrad: tanhGradAVX2, reluGrad: reluGradAVX2,
		axpy: axpyAVX2, affine: affineAVX2, adam: adamAVX2,

		dot: dotAVX2, sum: sumAVX2, max: maxAVX2, absMax: absMaxAVX2,

		sigmoid: sigmoidAVX2, tanh: tanhAVX2, relu: reluAVX2,
		gelu: geluAVX2, geluTanh: geluTanhAVX2, silu: siluAVX2, expSum: expSumAVX2,

		stripFloat32: stripFloat32AVX2, stripBFloat16: stripBFloat16AVX2, stripFloat16: stripFloat16AVX2,
		stripInt8: stripInt8AVX2, quantize: quantizeAVX2,
		spanFloat32: spanFloat32AVX2, spanBFloat16: spanBFloat16AVX2, spanFloat16: spanFloat16AVX2,

		dotRows: dotRowsAVX2, sumRows: sumRowsAVX2,

		blockMax: blockMaxAVX2, expTotal: expTotalAVX2, sumExp: sumExpAVX2, excess: excessAVX2,
		maxBelow: maxBelowAVX2, find: findAVX2, logProbs: logProbsAVX2,
	}}
}
