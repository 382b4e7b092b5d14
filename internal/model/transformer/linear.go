package transformer

import (
	"math"

	"github.com/plumb/plumb/internal/compute/parallel"
	"github.com/plumb/plumb/internal/compute/vec"
)

// linear is activation(x·Wᵀ + bias). The bias and the activation may be nil.
type linear struct {
	weights    *vec.Weights
	bias       []float32
	activation func(dst, x []float32)
	// colScales is set for int8 weights, whose columns were divided by it before rounding.
	colScales []float32
}

// then gives l its activation.
func (l *linear) then(activation func(dst, x []float32)) *linear {
	l.activation = activation
	return l
}

// row copies one output's weights into dst.
func (l *linear) row(dst []float32, i int) {
	l.weights.Row(dst, i)
	if l.colScales != nil {
		vec.Mul(dst, dst, l.colScales)
	}
}

// cacheFormat returns how to keep the keys and values that l gives. Every step reads them all from main memory,
// so fewer bytes are faster, and int8 has already cost them several times as much as rounding to 16 bits does.
func (l *linear) cacheFormat() vec.Format {
	if l.weights.Format() == vec.Int8 {
		return vec.BFloat16
	}
	return vec.Float32
}

const (
	// minShare is the fewest multiplications worth handing to another core.
	minShare = 1 << 18
	// maxShare is the most outputs in a share, which are finished while they are in cache.
	maxShare = 1024
	// sharesPerCore evens out cores that run at different speeds,
	// where shares are of longShare multiplications or more.
	sharesPerCore, longShare = 4, 1 << 22
	// rowShare is the number of rows in a share of work that goes row by row.
	rowShare = 16
)

// product is one run of a linear layer, shared between cores by outputs.
type product struct {
	*linear
	dst, x     vec.Matrix
	quantized  vec.Quantized
	gated      vec.Matrix // if it has rows, what dst multiplies
	accumulate bool
	share      int
}

// set sizes dst and sets it to l applied to x.
func (p *product) set(dst *vec.Matrix, l *linear, x vec.Matrix) {
	out, _ := l.weights.Shape()
	dst.Resize(x.Rows, out)
	p.run(*dst, l, x, false)
}

// add adds l applied to x to dst. The layer must have no activation.
func (p *product) add(dst vec.Matrix, l *linear, x vec.Matrix) { p.run(dst, l, x, true) }

// multiply multiplies dst by l applied to the input of the last run, element by element.
func (p *product) multiply(dst vec.Matrix, l *linear, work *vec.Matrix) {
	p.gated = dst
	p.set(work, l, p.x)
	p.gated = vec.Matrix{}
}

func (p *product) run(dst vec.Matrix, l *linear, x vec.Matrix, accumulate bool) {
	p.linear, p.accumulate = l, accumulate
	p.dst, p.x = dst, x
	if l.weights.Format() == vec.Int8 {
		p.quantized.Resize(x.Rows, x.Cols)
		parallel.Do(ceilDiv(x.Rows, rowShare), (*quantizing)(p))
	}
	// Up to four rows cost the same: the time goes in reading the weights.
	least := ceilDiv(minShare, max(x.Rows, 4)*x.Cols)
	even := ceilDiv(dst.Cols, parallel.Cores())
	shares := min(max(1, even/ceilDiv(longShare, max(x.Rows, 1)*x.Cols)), sharesPerCore)
	if shares == 3 { // a third of the usual sizes is no multiple of the widest kernel's columns
		shares = 2
	}
	p.share = min(maxShare, max(least, ceilDiv(even, shares)))
	p.share = ceilDiv(p.share, vec.PanelRows) * vec.PanelRows
	parallel.Do(ceilDiv(dst.Cols, p.share), p)
}

// Run computes one share of the outputs.
func (p *product) Run(i int) {
	from, to := i*p.share, min((i+1)*p.share, p.dst.Cols)
	dst := p.dst.ColRange(from, to)
	if p.weights.Format() == vec.Int8 {
		p.weights.ApplyQuantized(dst, &p.quantized, from, p.accumulate)
	} else {
		p.weights.Apply(dst, p.x, from, p.accumulate)
	}
	for r := range dst.Rows {
		row := dst.Row(r)
		if p.bias != nil {
			vec.Add(row, row, p.bias[from:to])
		}
		if p.activation != nil {
			p.activation(row, row)
		}
		if p.gated.Rows > 0 {
			gated := p.gated.Row(r)[from:to]
			vec.Mul(gated, gated, row)
		}
	}
}

// quantizing rounds a product's input, a share of its rows at a time.
type quantizing product

func (q *quantizing) Run(share int) {
	for i := share * rowShare; i < min((share+1)*rowShare, q.x.Rows); i++ {
		q.quantized.SetRow(i, q.x.Row(i), q.colScales)
	}
}

func inverseRoot(n int) float32 { return float32(1 / math.Sqrt(float64(n))) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
