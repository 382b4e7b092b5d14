package vec

import "math"

// bfloat16Slot interleaves a panel's two halves, so that one 32-bit word holds
// outputs j and j+8, and a shift or a mask widens either.
func bfloat16Slot(lane int) int { return lane&7<<1 | lane>>3&1 }

func fromBFloat16(h uint16) float32 { return math.Float32frombits(uint32(h) << 16) }

// toBFloat16 rounds to the nearest, and ties away from zero. The NaN that arithmetic gives stays one.
func toBFloat16(v float32) uint16 { return uint16((math.Float32bits(v) + 1<<15) >> 16) }

// packBFloat16 rounds a panel, and reports whether that changed nothing.
func packBFloat16(dst []uint16, panel Matrix) (exact bool) {
	var seen uint32
	for lane := range panel.Rows {
		out := dst[bfloat16Slot(lane):]
		for k, v := range panel.Row(lane) {
			seen |= math.Float32bits(v)
			out[k*PanelRows] = toBFloat16(v)
		}
	}
	return uint16(seen) == 0
}

// A float16's bits, moved up 13 places and read as a float32, are its value
// over this factor.
const float16Rebias = 0x1p112

// fromFloat16 widens a finite float16.
func fromFloat16(h uint16) float32 {
	return math.Float32frombits(uint32(h&0x8000)<<16|uint32(h&0x7fff)<<13) * float16Rebias
}

// toFloat16 narrows v, and reports whether float16 holds it as a finite value.
func toFloat16(v float32) (h uint16, exact bool) {
	const smallestNormal, largest = 113 << 23, 142<<23 | 0x3ff<<13
	bits := math.Float32bits(v)
	sign, size := uint16(bits>>16)&0x8000, bits&0x7fffffff
	if size >= smallestNormal {
		return sign | uint16((size-112<<23)>>13), size <= largest && size&0x1fff == 0
	}
	units := math.Float32frombits(size) * 0x1p24
	return sign | uint16(units), float32(uint16(units)) == units
}

// packFloat16 stores a panel, and returns false at the first value that float16 does not hold.
func packFloat16(dst []uint16, panel Matrix) bool {
	for lane := range panel.Rows {
		for k, v := range panel.Row(lane) {
			half, exact := toFloat16(v)
			if !exact {
				return false
			}
			dst[k*PanelRows+lane] = half
		}
	}
	return true
}

func stripBFloat16Plain(dst, a []float32, b []uint16, s strip) {
	stripWidened(dst, a, s, func(at, lane int) float32 { return fromBFloat16(b[at+bfloat16Slot(lane)]) })
}

func stripFloat16Plain(dst, a []float32, b []uint16, s strip) {
	stripWidened(dst, a, s, func(at, lane int) float32 { return fromFloat16(b[at+lane]) })
}

// stripWidened widens a panel a block at a time and multiplies by each block.
func stripWidened(dst, a []float32, s strip, weight func(at, lane int) float32) {
	const depth = 64
	var wide [depth * PanelRows]float32
	for k, total := 0, s.depth; k < total; k += depth {
		s.depth = min(depth, total-k)
		for i := range s.depth {
			for lane := range PanelRows {
				wide[i*PanelRows+lane] = weight((k+i)*PanelRows, lane)
			}
		}
		stripFloat32Plain(dst, a[k:], wide[:], s)
		s.accumulate = true
	}
}
