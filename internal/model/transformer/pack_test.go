package transformer

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
	"testing/fstest"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/weights"
)

func sourceOf(t *testing.T, m vec.Matrix) matrixSource {
	var file bytes.Buffer
	if err := weights.WriteSafetensors(&file, map[string]weights.Array{"w": {Shape: []int{m.Rows, m.Cols}, Data: m.Data}}); err != nil {
		t.Fatal(err)
	}
	checkpoint, err := weights.Open(fstest.MapFS{"model.safetensors": {Data: file.Bytes()}})
	if err != nil {
		t.Fatal(err)
	}
	tensor, _ := checkpoint.Tensor("w")
	return matrixSource{dst: new(linear), parts: []weights.Tensor{tensor}, rows: m.Rows, cols: m.Cols}
}

func TestPackingIsExactAndNarrow(t *testing.T) {
	for last, want := range map[float32]vec.Format{1.5: vec.BFloat16, 1 + 0x1p-10: vec.Float16, 1 + 0x1p-20: vec.Float32} {
		m := vec.Dense(40, 3, make([]float32, 120))
		m.Data[119] = last
		s, got := sourceOf(t, m), make([]float32, 3)
		if err := s.packExactly(nil); err != nil {
			t.Fatal(err)
		}
		if s.dst.row(got, 39); got[2] != last || s.dst.weights.Format() != want {
			t.Errorf("%v is kept as %v in format %d, want format %d", last, got[2], s.dst.weights.Format(), want)
		}
	}
}

func TestInt8KeepsSmallColumnsThatMeetLargeInputs(t *testing.T) {
	const out, in = 50, 32
	rng := rand.New(rand.NewPCG(1, 2))
	w, x := vec.Dense(out, in, make([]float32, out*in)), vec.Dense(1, in, make([]float32, in))
	for k := range in - 1 { // the last column stays zero
		size := math.Pow(1000, float64(k%2))
		x.Data[k] = float32(rng.NormFloat64() * size)
		for i := range out {
			w.Row(i)[k] = float32(rng.NormFloat64() / size)
		}
	}
	s := sourceOf(t, w)
	if err := s.packRounded(nil); err != nil {
		t.Fatal(err)
	}
	var got vec.Matrix
	new(product).set(&got, s.dst, x)
	for i := range out {
		if want := vec.Dot(w.Row(i), x.Data); !(math.Abs(float64(got.Data[i]-want)) < 0.25) { // under one scale for all columns, errors are about 4
			t.Errorf("output %d is %g, want %g", i, got.Data[i], want)
		}
	}
}
