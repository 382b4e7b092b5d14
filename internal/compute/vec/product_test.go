package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var formatNames = map[Format]string{Float32: "float32", BFloat16: "bfloat16", Float16: "float16", Int8: "int8"}

// checkProduct compares what run leaves in a random matrix with a·b in float64.
func checkProduct(t *testing.T, rng *rand.Rand, what string, a, b Matrix, accumulate bool, tolerance float64, run func(dst Matrix)) {
	t.Helper()
	dst := randomMatrix(t, rng, a.Rows, b.Cols)
	old := slices.Clone(dst.Data)
	run(dst)
	what = fmt.Sprintf("%s %dx%dx%d", what, a.Rows, a.Cols, b.Cols)
	for i := range dst.Rows {
		for j, got := range dst.Row(i) {
			var want float64
			if accumulate {
				want = float64(old[i*dst.Stride+j])
			}
			for k, x := range a.Row(i) {
				want += float64(x) * float64(b.Row(k)[j])
			}
			assertNear(t, what, got, want, tolerance*math.Sqrt(float64(a.Cols+1)))
		}
	}
}

func transposed(t *testing.T, rng *rand.Rand, m Matrix) Matrix {
	dst := randomMatrix(t, rng, m.Cols, m.Rows)
	Transpose(dst, m)
	return dst
}

func checkMatMul(t *testing.T, rng *rand.Rand, rows, depth, cols int) {
	a, b := randomMatrix(t, rng, rows, depth), randomMatrix(t, rng, depth, cols)
	checkProduct(t, rng, "MatMul", a, b, false, 1e-5, func(dst Matrix) { MatMul(dst, a, b) })
	checkProduct(t, rng, "MatMulAdd", a, b, true, 1e-5, func(dst Matrix) { MatMulAdd(dst, a, b) })
	checkProduct(t, rng, "MatTMulAdd", a, b, true, 1e-5, func(dst Matrix) { MatTMulAdd(dst, transposed(t, rng, a), b) })
}

func apply(w *Weights, dst, x Matrix, from int, accumulate bool) {
	if w.format != Int8 {
		w.Apply(dst, x, from, accumulate)
		return
	}
	var q Quantized
	q.Resize(x.Rows, x.Cols)
	ones := filled(1, x.Cols).Data
	Affine(ones, ones, 2, 0)
	for i := range x.Rows {
		q.SetRow(i, x.Row(i), ones)
	}
	w.ApplyQuantized(dst, &q, from, accumulate)
}

func checkWeights(t *testing.T, rng *rand.Rand, rows, in, out int) {
	x, b := randomMatrix(t, rng, rows, in), randomMatrix(t, rng, in, out)
	var reused Weights
	reused.PackCols(b)
	checkProduct(t, rng, "PackCols", x, b, false, 1e-5, func(dst Matrix) { reused.Apply(dst, x, 0, false) })
	reused.PackRows(transposed(t, rng, b))
	checkProduct(t, rng, "PackRows", x, b, false, 1e-5, func(dst Matrix) { reused.Apply(dst, x, 0, false) })
	checkRepackRounds(t, rng, x, b)
	for format := range Int8 {
		// Multiples of 1/64 up to 127/64 are exact in every format of floats.
		values := randomMatrix(t, rng, out, in)
		for i := range out {
			for k := range in {
				values.Row(i)[k] = float32(rng.IntN(255)-127) / 64
			}
			Affine(values.Row(i), values.Row(i), 1/float32(int(1)<<(i%3)), 0)
		}
		w := NewWeights(out, in, format)
		if !w.SetRows(0, values) {
			t.Fatalf("%s refuses values that it can hold", formatNames[format])
		}
		row := randomVector(t, rng, in)
		for i := range out {
			if w.Row(row, i); !slices.Equal(row, values.Row(i)) {
				t.Fatalf("%s: row %d is %v, want %v", formatNames[format], i, row, values.Row(i))
			}
		}
		from, accumulate := rng.IntN(out)/PanelRows*PanelRows, rng.IntN(2) == 0
		checkProduct(t, rng, formatNames[format], x, transposed(t, rng, values.RowRange(from, out)), accumulate, 1e-5,
			func(dst Matrix) { apply(w, dst, x, from, accumulate) })
	}
	checkInt8(t, rng, x, transposed(t, rng, b))
}

