package nn

import "github.com/plumb/plumb/internal/compute/vec"

// MeanConv is a one-dimensional convolution without an activation, followed by
// the mean over positions. Each sequence is padded with zeros to a fixed number
// of slots, and the convolution keeps that length.
//
// Both steps are linear, so the mean is taken first: each tap multiplies the
// mean of the elements that pass under it. The result is the same, for one
// product a sequence in place of one an element.
type MeanConv struct {
	taps         Linear // width·in × filters
	width, slots int
}

// MeanConv adds a convolution of an odd width, for sequences of at most slots elements.
func (l *Layout) MeanConv(in, filters, width, slots int) MeanConv {
	return MeanConv{taps: l.Linear(width*in, filters), width: width, slots: slots}
}

// under returns the input rows of sequence s that pass under a tap.
func (c MeanConv) under(b *Batch, s, tap int) []int32 {
	from, to := b.span(s)
	shift := tap - c.width/2
	to = max(from, min(to, from+c.slots+shift))
	return b.rows[min(from+max(shift, 0), to):to]
}

// Convolve returns c applied to the batch, whose elements are rows of x: a row a sequence.
func (t *Tape) Convolve(c MeanConv, b *Batch, x Node) Node {
	means, share := t.Node(t.Zeros(b.Len(), c.width*x.Cols)), 1/float32(c.slots)
	for s := range b.Len() {
		for tap := range c.width {
			mean := means.Row(s)[tap*x.Cols:][:x.Cols]
			for _, row := range c.under(b, s, tap) {
				vec.Axpy(mean, share, x.Row(int(row)))
			}
		}
	}
	t.Record(func() {
		for s := range b.Len() {
			for tap := range c.width {
				dMean := means.Grad.Row(s)[tap*x.Cols:][:x.Cols]
				for _, row := range c.under(b, s, tap) {
					vec.Axpy(x.Grad.Row(int(row)), share, dMean)
				}
			}
		}
	})
	return t.Linear(c.taps, means)
}
