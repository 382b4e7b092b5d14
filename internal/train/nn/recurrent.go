package nn

import "github.com/plumb/plumb/internal/compute/vec"

const maxGates = 4

// Recurrent is a bidirectional LSTM or GRU layer over every sequence of a
// [Batch] at once. States start at zero, and each gate has one bias.
type Recurrent struct {
	cell       cell
	hidden     int
	directions [2]direction
}

type direction struct {
	input Linear   // in × gates·hidden
	state []Tensor // hidden×hidden, one a gate
}

// A cell is the arithmetic of one step of one kind of layer.
type cell interface {
	// forward finds the input's share of each gate in t.gates, and sets t.h.
	forward(t *trace, s step)
	// backward turns t.gates into the gradient of the input's shares, and t.dh
	// into what reaches the state before without passing through the weights.
	backward(t *trace, s step)
	// dState is where backward leaves the gradient of the state's share of a gate.
	dState(t *trace, gate int) vec.Matrix
}

// A trace holds one direction's values, in packed order. Each gate has a matrix
// to itself, so a step's values of it are one long vector.
type trace struct {
	state         [maxGates]vec.Matrix // the state weights; transposed on the way back
	gates         [maxGates]vec.Matrix
	h             vec.Matrix
	memory, inner vec.Matrix // the cell's own

	dh, dMemory, spare vec.Matrix // a row a sequence, carried from step to step
}

func (l *Layout) recurrent(c cell, gates, in, hidden int) *Recurrent {
	r := &Recurrent{cell: c, hidden: hidden}
	for i := range r.directions {
		d := &r.directions[i]
		d.input = l.linear(in, gates*hidden, inputGain)
		for range gates {
			d.state = append(d.state, l.uniform(hidden, hidden, stateGain))
		}
	}
	return r
}

// Recur returns r applied to the batch, whose elements are rows of x. Each gets
// a row: its forward state, then its backward state. The batch must not be empty.
func (t *Tape) Recur(r *Recurrent, b *Batch, x Node) Node {
	traces := new([2]trace)
	y := t.Node(r.forward(t, traces, x.Matrix, b))
	t.Record(func() { AddTo(x.Grad.Data, r.backward(t, traces, y.Grad, x.Matrix, b).Data) })
	return y
}

func (r *Recurrent) forward(p *Tape, traces *[2]trace, x vec.Matrix, b *Batch) vec.Matrix {
	b.pack()
	n, size := len(b.rows), r.hidden
	y := p.Matrix(n, 2*size)
	for i, d := range r.directions {
		t := &traces[i]
		t.h, t.memory, t.inner = p.Matrix(n, size), p.Matrix(n, size), p.Matrix(n, size)
		for g, weights := range d.state {
			t.state[g], t.gates[g] = weights.In(p.Weights), p.Matrix(n, size)
		}
		scratch := p.used
		projected := p.Matrix(x.Rows, len(d.state)*size)
		d.input.Forward(p, projected, x)
		for step := range b.stepCount() {
			s := b.step(step)
			elements := b.element[i][s.from:][:s.count]
			for k, e := range elements {
				shares := projected.Row(int(b.rows[e]))
				for g := range d.state {
					copy(t.gates[g].Data[(s.from+k)*size:][:size], shares[g*size:])
				}
			}
			r.cell.forward(t, s)
			for k, e := range elements {
				copy(y.Row(int(e))[i*size:], t.h.Row(s.from+k))
			}
		}
		p.used = scratch // so that what follows reuses memory that is in cache
	}
	return y
}

// backward returns dx for dy, and uses up the traces.
func (r *Recurrent) backward(p *Tape, traces *[2]trace, dy, x vec.Matrix, b *Batch) vec.Matrix {
	dx, size := p.ZerosLike(x), r.hidden
	for i, d := range r.directions {
		scratch := p.used
		t := &traces[i]
		t.dh, t.dMemory, t.spare = p.Zeros(b.Len(), size), p.Zeros(b.Len(), size), p.Matrix(b.Len(), size)
		for g, weights := range d.state {
			t.state[g] = p.weights(weights, true)
		}
		dProjected := p.Zeros(dx.Rows, len(d.state)*size)
		for step := b.stepCount() - 1; step >= 0; step-- {
			s := b.step(step)
			elements := b.element[i][s.from:][:s.count]
			for k, e := range elements {
				AddTo(t.dh.Row(k), dy.Row(int(e))[i*size:][:size])
			}
			r.cell.backward(t, s)
			for k, e := range elements {
				dShares := dProjected.Row(int(b.rows[e]))
				for g := range d.state {
					AddTo(dShares[g*size:][:size], t.gates[g].Data[(s.from+k)*size:][:size])
				}
			}
			if !s.first() {
				for g := range d.state {
					vec.MatMulAdd(s.running(t.dh), s.now(r.cell.dState(t, g)), t.state[g])
				}
				// The step is done with its states. Putting the earlier ones in their
				// place lines them up with the gates, for one product below.
				copy(s.now(t.h).Data, s.before(t.h).Data)
			}
		}
		if later, n := b.steps[1], len(b.rows); later < n {
			for g, weights := range d.state {
				vec.MatTMulAdd(weights.In(p.Gradient), t.h.RowRange(later, n), r.cell.dState(t, g).RowRange(later, n))
			}
		}
		d.input.Backward(p, dx, dProjected, x)
		p.used = scratch
	}
	return dx
}
