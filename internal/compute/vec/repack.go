package vec

import (
	"slices"
	"unsafe"
)

// Attention multiplies by keys and values as a layer does by its weights, but has new ones for every source.
// These methods refill a Weights in place. Its format is Float32 or BFloat16, to which they round.

// PackedSize returns how much storage a matrix of that shape and format takes.
func PackedSize(out, in int, format Format) int {
	values := ceilDiv(out, PanelRows) * PanelRows * in
	if format == BFloat16 {
		return values / 2
	}
	return values
}

// Use gives w a format, and the storage that PackRows and PackCols then reuse.
func (w *Weights) Use(storage []float32, format Format) {
	*w = Weights{format: format}
	if format == BFloat16 {
		w.halves = unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(storage))), 2*len(storage))
	} else {
		w.floats = slices.Clip(storage)
	}
}

// PackRows makes w a copy of src.
func (w *Weights) PackRows(src Matrix) {
	w.reshape(src.Rows, src.Cols)
	for first := 0; first < w.out; first += PanelRows {
		w.setPanel(first, src.RowRange(first, min(first+PanelRows, w.out)))
	}
}

// PackCols makes w a copy of srcᵀ.
func (w *Weights) PackCols(src Matrix) {
	w.reshape(src.Cols, src.Rows)
	for k := range w.in {
		row := src.Row(k)
		for first := 0; first < w.out; first += PanelRows {
			at, step := first*w.in+k*PanelRows, row[first:min(first+PanelRows, w.out)]
			if w.format == Float32 {
				copy(w.floats[at:], step)
				continue
			}
			halves := (*[PanelRows]uint16)(w.halves[at:])
			for lane, v := range step {
				halves[bfloat16Slot(lane)] = toBFloat16(v)
			}
		}
	}
}

func (w *Weights) reshape(out, in int) {
	w.out, w.in = out, in
	size := w.paddedOut() * in
	if w.format == BFloat16 {
		w.halves = slices.Grow(w.halves[:0], size)[:size]
	} else {
		w.floats = slices.Grow(w.floats[:0], size)[:size]
	}
}
