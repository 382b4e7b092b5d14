package transformer

import (
	"sync"

	"github.com/plumb/plumb/internal/compute/parallel"
	"github.com/plumb/plumb/internal/compute/vec"
)

// queryBlock is how many queries' scores are held at once.
const queryBlock = 48

// attention is what the three kinds of attention have in common.
type attention struct {
	in, out          *linear // in gives queries, and for self-attention keys and values beside them
	heads, headWidth int
	scale            float32       // of the scores; 0 means 1
	distances        *relativeBias // added to the scores, if set
	first            int           // in a decoder, the place of its first head in the cache or the memory
}

// head views one of the heads that lie side by side in m.
func (a *attention) head(m vec.Matrix, i int) vec.Matrix {
	return m.ColRange(i*a.headWidth, (i+1)*a.headWidth)
}

// mix has the cores run so many items on what was projected, and adds the result to the state.
func (a *attention) mix(p *pass, items int, run func(p *pass, item int, scratch *headScratch)) {
	p.attention, p.runItem = a, run
	p.mixed.Resize(p.state.Rows, a.heads*a.headWidth)
	parallel.Do(items, mixing{p})
	p.product.add(p.state, a.out, p.mixed)
}

type mixing struct{ *pass }

func (m mixing) Run(item int) {
	scratch := headScratches.Get().(*headScratch)
	defer headScratches.Put(scratch)
	m.runItem(m.pass, item, scratch)
}

// weigh turns dense rows of one head's scores, for queries from a position on, into weights that sum to 1.
func (a *attention) weigh(scores vec.Matrix, head, position int) {
	if a.scale != 0 {
		all := scores.Data[:scores.Rows*scores.Cols]
		vec.Affine(all, all, a.scale, 0)
	}
	for i := 0; a.distances != nil && i < scores.Rows; i++ {
		a.distances.add(scores.Row(i), head, position+i)
	}
	vec.SoftmaxRows(scores)
}

// headMemory is one head's keys and values for a whole source, packed so that
// all its queries are served by two matrix products.
type headMemory struct{ keys, values vec.Weights }

// pack takes a head of keys from m, and the head of values that follows all the keys.
func (h *headMemory) pack(a *attention, m vec.Matrix, keys int) {
	h.keys.PackRows(a.head(m, keys))
	h.values.PackCols(a.head(m, keys+a.heads))
}

// headScratch is what one core needs to run one head.
type headScratch struct {
	scores vec.Matrix
	memory headMemory
}

var headScratches = sync.Pool{New: func() any { return new(headScratch) }}

// attend mixes the values of memory for one head of a span's tokens.
func (p *pass) attend(s span, head int, memory *headMemory, scores *vec.Matrix) {
	queries, dst := p.head(p.projected, head), p.head(p.mixed, head)
	keys, _ := memory.keys.Shape()
	for from := s.from; from < s.to; from += queryBlock {
		to := min(from+queryBlock, s.to)
		scores.Resize(to-from, keys)
		memory.keys.Apply(*scores, queries.RowRange(from, to), 0, false)
		p.weigh(*scores, head, from-s.from)
		memory.values.Apply(dst.RowRange(from, to), *scores, 0, false)
	}
}

// fullAttention lets each token of a source see all of it.
type fullAttention struct{ *attention }

func (a fullAttention) add(p *pass, x vec.Matrix) {
	p.product.set(&p.projected, a.in, x)
	a.mix(p, len(p.spans)*a.heads, fullHead)
}

// fullHead runs one head of one source.
func fullHead(p *pass, i int, scratch *headScratch) {
	s, head := p.spans[i/p.heads], i%p.heads
	scratch.memory.pack(p.attention, p.projected.RowRange(s.from, s.to), p.heads+head)
	p.attend(s, head, &scratch.memory, &scratch.scores)
}

// crossAttention lets a decoder's tokens see their source.
type crossAttention struct {
	*attention
	memory *linear // gives keys and values from the encoder's output
}

func (s *stack) cross(a *attention, memory *linear) sublayer {
	a.first = len(s.crosses) * a.heads
	s.crosses = append(s.crosses, crossAttention{a, memory})
	return crossAttention{a, memory}
}

func (a crossAttention) add(p *pass, x vec.Matrix) {
	p.product.set(&p.projected, a.in, x)
	if len(p.spans) >= sharesPerCore*parallel.Cores() {
		a.mix(p, len(p.spans), crossSource)
	} else {
		a.mix(p, len(p.spans)*a.heads, crossHead)
	}
}

// crossSource runs all the heads of one source, whose memory lies in one piece.
func crossSource(p *pass, i int, scratch *headScratch) {
	for head := range p.heads {
		if head+1 < p.heads {
			p.spans[i].memory.prefetch(p.attention, head+1)
		}
		crossHead(p, i*p.heads+head, scratch)
	}
}

// crossHead runs one head for all of a source's rows, so that its memory is read once for the whole beam.
func crossHead(p *pass, i int, scratch *headScratch) {
	s, head := p.spans[i/p.heads], i%p.heads
	p.attend(s, head, &s.memory.heads[p.first+head], &scratch.scores)
}
