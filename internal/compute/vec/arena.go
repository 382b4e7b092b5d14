package vec

import (
	"runtime"
	"sync/atomic"
	"unsafe"
)

// An Arena holds a model's Weights outside the Go heap, where the system allows.
// The collector lets garbage grow as large as the heap, so weights inside it
// would double a program's memory. An Arena also gets huge pages. It is freed
// when it and its Weights are unreachable. Goroutines may share it.
//
// A nil or full Arena allocates from the heap.
type Arena struct {
	memory []byte
	used   atomic.Int64
}

const (
	cacheLine = 64
	minArena  = 16 << 20 // below this the heap does as well
)

// NewArena reserves size bytes, which cost no memory until they are used.
func NewArena(size int64) *Arena {
	if size < minArena || size != int64(int(size)) {
		return nil
	}
	memory, release := reserve(int(size))
	if memory == nil {
		return nil
	}
	a := &Arena{memory: memory}
	runtime.AddCleanup(a, release, memory)
	return a
}

// take returns n zeros. The caller must keep a alive for as long as it uses them.
func take[T float32 | uint16 | uint8](a *Arena, n int) []T {
	if a != nil {
		size := (int64(n)*int64(unsafe.Sizeof(T(0))) + cacheLine - 1) &^ (cacheLine - 1)
		if end := a.used.Add(size); end <= int64(len(a.memory)) {
			return unsafe.Slice((*T)(unsafe.Pointer(&a.memory[end-size])), n)
		}
	}
	return make([]T, n)
}
