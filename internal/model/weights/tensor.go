package weights

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"unsafe"
)

// A Type is the stored type of a tensor's elements, spelled as in safetensors.
type Type string

// The types that can be read. A file may hold others, such as "I64".
const (
	Float32  Type = "F32"
	Float16  Type = "F16"
	BFloat16 Type = "BF16"
)

// size returns the bytes of an element, or 0 if the type is unknown.
func (t Type) size() int64 {
	switch t {
	case "BOOL", "U8", "I8", "F8_E4M3", "F8_E5M2":
		return 1
	case Float16, BFloat16, "U16", "I16":
		return 2
	case Float32, "U32", "I32":
		return 4
	case "F64", "U64", "I64":
		return 8
	}
	return 0
}

// A Tensor is an array in a file, in row-major order.
type Tensor struct {
	Shape []int
	Type  Type

	data   io.ReaderAt // the elements, little-endian
	origin string      // for errors
}

// Len returns the number of elements.
func (t Tensor) Len() int {
	n := 1
	for _, d := range t.Shape {
		n *= d
	}
	return n
}

// ReadAt fills dst with the elements from offset on, converted exactly to
// float32. It is safe for concurrent use.
func (t Tensor) ReadAt(dst []float32, offset int) error {
	if t.Type != Float32 && t.Type != Float16 && t.Type != BFloat16 {
		return fmt.Errorf("%s has type %s, want F32, F16 or BF16: quantized weights are not read", t.origin, t.Type)
	}
	if offset < 0 || len(dst) > t.Len()-offset {
		return fmt.Errorf("%s has %d elements: cannot read %d from %d", t.origin, t.Len(), len(dst), offset)
	}
	if len(dst) == 0 {
		return nil
	}
	// The stored bytes land in the end of dst. Widening them from the front
	// never overwrites an element that is still to be read.
	raw := unsafe.Slice((*byte)(unsafe.Pointer(&dst[0])), 4*len(dst))
	raw = raw[len(raw)-len(dst)*int(t.Type.size()):]
	if err := readAt(t.data, raw, int64(offset)*t.Type.size()); err != nil {
		return fmt.Errorf("%s: %w", t.origin, err)
	}
	widen(dst, raw, t.Type)
	return nil
}

// Equal reports whether u, which has t's shape, has its values too.
func (t Tensor) Equal(u Tensor) (bool, error) {
	const chunk = 1 << 14
	x, y := make([]float32, chunk), make([]float32, chunk)
	for offset := 0; offset < t.Len(); offset += chunk {
		n := min(chunk, t.Len()-offset)
		if err := t.ReadAt(x[:n], offset); err != nil {
			return false, err
		}
		if err := u.ReadAt(y[:n], offset); err != nil {
			return false, err
		}
		if !slices.Equal(x[:n], y[:n]) {
			return false, nil
		}
	}
	return true, nil
}

// String names the tensor and its file.
func (t Tensor) String() string { return t.origin }

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// widen converts raw, which is the end of dst's memory.
func widen(dst []float32, raw []byte, t Type) {
	switch {
	case t == Float16:
		table := float16Table()
		for i := range dst {
			dst[i] = table[binary.LittleEndian.Uint16(raw[2*i:2*i+2])]
		}
	case t == BFloat16:
		for i := range dst {
			dst[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw[2*i:2*i+2])) << 16)
		}
	case !littleEndian:
		for i := range dst {
			dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
	}
}

// float16Table holds the value of every IEEE 754 binary16 pattern.
var float16Table = sync.OnceValue(func() *[1 << 16]float32 {
	var table [1 << 16]float32
	for h := range uint32(1 << 15) {
		switch exponent := h >> 10; exponent {
		case 0: // zero and the subnormals
			table[h] = float32(h) * 0x1p-24
		case 31: // infinity and NaN
			table[h] = math.Float32frombits(h<<13 | 0xff<<23)
		default: // the exponent's bias goes from 15 to 127
			table[h] = math.Float32frombits(h<<13 + (127-15)<<23)
		}
		table[h|1<<15] = -table[h]
	}
	return &table
})

// checkShape returns dims as ints and their product, if both are within limits.
func checkShape(dims []int64) (shape []int, elements int64, err error) {
	if len(dims) > maxRank {
		return nil, 0, fmt.Errorf("%d dimensions, the limit is %d", len(dims), maxRank)
	}
	shape = make([]int, len(dims))
	elements = 1
	for i, d := range dims {
		if d < 0 || d > maxElements || elements*d > maxElements {
			return nil, 0, fmt.Errorf("shape %v is negative or has more than %d elements", dims, maxElements)
		}
		shape[i] = int(d)
		elements *= d
	}
	return shape, elements, nil
}
