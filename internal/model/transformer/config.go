package transformer

import (
	"fmt"
	"io/fs"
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
	maxContext   = 1 << 24 // positions that need no table
	maxTable     = 1 << 26 // values in a table of positions
)

// ConfigFile describes a checkpoint's network.
const ConfigFile = "config.json"

// Config is what a checkpoint's config.json says of its network.
type Config struct {
	Family                   string // its model_type
	Width                    int    // of a token's state
	SourceVocab, TargetVocab int    // an encoder alone has no TargetVocab
	MaxSource, MaxTarget     int    // tokens; for a decoder alone both are its context
	// AnySource says that positions are relative, and MaxSource only the length that was trained on.
	AnySource   bool
	DecoderOnly bool

	// Fields are those of config.json. One that is read before [Load] gets no warning.
	Fields *settings.File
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

// ReadConfig is ParseConfig for the checkpoint at the root of fsys.
func ReadConfig(fsys fs.FS) (Config, error) {
	data, err := settings.ReadFile(fsys, ConfigFile)
	if err != nil {
		return Config{}, err
	}
	config, err := ParseConfig(data)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", ConfigFile, err)
	}
	return config, nil
}

// ignoreCommon marks the fields that change no network's output: they are for
// training, for other heads, for other tools, or say how the file was saved.
func ignoreCommon(f *settings.File) {
	f.Ignore("_*", "*_version", "architectures", "*dtype", "tokenizer_class", "transformers.js_config", "unsloth_*",
		"*dropout*", "*_pdrop", "*_layerdrop", "init_std", "initializer_*",
		"gradient_checkpointing", "chunk_size_feed_forward",
		"id2label", "label2id", "num_labels", "problem_type", "finetuning_task", "task_specific_params", "prefix",
		"use_cache", "output_*", "return_dict", "torchscript", "use_bfloat16", "tf_legacy_loss", "attn_implementation",
		"is_encoder_decoder", "bos_token_id", "eos_token_id", "pad_token_id", "sep_token_id", "unk_token_id")
	for _, field := range []string{"is_decoder", "add_cross_attention", "tie_encoder_decoder"} {
		settings.Neutral(f, field, false)
	}
	f.Object("pruned_heads") // harmless if it is empty
}

func (b *builder) decoderOnly(vocab, width, context int) {
	b.DecoderOnly = true
	b.TargetVocab, b.Width = vocab, width
	b.MaxSource, b.MaxTarget = context, context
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
	"gelu_python":       vec.GELU,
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
