package nn

import "github.com/plumb/plumb/internal/vec"

// A Lookup turns sequences of ids into a [Batch] over the distinct rows of an
// embedding table that they use. The zero value is empty.
type Lookup struct {
	Batch Batch
	ids   []int   // distinct, in order of first use
	place []int32 // for each id, 1 + its place in ids, or 0
}

// Reset empties the lookup.
func (l *Lookup) Reset() {
	for _, id := range l.ids {
		l.place[id] = 0
	}
	l.ids = l.ids[:0]
	l.Batch.Reset()
}

// Add appends a sequence, which must not be empty.
func (l *Lookup) Add(ids []int) {
	for _, id := range ids {
		if id >= len(l.place) {
			l.place = append(l.place, make([]int32, id+1-len(l.place))...)
		}
		if l.place[id] == 0 {
			l.ids = append(l.ids, id)
			l.place[id] = int32(len(l.ids))
		}
		l.Batch.Add(int(l.place[id]) - 1)
	}
	l.Batch.End()
}

// Forward returns the rows of the table that the batch refers to.
func (l *Lookup) Forward(p *Pass, table vec.Matrix) vec.Matrix {
	x := p.Matrix(len(l.ids), table.Cols)
	for i, id := range l.ids {
		copy(x.Row(i), table.Row(id))
	}
	return x
}

// Backward adds dx to the table's gradient, and lists the rows as touched.
func (l *Lookup) Backward(table *Block, dx vec.Matrix) {
	for i, id := range l.ids {
		AddTo(table.Gradient[id*table.RowSize:][:table.RowSize], dx.Row(i))
	}
	table.Touched = append(table.Touched, l.ids...)
}
