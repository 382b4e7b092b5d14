//go:build unix

package vec

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A fence hands out slices that touch a page which may be neither read nor
// written, and have guard values on their other side.
type fence struct {
	pens [6][]float32
	used []struct{ before, after []float32 }

	atStart bool   // whether the slices touch the page before them, or the one after
	data    []byte // what their values are made of, round and round
	next    int
}

const (
	penValues   = 1 << 14
	guardValues = 64
	guardBits   = 0x7fc0beef
)

func newFence(f *testing.F) *fence {
	page := os.Getpagesize()
	size := max(page, 4*penValues)
	var pens fence
	for i := range pens.pens {
		memory, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
		if err != nil {
			f.Fatal(err)
		}
		f.Cleanup(func() { _ = unix.Munmap(memory) })
		if err := unix.Mprotect(memory[page:page+size], unix.PROT_READ|unix.PROT_WRITE); err != nil {
			f.Fatal(err)
		}
		pens.pens[i] = unsafe.Slice((*float32)(unsafe.Pointer(&memory[page])), size/4)
	}
	return &pens
}

func (f *fence) bits() uint32 {
	var word [4]byte
	for i := range word {
		word[i] = f.data[f.next%len(f.data)]
		f.next++
	}
	return binary.LittleEndian.Uint32(word[:])
}

// anyFloats returns n values of any bit pattern.
func (f *fence) anyFloats(n int) []float32 {
	pen := f.pens[len(f.used)]
	start := len(pen) - n
	if f.atStart {
		start = 0
	}
	before, x, after := pen[max(0, start-guardValues):start], pen[start:start+n:start+n], pen[start+n:]
	after = after[:min(len(after), guardValues)]
	for _, guard := range [][]float32{before, after} {
		for i := range guard {
			guard[i] = math.Float32frombits(guardBits)
		}
	}
	for i := range x {
		x[i] = math.Float32frombits(f.bits())
	}
	f.used = append(f.used, struct{ before, after []float32 }{before, after})
	return x
}

// floats returns n values between -limit and limit.
func (f *fence) floats(n int, limit float32) []float32 {
	x := f.anyFloats(n)
	for i := range x {
		x[i] = float32(int32(math.Float32bits(x[i]))>>8) / (1 << 23) * limit
	}
	return x
}

// matrix returns values between -1 and 1. Its last row ends where its slice does.
func (f *fence) matrix(rows, cols int) Matrix {
	stride := cols + int(f.bits()%3)
	return Matrix{rows, cols, stride, f.floats((rows-1)*stride+cols, 1)}
}

// shape returns a size from 1 to limit.
func (f *fence) shape(limit int) int { return 1 + int(f.bits()%uint32(limit)) }

func (f *fence) intact() bool {
	for _, guards := range f.used {
		if slices.ContainsFunc(slices.Concat(guards.before, guards.after), func(v float32) bool { return math.Float32bits(v) != guardBits }) {
			return false
		}
	}
	return true
}

// A kernelCase calls kernels on a fence's slices, of n values if it has no shape of its own.
type kernelCase struct {
	name      string
	tolerance float64 // of a result up to 1, and relative above that
	run       func(f *fence, n int) (results []float32)
}

func exactBinary(name string, kernel func(dst, a, b []float32)) kernelCase {
	return kernelCase{name, 0, func(f *fence, n int) []float32 {
		dst := f.anyFloats(n)
		kernel(dst, f.anyFloats(n), f.anyFloats(n))
		return dst
	}}
}

func roundedBinary(name string, kernel func(dst, a, b []float32)) kernelCase {
	return kernelCase{name, 2e-6, func(f *fence, n int) []float32 {
		dst := f.floats(n, 2)
		kernel(dst, f.floats(n, 2), f.floats(n, 2))
		return dst
	}}
}

func roundedUnary(name string, kernel func(dst, x []float32)) kernelCase {
	return kernelCase{name, 2e-6, func(f *fence, n int) []float32 {
		dst := f.anyFloats(n)
		kernel(dst, f.floats(n, 80))
		return dst
	}}
}

func weightsCase(format Format) kernelCase {
	return kernelCase{formatNames[format] + " weights", 2e-4, func(f *fence, _ int) []float32 {
		rows, in, out := max(1, f.shape(20)-5), f.shape(100), f.shape(150)
		values := f.matrix(out, in)
		for i, v := range values.Data {
			values.Data[i] = float32(int(v*64)) / 64 // exact in every format of floats
		}
		w := NewWeights(out, in, format)
		w.SetRows(0, values)
		dst, x := f.matrix(rows, out), f.matrix(rows, in)
		for i, v := range x.Data {
			x.Data[i] = float32(int(v*64)) / 64 // so that their squares add up alike in any order
		}
		apply(w, dst, x, 0, f.bits()%2 == 0)
		return dst.Data
	}}
}

