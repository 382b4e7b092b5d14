package transformer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plumb/plumb/internal/compute/parallel"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/weights"
)

// Load reads and packs the network that config describes. With quantize its
// matrices are rounded to int8; otherwise each is kept in the narrowest format
// that holds it exactly.
func Load(config Config, checkpoint *weights.Checkpoint, quantize bool) (*Model, error) {
	m, l := &Model{Config: config}, &loader{checkpoint: checkpoint}
	if config.Family == "t5" {
		m.loadT5(l)
	} else {
		m.loadBART(l)
	}
	if l.err != nil {
		return nil, l.err
	}
	pack := matrixSource.packExactly
	if quantize {
		pack = matrixSource.packRounded
	}
	// The token tables take longest, so they start first.
	slices.SortStableFunc(l.pending, func(a, b matrixSource) int { return cmp.Compare(b.rows, a.rows) })
	var values int64
	for _, s := range l.pending {
		values += int64(s.outputs()+vec.PanelRows) * int64(s.cols)
	}
	arena := vec.NewArena(4 * values) // enough for the widest format
	errs := make([]error, len(l.pending))
	parallel.Do(len(errs), parallel.Func(func(i int) { errs[i] = pack(l.pending[i], arena) }))
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return m, nil
}

// loader finds tensors by name. After its first error it only returns blanks,
// and it reads no matrix until every shape has been checked.
type loader struct {
	checkpoint *weights.Checkpoint
	pending    []matrixSource
	err        error
}

func (l *loader) has(name string) bool {
	_, ok := l.checkpoint.Tensor(name)
	return ok
}

// firstOf returns the first of the layers whose weight is in the checkpoint, or else the first.
func (l *loader) firstOf(layers ...string) string {
	return layers[max(0, slices.IndexFunc(layers, func(name string) bool { return l.has(name + ".weight") }))]
}

func (l *loader) tensor(name string, shape ...int) weights.Tensor {
	t, ok := l.checkpoint.Tensor(name)
	switch {
	case l.err != nil:
	case !ok:
		l.err = fmt.Errorf("the weights have no tensor %s, which config.json calls for", name)
	case !slices.Equal(t.Shape, shape):
		l.err = fmt.Errorf("tensor %s has shape %v, but config.json calls for %v", name, t.Shape, shape)
	}
	return t
}

func (l *loader) floats(name string, shape ...int) []float32 {
	t := l.tensor(name, shape...)
	if l.err != nil {
		return nil
	}
	size := 1
	for _, n := range shape {
		size *= n
	}
	values := make([]float32, size)
	l.err = t.ReadAt(values, 0)
	return values
}

// matrix joins layers of the same shape into one, whose outputs lie side by side.
func (l *loader) matrix(rows, cols int, layers ...string) *linear {
	source := matrixSource{dst: new(linear), rows: rows, cols: cols}
	for _, name := range layers {
		source.parts = append(source.parts, l.tensor(name+".weight", rows, cols))
	}
	l.pending = append(l.pending, source)
	return source.dst
}

// affine is matrix for layers that have a bias.
func (l *loader) affine(rows, cols int, layers ...string) *linear {
	joined := l.matrix(rows, cols, layers...)
	for _, name := range layers {
		joined.bias = append(joined.bias, l.floats(name+".bias", rows)...)
	}
	return joined
}
