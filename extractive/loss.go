package extractive

import "math"

// A Loss is a term that [Episode.Gradient] adds to the policy gradient. It
// returns its value and sets gradient to its derivative by each affinity.
// Affinities are positive, and target is P_R, Eq. 1 of the lead-bias paper: the reward
// of each sentence alone, divided by the sum of those rewards. The three slices have one length.
type Loss func(gradient, affinities, target []float32) float64

// appendDistribution appends P_R for the first n sentences. A negative reward counts
// as zero. If no sentence earns any, all are zero.
func appendDistribution(dst []float32, reward Reward, n int) []float32 {
	var total float64
	alone := make([]int, 1)
	for alone[0] = 0; alone[0] < n; alone[0]++ {
		r := max(0, reward(alone))
		dst = append(dst, float32(r))
		total += r
	}
	if total > 0 {
		for i := len(dst) - n; i < len(dst); i++ {
			dst[i] = float32(float64(dst[i]) / total)
		}
	}
	return dst
}

// KL is the paper's auxiliary [Loss], Σ P_R·ln(P_R/P_M), where P_M is the
// affinities divided by their sum. It is zero if the target is all zeros.
func KL(gradient, affinities, target []float32) float64 {
	total, mass := sum64(affinities), sum64(target)
	var loss float64
	for i := range affinities {
		a, p := float64(affinities[i]), float64(target[i])
		gradient[i] = float32(mass/total - p/a)
		if p > 0 {
			loss += p * math.Log(p*total/a)
		}
	}
	return loss
}

// NegativeEntropy is the [Loss] that the paper compares [KL] with: Σ P_M·ln P_M.
// It spreads the affinities without regard to the target.
func NegativeEntropy(gradient, affinities, _ []float32) float64 {
	total := sum64(affinities)
	var loss float64
	for _, a := range affinities {
		p := float64(a) / total
		loss += p * math.Log(p)
	}
	for i, a := range affinities {
		gradient[i] = float32((math.Log(float64(a)/total) - loss) / total)
	}
	return loss
}

// crossEntropy is the mean loss of affinities as predictions of 0-or-1 labels.
func crossEntropy(gradient, affinities, labels []float32) float64 {
	n := float64(len(affinities))
	var loss float64
	for i := range affinities {
		a, y := float64(affinities[i]), float64(labels[i])
		loss -= (y*math.Log(a) + (1-y)*math.Log1p(-a)) / n
		gradient[i] = float32((a - y) / (a * (1 - a) * n))
	}
	return loss
}

func sum64(x []float32) (total float64) {
	for _, v := range x {
		total += float64(v)
	}
	return total
}
