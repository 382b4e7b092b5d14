package vec

import "math"

// Add sets dst to a + b.
func Add(dst, a, b []float32) {
	sameLength(dst, a)
	sameLength(dst, b)
	active.add(dst, a, b)
}

func addPlain(dst, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

// Sub sets dst to a - b.
func Sub(dst, a, b []float32) {
	sameLength(dst, a)
	sameLength(dst, b)
	active.sub(dst, a, b)
}

func subPlain(dst, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

// Mul sets dst to a * b, element by element.
func Mul(dst, a, b []float32) {
	sameLength(dst, a)
	sameLength(dst, b)
	active.mul(dst, a, b)
}

func mulPlain(dst, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// MulAdd adds a * b to dst, element by element.
func MulAdd(dst, a, b []float32) {
	sameLength(dst, a)
	sameLength(dst, b)
	active.mulAdd(dst, a, b)
}

func mulAddPlain(dst, a, b []float32) {
	for i := range dst {
		dst[i] += a[i] * b[i]
	}
}

// Axpy adds alpha * x to dst.
func Axpy(dst []float32, alpha float32, x []float32) {
	sameLength(dst, x)
	active.axpy(dst, alpha, x)
}

func axpyPlain(dst []float32, alpha float32, x []float32) {
	for i := range dst {
		dst[i] += alpha * x[i]
	}
}

// Affine sets dst to x*scale + shift.
func Affine(dst, x []float32, scale, shift float32) {
	sameLength(dst, x)
	active.affine(dst, x, scale, shift)
}

func affinePlain(dst, x []float32, scale, shift float32) {
	for i := range dst {
		dst[i] = x[i]*scale + shift
	}
}

// Dot returns the inner product of a and b.
func Dot(a, b []float32) float32 {
	sameLength(a, b)
	return active.dot(a, b)
}

func dotPlain(a, b []float32) float32 {
	var sum float64
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return float32(sum)
}

// Sum returns the sum of x.
func Sum(x []float32) float32 { return active.sum(x) }

func sumPlain(x []float32) float32 {
	var sum float64
	for _, v := range x {
		sum += float64(v)
	}
	return float32(sum)
}

// Max returns the largest value of x, or -Inf if x is empty. A NaN may be passed over.
func Max(x []float32) float32 { return active.max(x) }

func maxPlain(x []float32) float32 {
	best := float32(math.Inf(-1))
	for _, v := range x {
		if v > best {
			best = v
		}
	}
	return best
}

func absMaxPlain(x []float32) float32 {
	var best float32
	for _, v := range x {
		best = max(best, v, -v)
	}
	return best
}
