package transformer

import (
	"sync"

	"github.com/plumb/plumb/internal/compute/parallel"
	"github.com/plumb/plumb/internal/compute/vec"
)

// queryBlock is how many queries' scores are held at once.
const queryBlock = 48

// headMemory is one head's keys and values for a whole source, packed so that
// all its queries are served by two matrix products.
type headMemory struct {
	keys, values vec.Weights
}

func (h *headMemory) pack(keys, values vec.Matrix) {
	h.keys.PackRows(keys)
	h.values.PackCols(values)
}

// headScratch is what one core needs to run one head.
type headScratch struct {
	scores vec.Matrix
	memory headMemory
}

var headScratches = sync.Pool{New: func() any { return new(headScratch) }}

// attend mixes the values of memory for one head of a span's tokens.
// Distances is nil unless the span is the source itself.
func (p *pass) attend(s span, head int, memory *headMemory, distances *relativeBias, scores *vec.Matrix) {
	queries, dst := p.head(p.projected, 0, head), p.head(p.mixed, 0, head)
	keys, _ := memory.keys.Shape()
	for from := s.from; from < s.to; from += queryBlock {
		to := min(from+queryBlock, s.to)
		scores.Resize(to-from, keys)
		memory.keys.Apply(*scores, queries.RowRange(from, to), 0, false)
		if distances != nil {
			for i := range scores.Rows {
				distances.add(scores.Row(i), head, from+i-s.from)
			}
		}
		p.weigh(*scores)
		memory.values.Apply(dst.RowRange(from, to), *scores, 0, false)
	}
}

// weigh turns dense rows of scores into weights that sum to 1.
func (s *stack) weigh(scores vec.Matrix) {
	if s.scoreScale != 1 {
		vec.Affine(scores.Data, scores.Data, s.scoreScale, 0)
	}
	vec.SoftmaxRows(scores)
}

// runAttention runs a block whose mixing is the given items of a task.
func (p *pass) runAttention(b *block, items int, mix parallel.Task) {
	p.mixed.Resize(p.state.Rows, p.inner())
	parallel.Do(items, mix)
	p.leave(b, p.mixed)
}

// sourceAttention is the encoder's self-attention, an item for each head of each source.
type sourceAttention struct{ *pass }

func (a sourceAttention) Run(i int) {
	scratch := headScratches.Get().(*headScratch)
	defer headScratches.Put(scratch)
	s, head := a.spans[i/a.heads], i%a.heads
	source := a.projected.RowRange(s.from, s.to)
	scratch.memory.pack(a.head(source, 1, head), a.head(source, 2, head))
	a.attend(s, head, &scratch.memory, a.distances, &scratch.scores)
}

// crossAttention is the decoder's attention to the source. An item is one head
// for all of an input's rows, so the source's memory is read once for the whole beam.
type crossAttention struct {
	*pass
	memories [][]headMemory // by input, then layer and head
	layer    int
}

func (a *crossAttention) Run(i int) {
	scratch := headScratches.Get().(*headScratch)
	defer headScratches.Put(scratch)
	s, head := a.spans[i/a.heads], i%a.heads
	a.attend(s, head, &a.memories[s.input][a.layer*a.heads+head], nil, &scratch.scores)
}

// prefixAttention is the decoder's self-attention, an item for each head. A
// token attends to the slots on its path through the cache, wherever they lie.
type prefixAttention struct {
	*pass
	tables []vec.Matrix // by head
	paths  [][]int32    // by token; each ends with the token's own slot
}

func (a *prefixAttention) Run(head int) {
	scratch := headScratches.Get().(*headScratch)
	defer headScratches.Put(scratch)
	queries, dst := a.head(a.projected, 0, head), a.head(a.mixed, 0, head)
	table := a.tables[head]
	keys, values := table.ColRange(0, a.headWidth), table.ColRange(a.headWidth, table.Cols)
	newKeys, newValues := a.head(a.projected, 1, head), a.head(a.projected, 2, head)
	for i, path := range a.paths { // a token comes after those on its path
		slot := int(path[len(path)-1])
		copy(keys.Row(slot), newKeys.Row(i))
		copy(values.Row(slot), newValues.Row(i))

		scratch.scores.Resize(1, len(path))
		scores := scratch.scores.Data
		vec.DotRows(scores, queries.Row(i), keys, path)
		if a.distances != nil {
			a.distances.add(scores, head, len(path)-1)
		}
		a.weigh(scratch.scores)
		vec.SumRows(dst.Row(i), scores, values, path)
	}
}
