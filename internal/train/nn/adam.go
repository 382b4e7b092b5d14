package nn

import (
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
	beta2   = 0.999
	epsilon = 1e-8

	// Moments that get no gradient decay into denormal numbers, which are slow.
	// They are rounded to zero first, long after they have ceased to matter.
	negligible = 1e-25
	flushEvery = 128
)

// AdamOptions are the settings of [Adam].
type AdamOptions struct {
	Rate, TableRate float64
	Beta1           float64
	Clip            float64 // a longer gradient, over all blocks, is scaled to this length
}

// Adam is the optimiser of Kingma and Ba (2015), with β₂ = 0.999 and ε = 1e-8.
//
// It visits only the touched rows of a table, and then decays their moments for
// the steps that they missed. With β₁ = 0 that equals visiting every row.
type Adam struct {
	opts    AdamOptions
	blocks  []*Block
	moments []moments
	steps   int
}

type moments struct {
	first, second []float32 // first is nil if β₁ is 0
	visited       []int     // for each row of a table, the last step that updated it
}

// NewAdam returns an optimiser for the blocks.
func NewAdam(blocks []*Block, opts AdamOptions) *Adam {
	a := &Adam{opts: opts, blocks: blocks}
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
	a.steps++
	t := float64(a.steps)
	spread := math.Sqrt(1 - math.Pow(beta2, t))
	correction := spread / (1 - math.Pow(a.opts.Beta1, t))
	update := vec.AdamStep{
		GradScale: float32(min(1, a.opts.Clip/norm)),
		Beta1:     float32(a.opts.Beta1),
		Beta2:     beta2,
		Epsilon:   float32(epsilon * spread),
	}
	for i, b := range a.blocks {
		m := &a.moments[i]
		if b.RowSize > 0 {
			update.Rate = float32(a.opts.TableRate * correction)
			a.catchUp(b, m)
		} else {
			update.Rate = float32(a.opts.Rate * correction)
			if a.steps%flushEvery == 0 {
				flush(m.first)
				flush(m.second)
			}
		}
		first := m.first
		if a.opts.Beta1 == 0 {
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
	logBeta1, logBeta2 := math.Log(a.opts.Beta1), math.Log(beta2)
	for _, row := range b.Touched {
		if missed := float64(a.steps - 1 - m.visited[row]); missed > 0 {
			if m.first != nil {
				decay(m.first[row*b.RowSize:][:b.RowSize], math.Exp(missed*logBeta1))
			}
			decay(m.second[row*b.RowSize:][:b.RowSize], math.Exp(missed*logBeta2))
		}
		m.visited[row] = a.steps
	}
}

func decay(x []float32, factor float64) {
	if factor < negligible {
		clear(x)
		return
	}
	vec.Affine(x, x, float32(factor), 0)
}

func flush(x []float32) {
	for i, v := range x {
		if -negligible < v && v < negligible {
			x[i] = 0
		}
	}
}

// Sections returns the weights and the optimiser's state, for a checkpoint.
func (a *Adam) Sections() []store.Section {
	sections := []store.Section{store.JSON("steps", a.steps)}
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
	if err := file.JSON("steps", &a.steps); err != nil {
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