// checkRepackRounds holds both ways of packing BFloat16 to half a step, and to the storage that PackedSize asks for.
func checkRepackRounds(t *testing.T, rng *rand.Rand, x, b Matrix) {
	values := transposed(t, rng, b)
	for _, name := range []string{"PackCols", "PackRows"} {
		var w Weights
		storage := make([]float32, PackedSize(b.Cols, b.Rows, BFloat16))
		w.Use(storage, BFloat16)
		if name == "PackCols" {
			w.PackCols(b)
		} else {
			w.PackRows(values)
		}
		if w.Bytes() != 4*len(storage) || absMaxPlain(storage) == 0 {
			t.Fatalf("%s takes %d bytes, and not the %d that it was given", name, w.Bytes(), 4*len(storage))
		}
		rounded := Dense(b.Cols, b.Rows, make([]float32, b.Cols*b.Rows))
		for i := range rounded.Rows {
			w.Row(rounded.Row(i), i)
			for k, v := range values.Row(i) {
				assertNear(t, name+": a rounded value", rounded.Row(i)[k], float64(v), math.Abs(float64(v))/256)
			}
		}
		checkProduct(t, rng, name, x, transposed(t, rng, rounded), false, 1e-5, func(dst Matrix) { w.Apply(dst, x, 0, false) })
	}
}

func checkGather(t *testing.T, rng *rand.Rand, count, cols int) {
	table, picked := randomMatrix(t, rng, 9, cols), randomMatrix(t, rng, count, cols)
	rows := make([]int32, count)
	for i := range rows {
		rows[i] = rng.Int32N(9)
		copy(picked.Row(i), table.Row(int(rows[i])))
	}
	x, weights := randomMatrix(t, rng, 1+count%3, cols), randomMatrix(t, rng, 1+count%3, count)
	checkProduct(t, rng, "DotRows", x, transposed(t, rng, picked), false, 1e-5, func(dst Matrix) { DotRows(dst, x, table, rows) })
	checkProduct(t, rng, "SumRows", weights, picked, false, 1e-5, func(dst Matrix) { SumRows(dst, weights, table, rows) })
}

func TestProductsAgainstFloat64(t *testing.T) {
	eachPath(t, func(t *testing.T, rng *rand.Rand) {
		for rows := range 15 {
			for cols := range 35 {
				checkMatMul(t, rng, rows, rng.IntN(12), cols)
				checkWeights(t, rng, rows, 1+rng.IntN(20), 1+cols)
				checkGather(t, rng, rows, 4*cols)
			}
			checkMatMul(t, rng, rows, 1+rng.IntN(12), 2*spanCols+rng.IntN(20))
			checkWeights(t, rng, rows, 1+rng.IntN(80), 3*spanCols+rng.IntN(20))
		}
		checkMatMul(t, rng, blockRows+5, blockDepth+3, 19)
		checkWeights(t, rng, 500, 513, 17) // more than one block of input
		checkWeights(t, rng, 1, 37, 11*PanelRows+3)
		checkGather(t, rng, 101, 64)
		checkGather(t, rng, 7, 15*16)
	})
}

func FuzzProducts(f *testing.F) {
	f.Add(uint64(1), uint8(13), uint8(72), uint8(33))
	f.Fuzz(func(t *testing.T, seed uint64, rows, depth, cols uint8) {
		rng := rand.New(rand.NewPCG(seed, 0))
		checkMatMul(t, rng, int(rows%32), int(depth), int(cols))
		checkWeights(t, rng, int(rows%32), 1+int(depth), 1+int(cols))
		checkGather(t, rng, int(rows), int(depth))
	})
}

