// Package scratch resizes buffers that are reused from call to call.
package scratch

import "slices"

// Sized returns a slice of n unspecified values, in buf's memory if it suffices.
func Sized[T any](buf []T, n int) []T {
	if n <= cap(buf) {
		return buf[:n]
	}
	return slices.Grow(buf[:0], n)[:n]
}

// Zeroed returns a slice of n zero values, in buf's memory if it suffices.
func Zeroed[T any](buf []T, n int) []T {
	buf = Sized(buf, n)
	clear(buf)
	return buf
}
