package transformer

import (
	"fmt"
	"math"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/weights"
)

// matrixSource is a matrix still to be read: its parts, one under another.
type matrixSource struct {
	dst        *linear
	parts      []weights.Tensor
	rows, cols int

	byInput bool      // its one part is stored transposed,
	values  []float32 // and so is read whole
}

func (s *matrixSource) transpose() error {
	if !s.byInput {
		return nil
	}
	stored := make([]float32, s.rows*s.cols)
	err := s.read(stored, 0)
	s.values = make([]float32, len(stored))
	vec.Transpose(vec.Dense(s.rows, s.cols, s.values), vec.Dense(s.cols, s.rows, stored))
	return err
}

// packExactly reads the matrix into the narrowest format that holds it.
func (s matrixSource) packExactly(arena *vec.Arena) error {
	for _, format := range []vec.Format{vec.BFloat16, vec.Float16} {
		// One row rules out nearly every wrong format, before the whole is allocated.
		exact, err := s.eachPanel(1, vec.NewWeights(1, s.cols, format).SetRows)
		if exact {
			s.dst.weights = arena.NewWeights(s.rows, s.cols, format)
			exact, err = s.eachPanel(s.rows, s.dst.weights.SetRows)
		}
		if exact || err != nil {
			return err
		}
	}
	s.dst.weights = arena.NewWeights(s.rows, s.cols, vec.Float32)
	_, err := s.eachPanel(s.rows, s.dst.weights.SetRows)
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
	s.dst.weights, s.dst.colScales = arena.NewWeights(s.rows, s.cols, vec.Int8), scales
	_, err = s.eachPanel(s.rows, func(from int, panel vec.Matrix) bool {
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
	_, err := s.eachPanel(s.rows, func(_ int, panel vec.Matrix) bool {
		for i := range panel.Rows {
			vec.MulAdd(sizes, panel.Row(i), panel.Row(i))
		}
		return true
	})
	for k, squares := range sizes {
		sizes[k] = float32(max(math.Sqrt(float64(squares)/float64(s.rows)), 1e-15))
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
	if s.values != nil {
		copy(dst, s.values[offset:])
		return nil
	}
	for _, part := range s.parts {
		if n := min(len(dst), part.Len()-offset); n > 0 {
			if err := part.ReadAt(dst[:n], offset); err != nil {
				return err
			}
			if sum := float64(vec.Sum(dst[:n])); math.IsNaN(sum) || math.IsInf(sum, 0) {
				return damaged(part)
			}
			dst = dst[n:]
		}
		offset = max(offset-part.Len(), 0)
	}
	return nil
}

func damaged(t weights.Tensor) error {
	return fmt.Errorf("%v holds NaN or infinite values: the checkpoint is damaged, or its training diverged", t)
}