// One row is multiplied by several panels at once.
func TestARowAloneGivesWhatItDoesAmongOthers(t *testing.T) {
	eachPath(t, func(t *testing.T, rng *rand.Rand) {
		const in, out = 45, 9*PanelRows + 1
		values, x := randomMatrix(t, rng, out, in), randomMatrix(t, rng, 7, in)
		for i := range out {
			for k, v := range values.Row(i) {
				values.Row(i)[k] = float32(int(v*32)) / 32
			}
		}
		for format, name := range formatNames {
			w, alone, among := NewWeights(out, in, format), filled(1, out), filled(7, out)
			w.SetRows(0, values)
			for _, accumulate := range []bool{true, false} {
				apply(w, alone, x.RowRange(0, 1), 0, accumulate)
				if apply(w, among, x, 0, accumulate); !slices.Equal(alone.Data, among.Row(0)) {
					t.Errorf("%s: got %v, and among others %v", name, alone.Data, among.Row(0))
				}
			}
		}
	})
}

func TestHalfFormatsHoldOnlyExactValues(t *testing.T) {
	for h := range uint16(0x7c00) { // every finite float16, from its definition
		exponent, fraction := int(h>>10), float64(h&0x3ff)
		want := float32(math.Ldexp(1024+fraction, exponent-25))
		if exponent == 0 {
			want = float32(math.Ldexp(fraction, -24))
		}
		if back, exact := toFloat16(-want); fromFloat16(h) != want || back != h|0x8000 || !exact {
			t.Fatalf("%#x is %g and comes back as %#x, %t; want %g", h, fromFloat16(h), back, exact, want)
		}
		if _, exact := toFloat16(math.Nextafter32(want, 1e9)); exact {
			t.Fatalf("the value after %g is taken as exact", want)
		}
	}
	for format, v := range map[Format]float32{BFloat16: 1 + 0x1p-8, Float16: 65536} {
		if NewWeights(1, 2, format).SetRows(0, Dense(1, 2, []float32{v, 1})) {
			t.Errorf("%s accepts %g", formatNames[format], v)
		}
	}
}

func TestProductsDoNotAllocate(t *testing.T) {
	a, dst, w := Dense(20, 20, make([]float32, 400)), Dense(20, 20, make([]float32, 400)), NewWeights(20, 20, BFloat16)
	if n := testing.AllocsPerRun(10, func() { MatMul(dst, a, a); w.Apply(dst, a, 0, true) }); n > 0 {
		t.Errorf("%g allocations", n)
	}
}

func filled(rows, cols int) Matrix {
	return Dense(rows, cols, slices.Repeat([]float32{0.5}, rows*cols))
}

func reportFlops(b *testing.B, rows, depth, cols int) {
	b.ReportMetric(2*float64(rows)*float64(depth)*float64(cols)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
}

func BenchmarkMatMul(b *testing.B) {
	for _, s := range [][3]int{{48, 128, 32}, {30, 48, 192}, {1000, 128, 256}, {1000, 128, 3000}} {
		x, w, y := filled(s[0], s[1]), filled(s[1], s[2]), filled(s[0], s[2])
		b.Run(fmt.Sprintf("forward/%dx%dx%d", s[0], s[1], s[2]), func(b *testing.B) {
			for b.Loop() {
				MatMul(y, x, w)
			}
			reportFlops(b, s[0], s[1], s[2])
		})
		b.Run(fmt.Sprintf("gradient/%dx%dx%d", s[0], s[1], s[2]), func(b *testing.B) {
			for b.Loop() {
				MatTMulAdd(w, x, y)
			}
			reportFlops(b, s[0], s[1], s[2])
		})
	}
}

// BenchmarkWeights streams a matrix that is larger than the caches.
func BenchmarkWeights(b *testing.B) {
	const in, out = 512, 1 << 17
	for format := Float32; format <= Int8; format++ {
		w, panel := NewWeights(out, in, format), filled(PanelRows, in)
		for from := 0; from < out; from += PanelRows {
			w.SetRows(from, panel)
		}
		for _, rows := range []int{1, 4, 25, 200} {
			x, dst := filled(rows, in), filled(rows, out)
			b.Run(fmt.Sprintf("%s/rows=%d", formatNames[format], rows), func(b *testing.B) {
				b.SetBytes(int64(w.Bytes()))
				for b.Loop() {
					apply(w, dst, x, 0, false)
				}
				reportFlops(b, rows, in, out)
			})
		}
	}
}