var kernelCases = []kernelCase{
	exactBinary("Add", Add), exactBinary("Sub", Sub), exactBinary("Mul", Mul), exactBinary("ReLUGrad", ReLUGrad),
	exactBinary("ReLU", func(dst, x, _ []float32) { ReLU(dst, x) }),
	roundedBinary("MulAdd", MulAdd), roundedBinary("SigmoidGrad", SigmoidGrad), roundedBinary("TanhGrad", TanhGrad),
	roundedBinary("Axpy", func(dst, x, _ []float32) { Axpy(dst, 0.7, x) }),
	roundedUnary("Affine", func(dst, x []float32) { Affine(dst, x, 0.7, 3) }),
	roundedUnary("Exp", Exp), roundedUnary("Sigmoid", Sigmoid), roundedUnary("Tanh", Tanh),
	roundedUnary("GELU", GELU), roundedUnary("GELUTanh", GELUTanh), roundedUnary("SiLU", SiLU),
	roundedUnary("Softmax", func(dst, x []float32) { Softmax(dst, x) }),
	{"Max", 0, func(f *fence, n int) []float32 {
		x := f.floats(n, 1e38)
		return []float32{Max(x), active.absMax(x)}
	}},
	{"Dot and Sum", 2e-4, func(f *fence, n int) []float32 {
		a := f.floats(n, 1)
		return []float32{Dot(a, f.floats(n, 1)), Sum(a)}
	}},
	{"Adam", 1e-5, func(f *fence, n int) []float32 {
		w, m, v := f.floats(n, 1), f.floats(n, 1), f.floats(n, 1)
		Mul(v, v, v)
		Adam(w, f.floats(n, 1), m, v, AdamStep{GradScale: 0.5, Beta1: 0.9, Beta2: 0.98, Rate: 0.1, Epsilon: 0.01})
		return slices.Concat(w, m, v)
	}},
	{"MatMulAdd", 2e-4, func(f *fence, _ int) []float32 {
		rows, depth, cols := f.shape(15), f.shape(70), f.shape(150)
		dst := f.matrix(rows, cols)
		MatMulAdd(dst, f.matrix(rows, depth), f.matrix(depth, cols))
		MatTMulAdd(dst, f.matrix(depth, rows), f.matrix(depth, cols))
		return dst.Data
	}},
	weightsCase(Float32), weightsCase(BFloat16), weightsCase(Float16), weightsCase(Int8),
	{"DotRows and SumRows", 2e-4, func(f *fence, _ int) []float32 {
		table, rows := f.matrix(f.shape(9), 8*f.shape(32)), make([]int32, f.shape(20))
		for i := range rows {
			rows[i] = int32(f.shape(table.Rows) - 1)
		}
		n := f.shape(3)
		dots, sums := f.matrix(n, len(rows)), f.matrix(n, table.Cols)
		Prefetch(table.Data)
		DotRows(dots, f.matrix(n, table.Cols), table, rows)
		SumRows(sums, f.matrix(n, len(rows)), table, rows)
		return slices.Concat(dots.Data, sums.Data)
	}},
	{"BlockMax, MaxBelow and Find", 0, func(f *fence, n int) []float32 {
		peaks, x := f.anyFloats(Blocks(n)), f.anyFloats(n)
		BlockMax(peaks, f.floats(n, 1e38))
		value := float32(0)
		if n > 0 {
			value = x[f.shape(n)-1]
		}
		return append(peaks, MaxBelow(x, value), float32(Find(x, value)), float32(Find(x, 0)))
	}},
	{"LogProbs", 1e-6, func(f *fence, n int) []float32 {
		dst, p := f.anyFloats(n), f.anyFloats(n)
		for i, v := range p {
			if math.IsNaN(float64(v)) {
				p[i] = 0
			}
		}
		LogProbs(dst, p, f.floats(1, 1e-20)[0])
		return dst
	}},
	{"ExpTotal and Excess", 4e-6, func(f *fence, n int) []float32 {
		dst, x := f.anyFloats(n), f.floats(n, float32(f.shape(100)))
		total := ExpTotal(dst, x, -Max(x))
		return append(dst, float32(total), float32(Excess(x, 0.25)))
	}},
}

// FuzzAssemblyAgainstPlain crashes if a kernel reads or writes across the
// fenced end of a slice, and fails if it writes across the other.
func FuzzAssemblyAgainstPlain(f *testing.F) {
	noise := rand.NewChaCha8([32]byte{})
	for n := range uint8(70) {
		data := make([]byte, 101)
		_, _ = noise.Read(data)
		f.Add(data, n*n/20, n%2 == 0)
	}
	f.Add([]byte("\x00\x00\x80\x7f\x00\x00\x80\xff\x00\x00\xc0\x7f\x01\x00\x00\x00\x00\x00\x00\x80"), uint8(41), false)

	pens := newFence(f)
	f.Fuzz(func(t *testing.T, data []byte, n uint8, atStart bool) {
		if len(data) == 0 {
			return
		}
		defer func() { active = tables[0] }()
		for _, c := range kernelCases {
			var wanted []float32
			for _, active = range slices.Backward(tables) {
				fence := fence{pens: pens.pens, atStart: atStart, data: data}
				results := slices.Clone(c.run(&fence, int(n)))
				if !fence.intact() {
					t.Fatalf("%s in %s wrote outside its slices", c.name, active.name)
				}
				if active.name == plain.name {
					wanted = results
				}
				c.compare(t, results, wanted)
			}
		}
	})
}

func (c kernelCase) compare(t *testing.T, results, wanted []float32) {
	if len(results) != len(wanted) {
		t.Fatalf("%s in %s gave %d results, want %d", c.name, active.name, len(results), len(wanted))
	}
	for i, want := range wanted {
		if got := results[i]; !math.IsNaN(float64(got)) || !math.IsNaN(float64(want)) {
			assertNear(t, c.name+" in "+active.name, got, float64(want), c.tolerance*min(max(1, math.Abs(float64(want))), math.MaxFloat32))
		}
	}
}
