package nn

import "github.com/plumb/plumb/internal/compute/vec"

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

func (g gru) forward(t *trace, s step) {
	h, gap, inner := s.now(t.h).Data, s.now(t.memory).Data, s.now(t.inner)
	if s.first() {
		clear(gap)
		clear(inner.Data)
	} else {
		previous := s.before(t.h)
		vec.MatMulAdd(s.now(t.gates[0]), previous, t.state[0])
		vec.MatMulAdd(s.now(t.gates[1]), previous, t.state[1])
		vec.MatMul(inner, previous, t.state[2])
		copy(gap, previous.Data)
	}
	r, z, n := g.gates(t, s)
	vec.Sigmoid(r, r)
	vec.Sigmoid(z, z)
	vec.MulAdd(n, r, inner.Data)
	vec.Tanh(n, n)
	vec.Sub(gap, gap, n)
	copy(h, n)
	vec.MulAdd(h, z, gap)
}

func (g gru) backward(t *trace, s step) {
	r, z, n := g.gates(t, s)
	inner := s.now(t.inner).Data
	dh, dz, tmp := s.running(t.dh).Data, s.running(t.dMemory).Data, s.running(t.spare).Data

	vec.Mul(dz, dh, s.now(t.memory).Data)
	copy(tmp, dh)
	vec.Mul(dh, dh, z)
	vec.Sub(tmp, tmp, dh)
	vec.SigmoidGrad(z, dz, z)
	vec.TanhGrad(n, tmp, n) // from here on, n is its gradient
	vec.Mul(tmp, n, inner)
	vec.Mul(inner, n, r)
	vec.SigmoidGrad(r, tmp, r)
}

func (gru) dState(t *trace, gate int) vec.Matrix {
	if gate == 2 {
		return t.inner
	}
	return t.gates[gate]
}
