package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// checkInt8 holds the rounding of each side to half a step, and the product of what was rounded to float64.
func checkInt8(t *testing.T, rng *rand.Rand, x, values Matrix) {
	t.Helper()
	w, weights := NewWeights(values.Rows, values.Cols, Int8), randomMatrix(t, rng, values.Rows, values.Cols)
	w.SetRows(0, values)
	for i := range values.Rows {
		w.Row(weights.Row(i), i)
		// The longest half of a block is 16 values of the largest size.
		if widest := 4 * absMaxPlain(values.Row(i)) / 214; w.scales[i] > widest+1e-30 {
			t.Fatalf("the weights' step is %g, want at most %g", w.scales[i], widest)
		}
		for k, v := range values.Row(i) {
			assertNear(t, "a rounded weight", weights.Row(i)[k], float64(v), 0.501*float64(w.scales[i]))
		}
	}

	var q Quantized
	q.Resize(x.Rows, x.Cols)
	rounded, gains := randomMatrix(t, rng, x.Rows, x.Cols), slices.Repeat([]float32{2, -2, -2}, x.Cols)[:x.Cols]
	for i := range x.Rows {
		halves := slices.Clone(x.Row(i))
		for k := range halves {
			halves[k] /= gains[k]
		}
		q.SetRow(i, halves, gains)
		for k, v := range x.Row(i) {
			b, own := q.blocks[i*blocksOf(x.Cols)+k/blockInputs], x.Row(i)[k/blockInputs*blockInputs:]
			if widest := 4 * absMaxPlain(own[:min(len(own), blockInputs)]) / 148; b.scale > widest+2e-17 {
				t.Fatalf("the inputs' step is %g, want at most %g", b.scale, widest)
			}
			rounded.Row(i)[k] = b.scale * float32(b.values[k%blockInputs])
			assertNear(t, "a rounded input", rounded.Row(i)[k], float64(v), 0.501*float64(b.scale))
		}
	}
	from, accumulate := rng.IntN(values.Rows)/PanelRows*PanelRows, rng.IntN(2) == 0
	checkProduct(t, rng, "int8", rounded, transposed(t, rng, weights.RowRange(from, values.Rows)), accumulate, 2e-5,
		func(dst Matrix) { w.ApplyQuantized(dst, &q, from, accumulate) })
}

// A sum is largest where an input is in proportion to the weights.
func TestInt8SumsDoNotOverflow(t *testing.T) {
	eachPath(t, func(t *testing.T, rng *rand.Rand) {
		for filled := range 2 * blockInputs {
			x := randomMatrix(t, rng, 8, 2*blockInputs)
			for k := range x.Cols {
				for i, v := range []float32{1, -1, float32(1 - k%2*2), float32(k / 2 % 2), 1 - rng.Float32()/8, x.Row(5)[k], 0, 1e-25} {
					if x.Row(i)[k] = v; k > filled {
						x.Row(i)[k] = 0
					}
				}
			}
			checkInt8(t, rng, x, x)
		}
	})
}

func TestInt8PassesOnWhatIsNotFinite(t *testing.T) {
	eachPath(t, func(t *testing.T, _ *rand.Rand) {
		w, dst := NewWeights(1, 40, Int8), filled(1, 1)
		w.SetRows(0, filled(1, 40))
		for k := range 40 {
			for _, v := range []float64{math.NaN(), math.Inf(-1)} {
				x := filled(1, 40)
				x.Data[k] = float32(v)
				if apply(w, dst, x, 0, false); math.Abs(float64(dst.Data[0])) <= math.MaxFloat32 {
					t.Fatalf("%g as input %d gives %g", v, k, dst.Data[0])
				}
			}
		}
	})
}
