package transformer

import (
	"maps"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/settings"
)

// Limits on the sizes in config.json, each far above any published model's.
const (
	maxVocab     = 1 << 21
	maxWidth     = 1 << 17
	maxLayers    = 256
	maxPositions = 1 << 16
	maxTable     = 1 << 26 // values in a table of positions
)

// Config is what a checkpoint's config.json says of its network.
type Config struct {
	Family                   string // its model_type
	Width                    int    // of a token's state
	SourceVocab, TargetVocab int
	MaxSource, MaxTarget     int // tokens

	file *settings.File
}

// architectures is keyed by model_type. Each builds a Model from the fields and
// tensors that it asks for, where a missing field has transformers' default.
var architectures = map[string]func(b *builder){}

// ParseConfig reads and checks config.json, by building its network with no weights.
func ParseConfig(data []byte) (Config, error) {
	file, err := settings.Parse(data)
	if err != nil {
		return Config{}, err
	}
	b := build(file, nil)
	return b.Config, b.Err
}

func names[T any](m map[string]T) string { return strings.Join(slices.Sorted(maps.Keys(m)), ", ") }

func (b *builder) size(field string, fallback, limit int) int {
	return settings.Within(b.File, field, fallback, 1, limit)
}

func (b *builder) flag(field string, fallback bool) bool {
	return settings.Get(b.File, field, fallback)
}

func (b *builder) epsilon(field string, fallback float64) float32 {
	return float32(settings.Within(b.File, field, fallback, 0, 1))
}

// heads reads a number of heads that share out the model's width.
func (b *builder) heads(field string, fallback int) int {
	heads := b.size(field, fallback, maxWidth)
	if b.Width%heads != 0 {
		b.Fail("%s is %d, want a divisor of the model's width, %d", field, heads, b.Width)
	}
	return heads
}

var activations = map[string]func(dst, x []float32){
	"relu":              vec.ReLU,
	"gelu":              vec.GELU,
	"gelu_new":          vec.GELUTanh,
	"gelu_fast":         vec.GELUTanh,
	"gelu_pytorch_tanh": vec.GELUTanh,
	"silu":              vec.SiLU,
	"swish":             vec.SiLU,
}

func (b *builder) activation(field, fallback string) func(dst, x []float32) {
	name := settings.Get(b.File, field, fallback)
	if activations[name] == nil {
		b.Fail("unknown activation %q, want one of %s", name, names(activations))
	}
	return activations[name]
}
