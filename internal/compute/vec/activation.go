package vec

import "math"

// Exp sets dst to e^x. Results under 1e-37 may become 0, and over 2e38 +Inf.
func Exp(dst, x []float32) {
	sameLength(dst, x)
	active.expSum(dst, x, 0)
}

// Softmax sets dst to e^x / Σ e^x and returns ln Σ e^x. Entries may be -Inf,
// so long as one is finite.
func Softmax(dst, x []float32) (logSumExp float32) {
	peak, sum := softmax(dst, x)
	return peak + float32(math.Log(float64(sum)))
}

// SoftmaxRows replaces each row of m by its softmax.
func SoftmaxRows(m Matrix) {
	for i := range m.Rows {
		softmax(m.Row(i), m.Row(i))
	}
}

func softmax(dst, x []float32) (peak, sum float32) {
	sameLength(dst, x)
	peak = active.max(x)
	sum = active.expSum(dst, x, -peak)
	active.affine(dst, dst, 1/sum, 0)
	return peak, sum
}

// expSumPlain sets dst to e^(x+shift) and returns its sum.
func expSumPlain(dst, x []float32, shift float32) float32 {
	for i, v := range x {
		dst[i] = float32(math.Exp(float64(v + shift)))
	}
	return sumPlain(dst)
}

func logistic(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }

// Sigmoid sets dst to 1 / (1 + e^-x).
func Sigmoid(dst, x []float32) {
	sameLength(dst, x)
	active.sigmoid(dst, x)
}

func sigmoidPlain(dst, x []float32) {
	for i, v := range x {
		dst[i] = logistic(v)
	}
}

// SigmoidGrad sets dst to the gradient of Sigmoid's input, given its output y and y's gradient.
func SigmoidGrad(dst, dy, y []float32) {
	sameLength(dst, dy)
	sameLength(dst, y)
	active.sigmoidGrad(dst, dy, y)
}

func sigmoidGradPlain(dst, dy, y []float32) {
	for i := range dst {
		dst[i] = dy[i] * y[i] * (1 - y[i])
	}
}

// Tanh sets dst to tanh x.
func Tanh(dst, x []float32) {
	sameLength(dst, x)
	active.tanh(dst, x)
}

func tanhPlain(dst, x []float32) {
	for i, v := range x {
		dst[i] = float32(math.Tanh(float64(v)))
	}
}

// TanhGrad sets dst to the gradient of Tanh's input, given its output y and y's gradient.
func TanhGrad(dst, dy, y []float32) {
	sameLength(dst, dy)
	sameLength(dst, y)
	active.tanhGrad(dst, dy, y)
}

func tanhGradPlain(dst, dy, y []float32) {
	for i := range dst {
		dst[i] = dy[i] * (1 - y[i]*y[i])
	}
}

// ReLU sets dst to max(x, 0).
func ReLU(dst, x []float32) {
	sameLength(dst, x)
	active.relu(dst, x)
}

func reluPlain(dst, x []float32) {
	for i, v := range x {
		dst[i] = max(v, 0)
	}
}

// ReLUGrad sets dst to the gradient of ReLU's input, given its output y and y's gradient.
func ReLUGrad(dst, dy, y []float32) {
	sameLength(dst, dy)
	sameLength(dst, y)
	active.reluGrad(dst, dy, y)
}

func reluGradPlain(dst, dy, y []float32) {
	for i := range dst {
		if y[i] > 0 {
			dst[i] = dy[i]
		} else {
			dst[i] = 0
		}
	}
}

// GELU sets dst to x Φ(x), where Φ is the normal distribution function.
func GELU(dst, x []float32) {
	sameLength(dst, x)
	active.gelu(dst, x)
}

func geluPlain(dst, x []float32) {
	for i, v := range x {
		dst[i] = v * float32(math.Erfc(-float64(v)/math.Sqrt2)) / 2
	}
}

// GELUTanh sets dst to x/2 (1 + tanh(√(2/π) (x + 0.044715 x³))), which is close to GELU.
func GELUTanh(dst, x []float32) {
	sameLength(dst, x)
	active.geluTanh(dst, x)
}

func geluTanhPlain(dst, x []float32) {
	for i, v := range x {
		dst[i] = v * logistic(2*math.Sqrt2/math.SqrtPi*(v+0.044715*v*v*v))
	}
}

// SiLU sets dst to x / (1 + e^-x), also called swish.
func SiLU(dst, x []float32) {
	sameLength(dst, x)
	active.silu(dst, x)
}

func siluPlain(dst, x []float32) {
	for i, v := range x {
		dst[i] = v * logistic(v)
	}
}
