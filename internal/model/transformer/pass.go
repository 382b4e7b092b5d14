package transformer

import (
	"sync"

	"github.com/plumb/plumb/internal/compute/vec"
)

// pass carries a set of tokens through a stack. All matrices have a row a token.
type pass struct {
	*stack
	state       vec.Matrix
	normed      vec.Matrix
	projected   vec.Matrix // what a block's first projection gave
	mixed       vec.Matrix // attention's result, or a gate
	product     product
	normalizing normalizing

	spans []span // the tokens of each input
}

// span is a run of tokens that belong to one input.
type span struct {
	input, from, to int
}

var passes = sync.Pool{New: func() any { return new(pass) }}

func startPass(s *stack) *pass {
	p := passes.Get().(*pass)
	p.stack, p.spans = s, p.spans[:0]
	return p
}

// release returns p's buffers to the pool, where they must not keep a model alive.
func (p *pass) release() {
	p.stack, p.product.linear, p.product.dst = nil, nil, vec.Matrix{}
	passes.Put(p)
}

// extend notes that the next n tokens belong to an input.
func (p *pass) extend(input, n int) {
	if last := len(p.spans) - 1; last >= 0 && p.spans[last].input == input {
		p.spans[last].to += n
		return
	}
	from := p.tokens()
	p.spans = append(p.spans, span{input, from, from + n})
}

func (p *pass) tokens() int {
	if len(p.spans) == 0 {
		return 0
	}
	return p.spans[len(p.spans)-1].to
}

// enter runs a block's first projection, and returns what it read.
func (p *pass) enter(b *block) vec.Matrix {
	x := p.state
	if p.normFirst {
		p.normed.Resize(x.Rows, x.Cols)
		p.normalizing.set(p.normed, b.norm, x)
		x = p.normed
	}
	p.product.set(&p.projected, b.in, x)
	return x
}

// leave adds a block's last projection of x to the state.
func (p *pass) leave(b *block, x vec.Matrix) {
	p.product.add(p.state, b.out, x)
	if !p.normFirst {
		p.normalizing.set(p.state, b.norm, p.state)
	}
}

func (p *pass) feedForward(y *layer) {
	x := p.enter(&y.feedForward)
	if y.gate != nil {
		p.product.set(&p.mixed, y.gate, x)
		vec.Mul(p.projected.Data, p.projected.Data, p.mixed.Data)
	}
	p.leave(&y.feedForward, p.projected)
}

// finish turns the state into the stack's output.
func (p *pass) finish() {
	if p.outputNorm != nil {
		p.normalizing.set(p.state, p.outputNorm, p.state)
	}
}
