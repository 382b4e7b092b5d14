package weights

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
)

// An Array is a tensor in memory, in row-major order.
type Array struct {
	Shape []int
	Data  []float32
	Half  bool // to be stored as float16
}

// WriteSafetensors writes arrays as a safetensors file that
// transformers can load. The same arrays always give the same bytes.
func WriteSafetensors(w io.Writer, arrays map[string]Array) error {
	names := slices.Sorted(maps.Keys(arrays))
	header, err := encodeHeader(names, arrays)
	if err != nil {
		return err
	}
	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriterSize(w, 1<<16)
	_, _ = out.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(header))))
	_, _ = out.Write(header)
	for _, name := range names {
		a := arrays[name]
		for _, x := range a.Data {
			if a.Half {
				_, _ = out.Write(binary.LittleEndian.AppendUint16(out.AvailableBuffer(), nearestFloat16(x)))
			} else {
				_, _ = out.Write(binary.LittleEndian.AppendUint32(out.AvailableBuffer(), math.Float32bits(x)))
			}
		}
	}
	return out.Flush()
}

// nearestFloat16 returns the bits of the float16 nearest to x, the even one on a tie.
func nearestFloat16(x float32) uint16 {
	const (
		signBit        = 0x8000
		infinity       = 0x7c00
		nan            = 0x7e00
		fractionBits   = 10
		smallestNormal = 0x1p-14
		overflow       = 65520 // halfway from the largest float16 to the next power of two
	)
	sign := uint16(math.Float32bits(x)>>16) & signBit
	magnitude := math.Abs(float64(x))
	switch {
	case math.IsNaN(magnitude):
		return nan
	case magnitude >= overflow:
		return sign | infinity
	}
	_, exponent := math.Frexp(max(magnitude, smallestNormal))
	significand := int(math.RoundToEven(math.Ldexp(magnitude, fractionBits+1-exponent)))
	// The stored exponent is exponent+14. A normal significand's leading 1 adds the last of
	// those, a subnormal one has none, and one that was rounded up to 2 adds one more.
	return sign | uint16((exponent+13)<<fractionBits+significand)
}

func encodeHeader(names []string, arrays map[string]Array) ([]byte, error) {
	fields := map[string]any{metadataKey: map[string]string{"format": "pt"}}
	var end int64
	for _, name := range names {
		a := arrays[name]
		dims := make([]int64, len(a.Shape))
		for i, d := range a.Shape {
			dims[i] = int64(d)
		}
		_, elements, err := checkShape(dims)
		switch {
		case err != nil:
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		case elements != int64(len(a.Data)):
			return nil, fmt.Errorf("tensor %q has shape %v but %d elements", name, a.Shape, len(a.Data))
		case name == metadataKey:
			return nil, fmt.Errorf("the name %q is reserved", name)
		}
		stored := Float32
		if a.Half {
			stored = Float16
		}
		start := end
		end += stored.size() * int64(len(a.Data))
		fields[name] = headerEntry{Type: stored, Shape: dims, Offsets: [2]int64{start, end}}
	}
	header, err := json.Marshal(fields)
	for len(header)%8 != 0 { // aligns the data, for readers that map the file
		header = append(header, ' ')
	}
	return header, err
}
