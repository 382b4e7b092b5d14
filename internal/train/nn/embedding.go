package nn

// Embed returns the given rows of a table. Each is followed by spare columns for the caller to fill.
func (t *Tape) Embed(table *Block, rows []int32, spare int) Node {
	size := table.RowSize
	y := t.Node(t.Matrix(len(rows), size+spare))
	for i, row := range rows {
		copy(y.Row(i), table.Values[int(row)*size:][:size])
	}
	t.Record(func() {
		for i, row := range rows {
			AddTo(table.Gradient[int(row)*size:][:size], y.Grad.Row(i)[:size])
			table.Touched = append(table.Touched, int(row))
		}
	})
	return y
}

// A Lookup turns sequences of ids into a [Batch] over the distinct rows of an
// embedding table that they use. The zero value is empty.
type Lookup struct {
	Batch Batch
	// If Tags is positive, an id is row·Tags + tag. Its embedding is the sum of
	// that row and of the tag's, which is among the last Tags rows of the table.
	Tags int

	ids   []int32 // distinct, in order of first use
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
			l.ids = append(l.ids, int32(id))
			l.place[id] = int32(len(l.ids))
		}
		l.Batch.Add(int(l.place[id]) - 1)
	}
	l.Batch.End()
}

// LookUp returns the rows of the table that l's batch refers to.
func (t *Tape) LookUp(table *Block, l *Lookup) Node {
	if l.Tags == 0 {
		return t.Embed(table, l.ids, 0)
	}
	rows, tags, tagRows := make([]int32, len(l.ids)), make([]int32, len(l.ids)), make([]int32, l.Tags)
	for i, id := range l.ids {
		rows[i], tags[i] = id/int32(l.Tags), id%int32(l.Tags)
	}
	for tag := range tagRows {
		tagRows[tag] = int32(len(table.Values)/table.RowSize - l.Tags + tag)
	}
	return t.Spread(t.Embed(table, rows, 0), t.Embed(table, tagRows, 0), tags)
}
