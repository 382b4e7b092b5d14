package nn

import "github.com/plumb/plumb/internal/compute/vec"

// A Lookup turns sequences of ids into a [Batch] over the distinct rows of an
// embedding table that they use. The zero value is empty.
type Lookup struct {
	Batch Batch
	// If Tags is positive, an id is row·Tags + tag. Its embedding is the sum of
	// that row and of the tag's, which is among the last Tags rows of the table.
	Tags int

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
		if l.Tags == 0 {
			copy(x.Row(i), table.Row(id))
		} else {
			vec.Add(x.Row(i), table.Row(id/l.Tags), table.Row(table.Rows-l.Tags+id%l.Tags))
		}
	}
	return x
}

// Backward adds dx to the table's gradient, and lists the rows as touched.
func (l *Lookup) Backward(table *Block, dx vec.Matrix) {
	gradient := vec.Dense(len(table.Gradient)/table.RowSize, table.RowSize, table.Gradient)
	firstTag := gradient.Rows - l.Tags
	for i, id := range l.ids {
		if l.Tags > 0 {
			AddTo(gradient.Row(firstTag+id%l.Tags), dx.Row(i))
			id /= l.Tags
		}
		AddTo(gradient.Row(id), dx.Row(i))
		table.Touched = append(table.Touched, id)
	}
	for tag := range l.Tags {
		table.Touched = append(table.Touched, firstTag+tag)
	}
}
