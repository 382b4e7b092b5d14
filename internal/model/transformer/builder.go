package transformer

import (
	"math"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/settings"
	"github.com/plumb/plumb/internal/model/weights"
)

// A builder gives an architecture the fields of config.json and the tensors, by
// name. With no checkpoint, or after an error, its layers are blanks. It reads
// no matrix until every shape has been checked.
type builder struct {
	*Model
	*settings.File
	checkpoint *weights.Checkpoint
	pending    []matrixSource
	used       map[string]bool // tensors
}

func build(file *settings.File, checkpoint *weights.Checkpoint) *builder {
	b := &builder{Model: new(Model), File: file, checkpoint: checkpoint, used: map[string]bool{}}
	b.Family, b.Fields = settings.Get(file, "model_type", ""), file
	if architecture := architectures[b.Family]; architecture != nil {
		architecture(b)
	} else {
		b.Fail("unknown architecture: model_type is %q, want one of %s; "+
			"others can be searched through a model server or a Scorer of your own",
			b.Family, names(architectures))
	}
	for _, field := range []string{"quantization_config", "quantization"} {
		if q := b.Object(field); q.Unread("") != nil {
			b.Fail("quantized weights (%s) are not read: "+
				"load the checkpoint that they were made from, at int8 precision if it must be small",
				settings.Get(q, "quant_method", field))
		}
	}
	ignoreCommon(file)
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

// prefixOf returns what comes before the names of tensors: nothing if the network
// was saved without its output layer, as the probe shows, and otherwise the usual.
func (b *builder) prefixOf(probe, usual string) string {
	if b.has(probe) {
		return ""
	}
	return usual
}

// ignoreTensors marks the tensors whose names hold any of the parts as harmless.
func (b *builder) ignoreTensors(parts ...string) {
	if b.blank() {
		return
	}
	for _, name := range b.checkpoint.Names() {
		if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) }) {
			b.used[name] = true
		}
	}
}

func (b *builder) tensor(name string, shape ...int) weights.Tensor {
	if b.blank() {
		return weights.Tensor{}
	}
	t, ok := b.checkpoint.Tensor(name)
	b.used[name] = true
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
	if slices.ContainsFunc(values, func(v float32) bool { return math.IsNaN(float64(v)) }) {
		b.Fail("%w", damaged(t))
	}
	return values
}

// table reads a matrix that is looked up by row, less its first rows.
func (b *builder) table(layer string, skip, rows, cols int) vec.Matrix {
	if values := b.floats(layer+".weight", skip+rows, cols); values != nil {
		return vec.Dense(rows, cols, values[skip*cols:])
	}
	return vec.Matrix{}
}

// A part is a layer of the checkpoint with so many outputs.
type part struct {
	layer string
	rows  int
}

// linear joins layers with the same inputs into one, whose outputs lie side by side.
func (b *builder) linear(bias bool, cols int, parts ...part) *linear {
	s := matrixSource{dst: new(linear), cols: cols}
	for _, p := range parts {
		s.parts, s.rows = append(s.parts, b.tensor(p.layer+".weight", p.rows, cols)), s.rows+p.rows
		if bias {
			s.dst.bias = append(s.dst.bias, b.floats(p.layer+".bias", p.rows)...)
		}
	}
	b.pending = append(b.pending, s)
	return s.dst
}

// matrix is linear for layers of one shape with no bias, and affine for those with one.
func (b *builder) matrix(rows, cols int, layers ...string) *linear {
	return b.linear(false, cols, equalParts(rows, layers)...)
}
func (b *builder) affine(rows, cols int, layers ...string) *linear {
	return b.linear(true, cols, equalParts(rows, layers)...)
}

func equalParts(rows int, layers []string) (parts []part) {
	for _, layer := range layers {
		parts = append(parts, part{layer, rows})
	}
	return parts
}

// transposed is affine for a layer that is stored with a row for each input.
func (b *builder) transposed(rows, cols int, layer string) *linear {
	parts := []weights.Tensor{b.tensor(layer+".weight", cols, rows)}
	dst := &linear{bias: b.floats(layer+".bias", rows)}
	b.pending = append(b.pending, matrixSource{dst: dst, parts: parts, rows: rows, cols: cols, byInput: true})
	return dst
}

func (b *builder) rmsNorm(layer string, width int, epsilon float32) *norm {
	return &norm{gain: b.floats(layer+".weight", width), epsilon: epsilon}
}

func (b *builder) layerNorm(layer string, epsilon float32) *norm {
	return &norm{gain: b.floats(layer+".weight", b.Width), bias: b.floats(layer+".bias", b.Width), epsilon: epsilon}
}
