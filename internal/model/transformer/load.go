package transformer

import (
	"cmp"
	"slices"

	"github.com/plumb/plumb/internal/compute/parallel"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/settings"
	"github.com/plumb/plumb/internal/model/weights"
)

// Load reads and packs the network that config describes. With quantize its
// matrices are rounded to int8; otherwise each is kept in the narrowest format
// that holds it exactly.
func Load(config Config, checkpoint *weights.Checkpoint, quantize bool) (*Model, error) {
	b := build(config.file, checkpoint)
	if b.Err != nil {
		return nil, b.Err
	}
	pack := matrixSource.packExactly
	if quantize {
		pack = matrixSource.packRounded
	}
	// The token tables take longest, so they start first.
	slices.SortStableFunc(b.pending, func(x, y matrixSource) int { return cmp.Compare(y.rows, x.rows) })
	var values int64
	for _, s := range b.pending {
		values += int64(s.outputs()+vec.PanelRows) * int64(s.cols)
	}
	arena := vec.NewArena(4 * values) // enough for the widest format
	errs := make([]error, len(b.pending))
	parallel.Do(len(errs), parallel.Func(func(i int) { errs[i] = pack(b.pending[i], arena) }))
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return b.Model, nil
}

// A builder gives an architecture the fields of config.json and the tensors, by
// name. With no checkpoint, or after an error, its layers are blanks. It reads
// no matrix until every shape has been checked.
type builder struct {
	*Model
	*settings.File
	checkpoint *weights.Checkpoint
	pending    []matrixSource
}

func build(file *settings.File, checkpoint *weights.Checkpoint) *builder {
	b := &builder{Model: new(Model), File: file, checkpoint: checkpoint}
	b.Family, b.file = settings.Get(file, "model_type", ""), file
	if architecture := architectures[b.Family]; architecture != nil {
		architecture(b)
	} else {
		b.Fail("unknown architecture: model_type is %q, want one of %s", b.Family, names(architectures))
	}
	return b
}

func (b *builder) blank() bool { return b.checkpoint == nil || b.Err != nil }

func (b *builder) has(name string) bool {
	if b.blank() {
		return false
	}
	_, ok := b.checkpoint.Tensor(name)
	return ok
}

// firstOf returns the first of the layers whose weight is in the checkpoint, or else the first.
func (b *builder) firstOf(layers ...string) string {
	return layers[max(0, slices.IndexFunc(layers, func(name string) bool { return b.has(name + ".weight") }))]
}

func (b *builder) tensor(name string, shape ...int) weights.Tensor {
	if b.blank() {
		return weights.Tensor{}
	}
	t, ok := b.checkpoint.Tensor(name)
	if !ok {
		b.Fail("the weights have no tensor %s, which config.json calls for", name)
	} else if !slices.Equal(t.Shape, shape) {
		b.Fail("tensor %s has shape %v, but config.json calls for %v", name, t.Shape, shape)
	}
	return t
}

func (b *builder) floats(name string, shape ...int) []float32 {
	t := b.tensor(name, shape...)
	if b.blank() {
		return nil
	}
	values := make([]float32, t.Len())
	b.Err = t.ReadAt(values, 0)
	return values
}

// table reads a matrix that is looked up by row, less its first rows.
func (b *builder) table(layer string, skip, rows, cols int) vec.Matrix {
	if values := b.floats(layer+".weight", skip+rows, cols); values != nil {
		return vec.Dense(rows, cols, values[skip*cols:])
	}
	return vec.Matrix{}
}

// matrix joins layers of the same shape into one, whose outputs lie side by side.
func (b *builder) matrix(rows, cols int, layers ...string) *linear {
	source := matrixSource{dst: new(linear), rows: rows, cols: cols}
	for _, name := range layers {
		source.parts = append(source.parts, b.tensor(name+".weight", rows, cols))
	}
	b.pending = append(b.pending, source)
	return source.dst
}

// affine is matrix for layers that have a bias.
func (b *builder) affine(rows, cols int, layers ...string) *linear {
	joined := b.matrix(rows, cols, layers...)
	for _, name := range layers {
		joined.bias = append(joined.bias, b.floats(name+".bias", rows)...)
	}
	return joined
}

func (b *builder) rmsNorm(layer string, epsilon float32) *norm {
	return &norm{gain: b.floats(layer+".weight", b.Width), epsilon: epsilon}
}

func (b *builder) layerNorm(layer string, epsilon float32) *norm {
	return &norm{gain: b.floats(layer+".weight", b.Width), bias: b.floats(layer+".bias", b.Width), epsilon: epsilon}
}

// sharedTokens gives both stacks and the output one table, from whichever of its tied copies was kept.
func (b *builder) sharedTokens(prefix string) {
	name := b.firstOf(prefix+"shared", prefix+"encoder.embed_tokens", prefix+"decoder.embed_tokens", "lm_head")
	b.output = b.matrix(b.TargetVocab, b.Width, name)
	b.encoder.tokens, b.decoder.tokens = b.output, b.output
}
