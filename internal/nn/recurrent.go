package nn

import "github.com/plumb/plumb/internal/vec"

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
	state []tensor // hidden×hidden, one a gate
}

// A cell is the arithmetic of one kind of layer. Forward finds the input's
// share of each gate in t.gates, and fills t.h. Backward uses up dh, and leaves
// the gradient of the input's share in t.gates and of the state's in t.dState.
type cell interface {
	forward(p *Pass, t *trace, b *Batch)
	backward(p *Pass, t *trace, b *Batch, dh vec.Matrix)
}

// A Trace is what a Recurrent's Forward keeps for its Backward.
type Trace struct {
	x          vec.Matrix
	batch      *Batch
	directions [2]trace
}

// A trace holds one direction's values, in packed order. Each gate has a matrix
// to itself, so a step's values of it are one long vector.
type trace struct {
	state         [maxGates]vec.Matrix // the state weights; transposed on the way back
	gates, dState [maxGates]vec.Matrix
	h             vec.Matrix
	memory, inner vec.Matrix // the cell's own
}

func (l *Layout) recurrent(c cell, gates, in, hidden int) *Recurrent {
	r := &Recurrent{cell: c, hidden: hidden}
	for i := range r.directions {
		d := &r.directions[i]
		d.input = l.linear(in, gates*hidden, hidden)
		for range gates {
			d.state = append(d.state, l.add(hidden, hidden, hidden))
		}
	}
	return r
}

// Forward returns a row for each element of the batch: its forward state, then
// its backward state. The batch must not be empty.
func (r *Recurrent) Forward(p *Pass, tr *Trace, x vec.Matrix, b *Batch) vec.Matrix {
	b.pack()
	tr.x, tr.batch = x, b
	n, size := len(b.rows), r.hidden
	y := p.Matrix(n, 2*size)
	for i, d := range r.directions {
		t := &tr.directions[i]
		projected := d.input.Forward(p, x)
		for g, weights := range d.state {
			t.state[g] = weights.in(p.Weights)
			t.gates[g] = p.Matrix(n, size)
			for place, e := range b.element[i] {
				copy(t.gates[g].Row(place), projected.Row(int(b.rows[e]))[g*size:])
			}
		}
		t.h = p.Matrix(n, size)
		r.cell.forward(p, t, b)
		for place, e := range b.element[i] {
			copy(y.Row(int(e))[i*size:], t.h.Row(place))
		}
	}
	return y
}

// Backward returns dx for dy, and uses up the trace.
func (r *Recurrent) Backward(p *Pass, tr *Trace, dy vec.Matrix) vec.Matrix {
	b, x := tr.batch, tr.x
	n, size := len(b.rows), r.hidden
	dx := p.Zeros(x.Rows, x.Cols)
	for i, d := range r.directions {
		scratch := p.used // reused by the next direction while it is still in cache
		t := &tr.directions[i]
		dh := p.Matrix(n, size)
		for place, e := range b.element[i] {
			copy(dh.Row(place), dy.Row(int(e))[i*size:])
		}
		for g, weights := range d.state {
			t.state[g] = p.transposed(weights)
		}
		r.cell.backward(p, t, b, dh)

		previous := dh // no longer needed, and of the right shape
		for step := 1; step < b.stepCount(); step++ {
			s := b.step(step)
			copy(s.now(previous).Data, s.before(t.h).Data)
		}
		dProjected := p.Zeros(x.Rows, len(d.state)*size)
		for g, weights := range d.state {
			if second := b.steps[1]; second < n {
				vec.MatTMulAdd(weights.in(p.Gradient), previous.RowRange(second, n), t.dState[g].RowRange(second, n))
			}
			for place, e := range b.element[i] {
				AddTo(dProjected.Row(int(b.rows[e]))[g*size:][:size], t.gates[g].Row(place))
			}
		}
		d.input.Backward(p, dx, dProjected, x)
		p.used = scratch
	}
	return dx
}
