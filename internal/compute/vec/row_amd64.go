//go:build !purego

package vec

func fastestRow() rowKernels {
	if !hasAVX2 {
		return plainRow
	}
	return rowKernels{
		blockMax: blockMaxAVX2, expTotal: expTotalAVX2, excess: excessAVX2,
		maxBelow: maxBelowAVX2, find: findAVX2, logProbs: logProbsAVX2, sumExp: sumExpAVX2,
	}
}
