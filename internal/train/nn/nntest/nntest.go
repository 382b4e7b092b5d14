// Package nntest checks gradients by finite differences.
package nntest

import (
	"math"
	"testing"
)

// CheckGradient compares every element of gradient with the slope of loss as the
// same element of values moves. The slope comes from a five-point stencil of
// the given step. Each must agree within tolerance times the largest of them.
func CheckGradient(t testing.TB, name string, values, gradient []float32, step, tolerance float64, loss func() float64) {
	t.Helper()
	slopes := make([]float64, len(values))
	var largest float64
	for i, v := range values {
		at := func(steps float64) float64 {
			values[i] = v + float32(steps*step)
			return loss()
		}
		slopes[i] = (8*(at(1)-at(-1)) - (at(2) - at(-2))) / (12 * step)
		values[i] = v
		largest = max(largest, math.Abs(slopes[i]))
	}
	if largest == 0 {
		t.Fatalf("the loss does not depend on %s", name)
	}
	for i, slope := range slopes {
		if !(math.Abs(float64(gradient[i])-slope) <= tolerance*largest) {
			t.Fatalf("%s[%d]: gradient %g, finite difference %g (largest %g)", name, i, gradient[i], slope, largest)
		}
	}
}

// Project returns Σ y·weights: a loss whose gradient by y is weights.
func Project(y, weights []float32) (loss float64) {
	for i, v := range y {
		loss += float64(v) * float64(weights[i])
	}
	return loss
}
