package smoothing_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/plumb/plumb/smoothing"
)

var schemes = []smoothing.Scheme{{}, {Alpha: 0.1}, {Alpha: 0.3, WrongOnly: true}}

func TestLossAndGradient(t *testing.T) {
	const label = 2
	logits := []float32{0.5, -1.25, 2, 0, 3.5}
	for _, s := range schemes {
		targets, grad, at := make([]float32, len(logits)), make([]float32, len(logits)), make([]float64, len(logits))
		for i, x := range logits {
			at[i] = float64(x)
		}
		if err := s.Targets(targets, label); err != nil {
			t.Fatal(err)
		}
		crossEntropy := func(x []float64) (loss float64) {
			for i, target := range targets {
				loss -= float64(target) * (x[i] - floats.LogSumExp(x))
			}
			return loss
		}
		if loss, err := s.Loss(grad, logits, label); err != nil || math.Abs(loss-crossEntropy(at)) > 1e-5 {
			t.Errorf("%+v: got the loss %v and %v, want %v", s, loss, err, crossEntropy(at))
		}
		for i, want := range fd.Gradient(nil, crossEntropy, at, &fd.Settings{Formula: fd.Central}) {
			if math.Abs(float64(grad[i])-want) > 1e-5 {
				t.Errorf("%+v: gradient %d is %v, want %v", s, i, grad[i], want)
			}
		}
	}
}

func TestSmoothAndInvert(t *testing.T) {
	truth := []float32{1, 0, 0, 0, 0}
	for _, s := range schemes {
		p := slices.Clone(truth)
		if err := s.Smooth(p); err != nil {
			t.Fatal(err)
		}
		low, high := s.Bounds(len(p))
		if !floats.EqualApprox([]float64{low, high, s.Penalty(len(p))}, []float64{float64(p[1]), float64(p[0]), math.Log(float64(p[0] - p[1]))}, 1e-6) {
			t.Errorf("%+v: %v has the bounds %v and %v, and the penalty %v", s, p, low, high, s.Penalty(len(p)))
		}
		if err := s.Invert(p); err != nil || math.Abs(float64(p[0]-1)) > 1e-6 || !slices.Equal(p[1:], truth[1:]) {
			t.Errorf("%+v: inverted to %v with %v", s, p, err)
		}
	}
}

func TestBadSchemes(t *testing.T) {
	usual, two := smoothing.Scheme{Alpha: 0.1}, []float32{0.99, 0.01}
	_, shortGradient := usual.Loss(nil, two, 0)
	for want, err := range map[string]error{
		"alpha is 1":         smoothing.Scheme{Alpha: 1}.Smooth(two),
		"alpha is NaN":       smoothing.Scheme{Alpha: math.NaN()}.Invert(two),
		"no likelier":        smoothing.Scheme{Alpha: 0.6, WrongOnly: true}.Smooth(two),
		"has 1 tokens":       usual.Smooth(two[:1]),
		"label 2 is outside": usual.Targets(two, 2),
		"token 1 has":        usual.Invert(two),
		"gradient has 0":     shortGradient,
	} {
		if err == nil || !strings.Contains(err.Error(), want) || two[0] != 0.99 {
			t.Errorf("got %v and the error %v, want %q in it", two, err, want)
		}
	}
	if none, bad := smoothing.MaxLength(0, 10), smoothing.MaxLength(-1, 10); !math.IsInf(none, 1) || !math.IsNaN(bad) {
		t.Errorf("MaxLength is %v without smoothing, and %v for a bad alpha", none, bad)
	}
}

func ExampleScheme_Targets() {
	targets := make([]float32, 5)
	for _, s := range []smoothing.Scheme{{Alpha: 0.1}, {Alpha: 0.1, WrongOnly: true}} {
		err := s.Targets(targets, 1)
		fmt.Printf("%.3f %v\n", targets, err)
	}
	// Output:
	// [0.020 0.920 0.020 0.020 0.020] <nil>
	// [0.025 0.900 0.025 0.025 0.025] <nil>
}

func ExampleScheme_Loss() {
	logits, grad := []float32{0, 0, 0, 0}, make([]float32, 4)
	loss, err := smoothing.Scheme{Alpha: 0.2}.Loss(grad, logits, 0)
	fmt.Printf("%.3f %.2f %v\n", loss, grad, err)
	// Output: 1.386 [-0.60 0.20 0.20 0.20] <nil>
}

func ExampleMaxLength() {
	fmt.Printf("%.1f tokens, at %.3f each\n", smoothing.MaxLength(0.1, 32000), smoothing.Scheme{Alpha: 0.1}.Penalty(32000))
	// Output: 120.3 tokens, at -0.105 each
}
