package vec

import "math"

// AdamStep holds the constants of one update. Rate and Epsilon include the
// correction for the moments' bias.
type AdamStep struct {
	GradScale, Beta1, Beta2, Rate, Epsilon float32
}

// tinyMoment is where a decaying moment is cut to zero, before it becomes a
// subnormal number, on which processors are many times slower.
const tinyMoment = 1e-30

// Adam updates the moments m and v from the gradient g*GradScale, then
// subtracts Rate * m / (√v + Epsilon) from w.
func Adam(w, g, m, v []float32, s AdamStep) {
	sameLength(w, g)
	sameLength(w, m)
	sameLength(w, v)
	active.adam(w, g, m, v, s.GradScale, s.Beta1, s.Beta2, s.Rate, s.Epsilon)
}

func adamPlain(w, g, m, v []float32, gradScale, beta1, beta2, rate, epsilon float32) {
	for i := range w {
		grad := g[i] * gradScale
		m[i] = flushTiny(grad + beta1*(m[i]-grad))
		v[i] = flushTiny(beta2*v[i] + (1-beta2)*grad*grad)
		w[i] -= rate * m[i] / (float32(math.Sqrt(float64(v[i]))) + epsilon)
	}
}

func flushTiny(x float32) float32 {
	if -tinyMoment < x && x < tinyMoment {
		return 0
	}
	return x
}
