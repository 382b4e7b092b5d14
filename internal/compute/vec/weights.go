package vec

import "runtime"

// Format is how Weights stores its values.
type Format uint8

// The formats. Int8 keeps one scale for each output and rounds; the 16-bit
// formats take only values that they hold exactly.
const (
	Float32 Format = iota
	BFloat16
	Float16
	Int8
)

// PanelRows is the number of outputs that Weights stores together. Ranges of
// outputs start at a multiple of it.
const PanelRows = stripCols

// inputBlock bounds the bytes of input that are reused from the second-level cache.
const inputBlock = 480 << 10

// Weights is a layer's matrix W, a row for each output, laid out so that x·Wᵀ
// reads it once from start to end. A panel holds PanelRows outputs, input by
// input, and the last panel is padded. Goroutines may share it, and may set
// different panels at once.
type Weights struct {
	out, in int
	format  Format
	floats  []float32
	halves  []uint16
	bytes   []uint8
	scales  []float32
	arena   *Arena // owns the slices, so w must be kept alive while they are in use
}

// NewWeights returns a zero matrix of out rows and in columns. Both must be positive.
func NewWeights(out, in int, format Format) *Weights {
	return (*Arena)(nil).NewWeights(out, in, format)
}

// NewWeights is the function of that name, with the values kept in a.
func (a *Arena) NewWeights(out, in int, format Format) *Weights {
	w := &Weights{out: out, in: in, format: format, arena: a}
	switch format {
	case Float32:
		w.floats = take[float32](a, w.paddedOut()*in)
	case BFloat16, Float16:
		w.halves = take[uint16](a, w.paddedOut()*in)
	case Int8:
		w.bytes = take[uint8](a, w.paddedOut()*w.paddedIn())
		w.scales = take[float32](a, w.paddedOut())
	}
	return w
}

func (w *Weights) paddedOut() int { return ceilDiv(w.out, PanelRows) * PanelRows }

func (w *Weights) paddedIn() int { return blocksOf(w.in) * blockInputs }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Shape returns the numbers of outputs and inputs.
func (w *Weights) Shape() (out, in int) { return w.out, w.in }

// Format returns how w stores its values.
func (w *Weights) Format() Format { return w.format }

// Bytes returns the size of w's values, all of which a product reads.
func (w *Weights) Bytes() int {
	return 4*len(w.floats) + 2*len(w.halves) + len(w.bytes) + 4*len(w.scales)
}

// SetRows stores src as the rows that start at from. It returns false, and
// leaves those rows unspecified, if a 16-bit format cannot hold them exactly.
func (w *Weights) SetRows(from int, src Matrix) bool {
	defer runtime.KeepAlive(w)
	w.checkRange(from, src.Rows)
	src.mustBe(src.Rows, w.in)
	for i := 0; i < src.Rows; i += PanelRows {
		if !w.setPanel(from+i, src.RowRange(i, min(i+PanelRows, src.Rows))) {
			return false
		}
	}
	return true
}

// setPanel stores the panel that starts at row first, and returns false if a 16-bit format does not hold it exactly.
func (w *Weights) setPanel(first int, panel Matrix) bool {
	switch w.format {
	case Float32:
		Transpose(Matrix{w.in, panel.Rows, PanelRows, w.floats[first*w.in:]}, panel)
	case BFloat16:
		return packBFloat16(w.halves[first*w.in:], panel)
	case Float16:
		return packFloat16(w.halves[first*w.in:], panel)
	case Int8:
		packInt8(w.bytes[first*w.paddedIn():], w.scales[first:], panel)
	}
	return true
}

func (w *Weights) checkRange(from, n int) {
	if from < 0 || from%PanelRows != 0 || from+n > w.out {
		panic("vec: outputs out of range")
	}
}

