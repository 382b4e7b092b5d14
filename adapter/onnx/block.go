package onnx

// A part is one tensor of a key-value cache, of shape [rows, heads, length, width].
type part struct {
	past, present string // its names as an input and as an output
	heads, width  int
}

// A block holds some parts for a batch of rows, one after another. A row that
// is shorter than the block has its padding first.
type block struct {
	parts        []part
	rows, length int
	data         []float32
	users        int // the hypotheses that have a row in it
}

// A span is the last length positions of a block's row.
type span struct {
	block       *block
	row, length int
}

// resize gives b a new shape, and leaves its values undefined.
func (b *block) resize(parts []part, rows, length int) {
	b.parts = parts
	b.rows = rows
	b.length = length
	size := b.offset(len(parts))
	if cap(b.data) < size {
		// A block that is used again is a little longer each time, so it takes room to spare.
		b.data = make([]float32, size+min(cap(b.data), size))
	}
	b.data = b.data[:size]
}

func (b *block) offset(part int) int {
	perPosition := 0
	for _, p := range b.parts[:part] {
		perPosition += p.heads * p.width
	}
	return b.rows * b.length * perPosition
}

func (b *block) tensor(part int) []float32 { return b.data[b.offset(part):b.offset(part+1)] }

func (b *block) bindPast(c *call) {
	for i, p := range b.parts {
		bind(c, p.past, b.tensor(i), b.rows, p.heads, b.length, p.width)
	}
}

func (b *block) bindPresent(c *call) {
	for i, p := range b.parts {
		bind(c, p.present, b.tensor(i), b.rows, p.heads, b.length, p.width)
	}
}

// gather returns a block whose rows are the spans, padded with zeros. It is
// their own block if that is so already, and otherwise b.
func (b *block) gather(spans []span) *block {
	first := spans[0].block
	longest := 0
	inOrder := first.rows == len(spans)
	for row, s := range spans {
		longest = max(longest, s.length)
		inOrder = inOrder && s.block == first && s.row == row
	}
	if inOrder && longest == first.length {
		return first
	}

	b.resize(first.parts, len(spans), longest)
	for i, p := range b.parts {
		dst := b.tensor(i)
		for _, s := range spans {
			src := s.block.tensor(i)
			padding := (longest - s.length) * p.width
			for head := range p.heads {
				end := (s.row*p.heads + head + 1) * s.block.length * p.width
				clear(dst[:padding])
				copy(dst[padding:], src[end-s.length*p.width:end])
				dst = dst[longest*p.width:]
			}
		}
	}
	return b
}

// mask returns an attention mask of so many columns, with a one for each
// position of a span and for the added positions that follow it.
func mask(spans []span, added, columns int) []int64 {
	ones := make([]int64, len(spans)*columns)
	for row, s := range spans {
		for i := columns - s.length - added; i < columns; i++ {
			ones[row*columns+i] = 1
		}
	}
	return ones
}
