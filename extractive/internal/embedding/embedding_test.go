package embedding

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

type fixed [][]float32

func (f fixed) Embed(context.Context, []string) ([][]float32, error) { return f, nil }

// The reference is gonum's singular value decomposition, in float64.
func TestPrincipalAgainstSVD(t *testing.T) {
	const words, width, size = 60, 9, 3
	rng, units := rand.New(rand.NewPCG(1, 2)), mat.NewDense(words, width, nil)
	var vectors fixed
	for i := range words {
		vectors = append(vectors, make([]float32, width))
		for k := range width {
			vectors[i][k] = float32(1 + rng.NormFloat64()*float64(1+k*k))
			units.Set(i, k, float64(vectors[i][k]))
		}
		floats.Scale(1/floats.Norm(units.RawRowView(i), 2), units.RawRowView(i))
	}
	var analysis stat.PC
	var axes, want mat.Dense
	analysis.PrincipalComponents(units, nil)
	analysis.VectorsTo(&axes)
	want.Mul(units, axes.Slice(0, width, 0, size))
	spread := math.Sqrt(floats.Sum(analysis.VarsTo(nil)[:size]) / size * (words - 1) / words)

	got, err := Principal(t.Context(), vectors, make([]string, words), size)
	if err != nil || got.Cols != size {
		t.Fatalf("%d columns, %v", got.Cols, err)
	}
	for k := range size {
		column := mat.Col(nil, k, &want)
		floats.AddConst(-stat.Mean(column, nil), column)
		sign := math.Copysign(1, column[0]*float64(got.Row(0)[k]))
		for i, v := range column {
			if math.Abs(sign*v/spread-float64(got.Row(i)[k])) > 1e-4 {
				t.Fatalf("component %d of word %d is %g, want %g", k, i, got.Row(i)[k], sign*v/spread)
			}
		}
	}
}

func TestPrincipalRefuses(t *testing.T) {
	for cause, vectors := range map[string]fixed{
		"1 vectors for 2":  {{1}},
		"of 1 and of 2":    {{1}, {1, 2}},
		"not finite":       {{1}, {float32(math.NaN())}},
		"the same vector":  {{1, 2}, {2, 4}},
		"the limit is 409": {make([]float32, 5000), make([]float32, 5000)},
	} {
		if _, err := Principal(t.Context(), vectors, []string{"a", "b"}, 1); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
