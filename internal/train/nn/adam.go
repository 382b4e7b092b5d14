package nn

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/file/store"
)

// A Block is a run of weights with its gradient. If RowSize is positive it is a
// table, whose gradient is zero outside the rows listed in Touched.
type Block struct {
	Values, Gradient []float32
	RowSize          int
	Touched          []int
}

// spans yields the ranges of the block in which the gradient may be non-zero.
func (b *Block) spans() iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		if b.RowSize == 0 {
			yield(0, len(b.Values))
			return
		}
		for _, row := range b.Touched {
			if !yield(row*b.RowSize, (row+1)*b.RowSize) {
				return
			}
		}
	}
}

// ErrNotFinite is returned for a gradient that holds NaN or is infinitely long.
var ErrNotFinite = errors.New("the gradient is not finite")

const (
	epsilon = 1e-8
	// negligible is where a moment that gets no gradient is rounded to zero, before
	// it decays into denormal numbers, which are slow.
	negligible = 1e-25
)

// AdamOptions are the settings of [Adam]. The rates and Scale may change between steps.
type AdamOptions struct {
	Rate, TableRate float64
	Beta1           float64
	Beta2           float64 // 0 means 0.999
	Scale           float64 // of the gradient, before it is clipped; 0 means 1
	Clip            float64 // a longer gradient, over all blocks, is scaled to this length
}

// Adam is the optimiser of Kingma and Ba (2015), with ε = 1e-8.
//
// It visits only the touched rows of a table, and then decays their moments for
// the steps that they missed. With β₁ = 0 that equals visiting every row.
type Adam struct {
	AdamOptions
	Steps int // taken so far

	blocks  []*Block
	moments []moments
}

type moments struct {
	first, second []float32 // first is nil if β₁ is 0
	visited       []int     // for each row of a table, the last step that updated it
}

// NewAdam returns an optimiser for the blocks.
func NewAdam(blocks []*Block, opts AdamOptions) *Adam {
	opts.Beta2, opts.Scale = cmp.Or(opts.Beta2, 0.999), cmp.Or(opts.Scale, 1)
	a := &Adam{AdamOptions: opts, blocks: blocks}
	for _, b := range blocks {
		m := moments{second: make([]float32, len(b.Values))}
		if opts.Beta1 > 0 {
			m.first = make([]float32, len(b.Values))
		}
		if b.RowSize > 0 {
			m.visited = make([]int, len(b.Values)/b.RowSize)
		}
		a.moments = append(a.moments, m)
	}
	return a
}

// Step moves the weights against the gradient, and clears it. On an error the
// weights are as they were.
func (a *Adam) Step() error {
	defer a.clearGradient()
	norm, err := a.gradientNorm()
	if err != nil {
		return err
	}
	a.Steps++
	t := float64(a.Steps)
	spread := math.Sqrt(1 - math.Pow(a.Beta2, t))
	correction := spread / (1 - math.Pow(a.Beta1, t))
	update := vec.AdamStep{
		GradScale: float32(a.Scale * min(1, a.Clip/(a.Scale*norm))),
		Beta1:     float32(a.Beta1),
		Beta2:     float32(a.Beta2),
		Epsilon:   float32(epsilon * spread),
	}
	for i, b := range a.blocks {
		m := &a.moments[i]
		if b.RowSize > 0 {
			update.Rate = float32(a.TableRate * correction)
			a.catchUp(b, m)
		} else {
			update.Rate = float32(a.Rate * correction)
		}
		first := m.first
		if a.Beta1 == 0 {
			first = b.Gradient // which the first moment then equals
		}
		for from, to := range b.spans() {
			vec.Adam(b.Values[from:to], b.Gradient[from:to], first[from:to], m.second[from:to], update)
		}
	}
	return nil
}

// gradientNorm also leaves each Touched sorted and free of repeats.
func (a *Adam) gradientNorm() (float64, error) {
	var squares float64
	for i, b := range a.blocks {
		slices.Sort(b.Touched)
		b.Touched = slices.Compact(b.Touched)
		if n, rows := len(b.Touched), len(a.moments[i].visited); n > 0 && (b.Touched[0] < 0 || b.Touched[n-1] >= rows) {
			err := fmt.Errorf("rows %d to %d are touched in a table of %d", b.Touched[0], b.Touched[n-1], rows)
			b.Touched = nil
			clear(b.Gradient)
			return 0, err
		}
		for from, to := range b.spans() {
			squares += float64(vec.Dot(b.Gradient[from:to], b.Gradient[from:to]))
		}
	}
	if math.IsNaN(squares) || math.IsInf(squares, 0) {
		return 0, ErrNotFinite
	}
	return math.Sqrt(squares), nil
}

func (a *Adam) clearGradient() {
	for _, b := range a.blocks {
		for from, to := range b.spans() {
			clear(b.Gradient[from:to])
		}
		b.Touched = b.Touched[:0]
	}
}

// catchUp decays the moments of the touched rows for the steps that they missed.
func (a *Adam) catchUp(b *Block, m *moments) {
	logBeta1, logBeta2 := math.Log(a.Beta1), math.Log(a.Beta2)
	for _, row := range b.Touched {
		if missed := float64(a.Steps - 1 - m.visited[row]); missed > 0 {
			if m.first != nil {
				decay(m.first[row*b.RowSize:][:b.RowSize], math.Exp(missed*logBeta1))
			}
			decay(m.second[row*b.RowSize:][:b.RowSize], math.Exp(missed*logBeta2))
		}
		m.visited[row] = a.Steps
	}
}

func decay(x []float32, factor float64) {
	if factor < negligible {
		clear(x)
		return
	}
	vec.Affine(x, x, float32(factor), 0)
}

// Moments returns the first and the second moments of a block, for a run that saves them itself.
func (a *Adam) Moments(block int) (first, second []float32) {
	return a.moments[block].first, a.moments[block].second
}

// Sections returns the weights and the optimiser's state, for a checkpoint.
func (a *Adam) Sections() []store.Section {
	sections := []store.Section{store.JSON("steps", a.Steps)}
	for i, m := range a.moments {
		sections = append(sections,
			store.Floats(fmt.Sprint("weights ", i), a.blocks[i].Values),
			store.Floats(fmt.Sprint("first moments ", i), m.first),
			store.Floats(fmt.Sprint("second moments ", i), m.second),
			store.JSON(fmt.Sprint("visited ", i), m.visited))
	}
	return sections
}

// Restore takes the weights and the state from a file that holds Sections.
func (a *Adam) Restore(file *store.File) error {
	if err := file.JSON("steps", &a.Steps); err != nil {
		return err
	}
	for i := range a.moments {
		m := &a.moments[i]
		rows := len(m.visited)
		err := errors.Join(
			file.FloatsInto(a.blocks[i].Values, fmt.Sprint("weights ", i)),
			file.FloatsInto(m.first, fmt.Sprint("first moments ", i)),
			file.FloatsInto(m.second, fmt.Sprint("second moments ", i)),
			file.JSON(fmt.Sprint("visited ", i), &m.visited))
		if err != nil {
			return err
		}
		if len(m.visited) != rows {
			return fmt.Errorf("%w: a table has %d rows, want %d", store.ErrDamaged, len(m.visited), rows)
		}
	}
	return nil
}