// Row copies row i into dst: an embedding, where the output layer shares it.
func (w *Weights) Row(dst []float32, i int) {
	first, lane := i/PanelRows*PanelRows, i%PanelRows
	w.checkRange(first, lane+1)
	dst = dst[:w.in]
	switch w.format {
	case Float32:
		column := w.floats[first*w.in+lane:]
		for k := range dst {
			dst[k] = column[k*PanelRows]
		}
	case BFloat16:
		column := w.halves[first*w.in+bfloat16Slot(lane):]
		for k := range dst {
			dst[k] = fromBFloat16(column[k*PanelRows])
		}
	case Float16:
		column := w.halves[first*w.in+lane:]
		for k := range dst {
			dst[k] = fromFloat16(column[k*PanelRows])
		}
	case Int8:
		panel, scale := w.bytes[first*w.paddedIn():], w.scales[i]
		for k := range dst {
			dst[k] = scale * float32(int(panel[int8Slot(lane, k)])-weightZero)
		}
	}
	runtime.KeepAlive(w)
}

// Apply sets dst to x·Wᵀ for dst.Cols outputs, starting at output from; with
// accumulate it adds to dst. A row's result does not depend on the other rows.
// Int8 weights take ApplyQuantized instead.
func (w *Weights) Apply(dst, x Matrix, from int, accumulate bool) {
	x.mustBe(dst.Rows, w.in)
	s := strip{depth: w.in, aStride: x.Stride, accumulate: accumulate}
	w.eachStrip(dst, from, s, func(dst []float32, row, first int, s strip) {
		a := x.Data[row*x.Stride:]
		switch w.format {
		case Float32:
			kernelFor(s, active.stripFloat32, active.spanFloat32)(dst, a, w.floats[first*w.in:], s)
		case BFloat16:
			kernelFor(s, active.stripBFloat16, active.spanBFloat16)(dst, a, w.halves[first*w.in:], s)
		case Float16:
			kernelFor(s, active.stripFloat16, active.spanFloat16)(dst, a, w.halves[first*w.in:], s)
		case Int8:
			panic("vec: int8 weights need quantized input")
		}
	})
}

// eachStrip covers dst with strips, in the order that reads the weights forward.
func (w *Weights) eachStrip(dst Matrix, from int, s strip, kernel func(dst []float32, row, first int, s strip)) {
	dst.mustBe(dst.Rows, dst.Cols)
	w.checkRange(from, dst.Cols)
	if dst.Rows == 0 {
		return
	}
	s.dstStride = dst.Stride
	s.aStep, s.bStride = 1, PanelRows
	s.panelBytes = 2 * PanelRows * w.in
	prefetched := cacheLine // of a panel, between two prefetches
	rowBytes := 4 * w.in    // of the input
	spanRows := active.spanRows
	switch w.format {
	case Float32:
		prefetched, s.panelBytes = 2*prefetched, 2*s.panelBytes
	case Int8:
		rowBytes = 4 * s.aStride
		spanRows = active.spanInt8Rows
		s.panelBytes = PanelRows * w.paddedIn()
	}
	blocks := ceilDiv(dst.Rows*rowBytes, inputBlock)
	block := ceilDiv(dst.Rows, blocks*tileRows) * tileRows
	for i := 0; i < dst.Rows; i += block {
		s.rows = min(block, dst.Rows-i)
		// The tiles share out fetching the next panels, so memory is never waited for. A lone tile
		// has no time to fetch what another core will use, and leaves one stream to the processor.
		spans, step := s.rows <= spanRows, ceilDiv(prefetched, ceilDiv(s.rows, tileRows))
		for j := 0; j < dst.Cols; j += s.cols {
			s.cols, s.prefetchStep = nextCols(dst.Cols-j, spans), 0
			if s.rows > tileRows || s.cols == spanCols && j+s.cols < dst.Cols {
				s.prefetchStep = step
			}
			kernel(dst.Data[i*dst.Stride+j:], i, from+j, s)
		}
	}
	runtime.KeepAlive(w)
}
