package transformer

import (
	"sync"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/kvcache"
)

// A pass carries a set of tokens through a stack. All matrices have a row a token.
type pass struct {
	state       vec.Matrix
	normed      vec.Matrix
	projected   vec.Matrix // what a sublayer's first projection gave
	mixed       vec.Matrix // attention's result, or a gate
	product     product
	normalizing normalizing

	spans  []span
	tokens []kvcache.Token // in a decoder
	turns  vec.Matrix      // of rotary positions; it has no rows if the stack has none
	parts  []*pass         // for when it is split

	// The attention that is running.
	*attention
	causal  *causalAttention
	runItem func(p *pass, item int, scratch *headScratch)
}

// A span is a run of tokens that belong to one source.
type span struct {
	from, to int
	memory   *memory // in a decoder
}

var passes = sync.Pool{New: func() any { return new(pass) }}

// release returns p's buffers to the pool.
func (p *pass) release() {
	p.forget()
	passes.Put(p)
}

// forget empties p, so that its buffers do not keep a model or a cache alive.
func (p *pass) forget() {
	clear(p.spans)
	clear(p.tokens)
	p.spans, p.tokens = p.spans[:0], p.tokens[:0]
	p.attention, p.causal = nil, nil
	p.turns.Resize(0, 0)
	p.product.linear = nil
	p.product.dst, p.product.x = vec.Matrix{}, vec.Matrix{}
}
