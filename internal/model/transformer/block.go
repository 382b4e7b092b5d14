package transformer

import "github.com/plumb/plumb/internal/compute/vec"

// A block is a sublayer with its residual connection and its norm.
type block interface{ forward(p *pass) }

// A sublayer adds a function of x to the state of a pass.
type sublayer interface{ add(p *pass, x vec.Matrix) }

// preNorm is x + f(norm(x)).
type preNorm struct {
	norm *norm
	f    sublayer
}

func (b preNorm) forward(p *pass) {
	p.normed.Resize(p.state.Rows, p.state.Cols)
	p.normalizing.set(p.normed, b.norm, p.state)
	b.f.add(p, p.normed)
}

// postNorm is norm(x + f(x)).
type postNorm preNorm

func (b postNorm) forward(p *pass) {
	b.f.add(p, p.state)
	p.normalizing.set(p.state, b.norm, p.state)
}

// feedForward is out(in(x)), or out(in(x) * gate(x)) if it has a gate.
type feedForward struct{ in, gate, out *linear }

func (f feedForward) add(p *pass, x vec.Matrix) {
	p.product.set(&p.projected, f.in, x)
	if f.gate != nil {
		p.product.multiply(p.projected, f.gate, &p.mixed)
	}
	p.product.add(p.state, f.out, p.projected)
}
