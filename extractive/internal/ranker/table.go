package ranker

import (
	"github.com/plumb/plumb/internal/compute/scratch"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn"
)

// A table makes the word vectors while a model is trained. Each is the sum of a
// vector of its own and of a learned projection of its pretrained one, which
// stays as it is. So what is learned of one word carries over to those like it.
type table struct {
	own, projection nn.Block
	pretrained      vec.Matrix // a row for each of own's; it may have no columns

	// The vectors of one document.
	local   nn.Block
	uses    []use // by row of local
	places  map[use]int32
	sources vec.Matrix // the pretrained rows of uses
}

// A use is the rows that a token takes of each table. They differ where training hides a word.
type use struct{ own, pretrained int32 }

func newTable(vectors []float32, size int, pretrained vec.Matrix) *table {
	n := pretrained.Cols * size
	pretrained.Rows = len(vectors) / size
	return &table{
		own:        nn.Block{Values: vectors, Gradient: make([]float32, len(vectors)), RowSize: size},
		projection: nn.Block{Values: make([]float32, n), Gradient: make([]float32, n)},
		pretrained: pretrained, local: nn.Block{RowSize: size}, places: map[use]int32{},
	}
}

func (t *table) projecting(values []float32) vec.Matrix {
	return vec.Dense(t.pretrained.Cols, t.own.RowSize, values)
}

func row(values []float32, size int, i int32) []float32 { return values[int(i)*size:][:size] }

// gather returns the vectors that the tokens use, and changes words to rows of those.
func (t *table) gather(words []int32, useOf func(token int) use) nn.Block {
	t.uses = t.uses[:0]
	clear(t.places)
	for i := range words {
		u := useOf(i)
		place, seen := t.places[u]
		if !seen {
			place = int32(len(t.uses))
			t.places[u], t.uses = place, append(t.uses, u)
		}
		words[i] = place
	}
	size := t.own.RowSize
	t.local.Values, t.local.Gradient = t.local.Values[:0], scratch.Zeroed(t.local.Gradient, size*len(t.uses))
	t.sources.Resize(len(t.uses), t.pretrained.Cols)
	for i, u := range t.uses {
		t.local.Values = append(t.local.Values, row(t.own.Values, size, u.own)...)
		copy(t.sources.Row(i), t.pretrained.Row(int(u.pretrained)))
	}
	vec.MatMulAdd(vec.Dense(len(t.uses), size, t.local.Values), t.sources, t.projecting(t.projection.Values))
	return t.local
}

// scatter carries the gradient of the gathered vectors back to what made them.
func (t *table) scatter() {
	size := t.own.RowSize
	for i, u := range t.uses {
		nn.AddTo(row(t.own.Gradient, size, u.own), row(t.local.Gradient, size, int32(i)))
		t.own.Touched = append(t.own.Touched, int(u.own))
	}
	vec.MatTMulAdd(t.projecting(t.projection.Gradient), t.sources, vec.Dense(len(t.uses), size, t.local.Gradient))
}

// fold adds the projections to the words' own vectors, which then serve alone.
func (t *table) fold() {
	vec.MatMulAdd(vec.Dense(t.pretrained.Rows, t.own.RowSize, t.own.Values), t.pretrained,
		t.projecting(t.projection.Values))
}
