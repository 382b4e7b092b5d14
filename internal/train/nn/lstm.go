package nn

import "github.com/plumb/plumb/internal/compute/vec"

// LSTM adds a bidirectional layer with hidden units each way:
//
//	i, f, o = σ(x·W + h·U + b)    g = tanh(x·W + h·U + b)
//	c′ = f∘c + i∘g                h′ = o∘tanh(c′)
func (l *Layout) LSTM(in, hidden int) *Recurrent { return l.recurrent(lstm{}, 4, in, hidden) }

// lstm keeps c in a trace's memory and tanh(c) in its inner.
type lstm struct{}

func (lstm) gates(t *trace, s step) (i, f, g, o []float32) {
	return s.now(t.gates[0]).Data, s.now(t.gates[1]).Data, s.now(t.gates[2]).Data, s.now(t.gates[3]).Data
}

func (l lstm) forward(t *trace, s step) {
	if !s.first() {
		for gate := range t.gates {
			vec.MatMulAdd(s.now(t.gates[gate]), s.before(t.h), t.state[gate])
		}
	}
	i, f, g, o := l.gates(t, s)
	c, tanhC := s.now(t.memory).Data, s.now(t.inner).Data
	vec.Sigmoid(i, i)
	vec.Sigmoid(f, f)
	vec.Tanh(g, g)
	vec.Sigmoid(o, o)
	vec.Mul(c, i, g)
	if !s.first() {
		vec.MulAdd(c, f, s.before(t.memory).Data)
	}
	vec.Tanh(tanhC, c)
	vec.Mul(s.now(t.h).Data, o, tanhC)
}

func (l lstm) backward(t *trace, s step) {
	i, f, g, o := l.gates(t, s)
	tanhC := s.now(t.inner).Data
	dh, dc, tmp := s.running(t.dh).Data, s.running(t.dMemory).Data, s.running(t.spare).Data

	vec.Mul(tmp, dh, o)
	vec.TanhGrad(tmp, tmp, tanhC)
	AddTo(dc, tmp)
	vec.Mul(tmp, dh, tanhC)
	vec.SigmoidGrad(o, tmp, o)

	di, dg := dh, tmp
	vec.Mul(di, dc, g)
	vec.Mul(dg, dc, i)
	vec.SigmoidGrad(i, di, i)
	vec.TanhGrad(g, dg, g)
	if s.first() {
		clear(f)
		return
	}
	vec.Mul(tmp, dc, s.before(t.memory).Data)
	vec.Mul(dc, dc, f)
	vec.SigmoidGrad(f, tmp, f)
	clear(dh)
}

func (lstm) dState(t *trace, gate int) vec.Matrix { return t.gates[gate] }
