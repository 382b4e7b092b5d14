// Package vec holds the float32 loops that everything else spends its time in.
//
// Each loop is written in plain Go, which is the reference, and again in
// assembly for AVX2 with FMA and for NEON, and the busiest for AVX-512. The fastest copy that the processor
// supports is chosen at start-up; the purego build tag leaves the assembly out.
// The copies agree up to rounding.
//
// The functions use one thread and do not allocate. In element-wise functions
// dst may be one of the sources. They panic if lengths or shapes do not match.
package vec

//go:generate go run -C gen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg vec
//go:generate go run -C gen . -out ../avx512_amd64.s -stubs ../avx512_amd64.go -pkg vec -wide
