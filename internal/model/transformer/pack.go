package transformer

import (
	"math"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/weights"
)

// matrixSource is a matrix still to be read: its parts, each rows by cols, one under another.
type matrixSource struct {
	dst        *linear
	parts      []weights.Tensor
	rows, cols int
}

func (s matrixSource) outputs() int { return s.rows * len(s.parts) }

// packExactly reads the matrix into the narrowest format that holds it.
func (s matrixSource) packExactly(arena *vec.Arena) error {
	for _, format := range []vec.Format{vec.BFloat16, vec.Float16} {
		// One row rules out nearly every wrong format, before the whole is allocated.
		exact, err := s.eachPanel(1, vec.NewWeights(1, s.cols, format).SetRows)
		if exact {
			s.dst.weights = arena.NewWeights(s.outputs(), s.cols, format)
			exact, err = s.eachPanel(s.outputs(), s.dst.weights.SetRows)
		}
		if exact || err != nil {
			return err
		}
	}
	s.dst.weights = arena.NewWeights(s.outputs(), s.cols, vec.Float32)
	_, err := s.eachPanel(s.outputs(), s.dst.weights.SetRows)
	return err
}

// packRounded reads the matrix into int8. It first brings all columns to one
// size, since a column of small weights often meets large inputs, and would be
// rounded too coarsely under the scale of its row.
func (s matrixSource) packRounded(arena *vec.Arena) error {
	scales, err := s.columnSizes()
	if err != nil {
		return err
	}
	inverses := make([]float32, s.cols)
	for k, scale := range scales {
		inverses[k] = 1 / scale
	}
	s.dst.weights, s.dst.colScales = arena.NewWeights(s.outputs(), s.cols, vec.Int8), scales
	_, err = s.eachPanel(s.outputs(), func(from int, panel vec.Matrix) bool {
		for i := range panel.Rows {
			vec.Mul(panel.Row(i), panel.Row(i), inverses)
		}
		return s.dst.weights.SetRows(from, panel)
	})
	return err
}

// columnSizes returns the root mean square of each column, kept above zero.
func (s matrixSource) columnSizes() ([]float32, error) {
	sizes := make([]float32, s.cols)
	_, err := s.eachPanel(s.outputs(), func(_ int, panel vec.Matrix) bool {
		for i := range panel.Rows {
			vec.MulAdd(sizes, panel.Row(i), panel.Row(i))
		}
		return true
	})
	for k, squares := range sizes {
		sizes[k] = float32(max(math.Sqrt(float64(squares)/float64(s.outputs())), 1e-15))
	}
	return sizes, err
}

// eachPanel reads the first rows a panel at a time, for as long as visit returns
// true, and reports whether it came to their end.
func (s matrixSource) eachPanel(rows int, visit func(from int, panel vec.Matrix) bool) (bool, error) {
	buffer := make([]float32, min(vec.PanelRows, rows)*s.cols)
	for from := 0; from < rows; from += vec.PanelRows {
		panel := vec.Dense(min(vec.PanelRows, rows-from), s.cols, buffer)
		if err := s.read(panel.Data, from*s.cols); err != nil || !visit(from, panel) {
			return false, err
		}
	}
	return true, nil
}

func (s matrixSource) read(dst []float32, offset int) error {
	for size := s.rows * s.cols; len(dst) > 0; {
		n := min(len(dst), size-offset%size)
		if err := s.parts[offset/size].ReadAt(dst[:n], offset%size); err != nil {
			return err
		}
		dst, offset = dst[n:], offset+n
	}
	return nil
}
