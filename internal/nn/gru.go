package nn

import "github.com/plumb/plumb/internal/vec"

// GRU adds a bidirectional layer with hidden units each way:
//
//	r, z = σ(x·W + h·U + b)    n = tanh(x·W + r∘(h·U) + b)
//	h′ = n + z∘(h − n)
func (l *Layout) GRU(in, hidden int) *Recurrent { return l.recurrent(gru{}, 3, in, hidden) }

// gru keeps h − n in a trace's memory and the h·U of n in its inner.
type gru struct{}

func (gru) gates(t *trace, s step) (r, z, n []float32) {
	return s.now(t.gates[0]).Data, s.now(t.gates[1]).Data, s.now(t.gates[2]).Data
}

func (g gru) forward(p *Pass, t *trace, b *Batch) {
	t.memory, t.inner = p.Zeros(t.h.Rows, t.h.Cols), p.Zeros(t.h.Rows, t.h.Cols)
	for step := range b.stepCount() {
		s := b.step(step)
		h, gap := s.now(t.h).Data, s.now(t.memory).Data
		if !s.first() {
			previous := s.before(t.h)
			vec.MatMulAdd(s.now(t.gates[0]), previous, t.state[0])
			vec.MatMulAdd(s.now(t.gates[1]), previous, t.state[1])
			vec.MatMulAdd(s.now(t.inner), previous, t.state[2])
			copy(gap, previous.Data)
		}
		r, z, n := g.gates(t, s)
		vec.Sigmoid(r, r)
		vec.Sigmoid(z, z)
		vec.MulAdd(n, r, s.now(t.inner).Data)
		vec.Tanh(n, n)
		vec.Sub(gap, gap, n)
		copy(h, n)
		vec.MulAdd(h, z, gap)
	}
}

func (g gru) backward(p *Pass, t *trace, b *Batch, dStates vec.Matrix) {
	spare := p.Matrix(b.Len(), t.h.Cols).Data
	t.dState = [maxGates]vec.Matrix{t.gates[0], t.gates[1], t.inner}
	for step := b.stepCount() - 1; step >= 0; step-- {
		s := b.step(step)
		r, z, n := g.gates(t, s)
		dh, inner := s.now(dStates).Data, s.now(t.inner).Data
		tmp := spare[:len(dh)]

		vec.Mul(tmp, dh, z)
		if !s.first() {
			AddTo(s.before(dStates).Data, tmp)
		}
		vec.Sub(tmp, dh, tmp)
		vec.TanhGrad(n, tmp, n) // from here on, n is its gradient
		vec.Mul(tmp, dh, s.now(t.memory).Data)
		vec.SigmoidGrad(z, tmp, z)
		vec.Mul(tmp, n, inner)
		vec.Mul(inner, n, r)
		vec.SigmoidGrad(r, tmp, r)
		if !s.first() {
			for gate, d := range t.dState[:3] {
				vec.MatMulAdd(s.before(dStates), s.now(d), t.state[gate])
			}
		}
	}
}
