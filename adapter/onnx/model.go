// Package onnx runs plumb's searches on a model that Optimum exported, through ONNX Runtime.
//
// A [Model] goes into plumb.New, for text in and text out, and gives a [Scorer] to those
// who call package beam themselves. It reads encoder-decoder and decoder-only exports
// that have a key-value cache, with the folder's tokenizer and generation settings. An
// encoder's input may also be [Features], such as a spectrogram: see examples/whisper.
//
// The package needs cgo, and ONNX Runtime 1.31 or later when it runs.
package onnx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/checkpoint"
	"github.com/plumb/plumb/internal/model/settings"
	"github.com/plumb/plumb/tokenizer"
)

// Options say how to run a model. Only Library is needed.
type Options struct {
	// Library is the path of libonnxruntime. All the models of a process share one.
	// A program that has initialised package onnxruntime_go itself leaves it empty.
	Library string
	// Variant chooses among a folder's graphs: "quantized" reads model_quantized.onnx for model.onnx.
	Variant string
	// Threads is how many threads compute a step. 0 means GOMAXPROCS.
	Threads int
	// Session, if set, changes the options of each graph's session, as to add an execution provider.
	Session func(*ort.SessionOptions) error
}

// A Model is an export in memory. Goroutines may share it.
type Model struct {
	network   *network
	settings  *checkpoint.Checkpoint // with no weights
	tokenizer *tokenizer.Tokenizer
}

var _ plumb.Model = (*Model)(nil)

// Open loads the export in dir, which holds config.json and the tokenizer. The graphs are there or in
// dir/onnx: encoder_model.onnx and decoder_model_merged.onnx, or a decoder-only model's model.onnx.
// Their inputs and outputs must be float32, as they also are in a quantised export.
func Open(ctx context.Context, dir string, opts Options) (*Model, error) {
	if opts.Threads < 0 {
		return nil, fmt.Errorf("onnx: Options.Threads is %d, want 0 or more", opts.Threads)
	}
	if err := cmp.Or(ctx.Err(), loadLibrary(opts.Library)); err != nil {
		return nil, fmt.Errorf("onnx: %w", err)
	}
	m, err := open(ctx, dir, opts)
	if err != nil {
		return nil, fmt.Errorf("onnx: loading %s: %w", dir, err)
	}
	return m, nil
}

func open(ctx context.Context, dir string, opts Options) (*Model, error) {
	fsys, err := checkpoint.Folder(dir)
	if err != nil {
		return nil, err
	}
	n, err := readNetwork(ctx, dir, opts.Variant)
	if err != nil {
		return nil, err
	}
	loaded, err := readSettings(fsys, n)
	if err != nil {
		return nil, err
	}
	if err := n.start(ctx, opts); err != nil {
		return nil, err
	}
	return &Model{n, loaded, (*tokenizer.Tokenizer)(loaded.Handle())}, nil
}

func readSettings(fsys fs.FS, n *network) (*checkpoint.Checkpoint, error) {
	const configFile = "config.json"
	data, err := settings.ReadFile(fsys, configFile)
	if err != nil {
		return nil, err
	}
	config, err := settings.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", configFile, err)
	}
	// Families have their own names for the same number.
	first := func(fallback int, fields ...string) int {
		for _, field := range fields {
			if value := settings.Get(config, field, 0); value > 0 {
				return value
			}
		}
		return fallback
	}
	shape := checkpoint.Shape{DecoderOnly: n.encoder == nil, Vocab: cmp.Or(n.vocab, first(0, "vocab_size"))}
	if shape.DecoderOnly {
		shape.MaxTarget = first(2048, "max_position_embeddings", "n_positions", "max_seq_len", "seq_length")
		shape.MaxSource = shape.MaxTarget
	} else {
		shape.MaxSource = first(512, "max_encoder_position_embeddings", "max_position_embeddings", "n_positions")
		shape.MaxTarget = first(1<<16,
			"max_target_positions", "max_decoder_position_embeddings", "max_position_embeddings")
	}
	if shape.Vocab == 0 {
		config.Fail("vocab_size is missing")
	}
	if config.Err != nil {
		return nil, fmt.Errorf("%s: %w", configFile, config.Err)
	}
	return checkpoint.LoadSettings(fsys, config, shape)
}

// Close frees the sessions. A search that is still running ends with an error.
func (m *Model) Close() error { return m.network.close() }

// Tokenizer returns the folder's tokenizer.
func (m *Model) Tokenizer() *tokenizer.Tokenizer { return m.tokenizer }

// Encode returns the tokens of text, with no start or end token.
func (m *Model) Encode(text string) []int { return m.tokenizer.Encode(text) }

// Decode returns the text of tokens, without the special ones.
func (m *Model) Decode(tokens []int) string { return m.tokenizer.Decode(tokens) }

// Info describes the model to plumb.New. Its Search has the folder's generation settings.
func (m *Model) Info() plumb.ModelInfo {
	search := m.settings.SearchOptions()
	search.NoCopy = m.settings.NoCopy()
	return plumb.ModelInfo{
		Vocab:       m.settings.Vocab,
		MaxInput:    m.settings.MaxSource,
		MaxOutput:   m.settings.MaxTarget,
		DecoderOnly: m.settings.DecoderOnly,
		Search:      search,
		Tokenizer:   m.tokenizer,
		Warnings:    slices.Clone(m.settings.Warnings),
	}
}

// SearchOptions returns the folder's generation settings for a source, or for a
// decoder-only model's prompt, for the caller to keep or change. Features have no tokens, so they give nil.
func (m *Model) SearchOptions(input []int) beam.Options {
	opts := m.settings.SearchOptions()
	m.settings.Fit(&opts, input)
	return opts
}

// Prompt returns the tokens that a search starts from, or nil for a decoder-only model.
func (m *Model) Prompt() []int { return m.settings.Prompt() }

// Begin returns a new [Scorer] for inputs, and the prompt of each, as plumb.New needs.
func (m *Model) Begin(inputs [][]int) (beam.Scorer, [][]int, error) {
	if m.settings.DecoderOnly {
		return m.newScorer(nil), inputs, nil
	}
	s, err := m.Scorer(inputs...)
	if err != nil {
		return nil, nil, err
	}
	return s, slices.Repeat([][]int{m.Prompt()}, len(inputs)), nil
}

// Scorer returns a Scorer whose input i is sources[i], with its start and end tokens. A
// decoder-only model takes none, and serves any prompts. The encoder runs in the first step.
func (m *Model) Scorer(sources ...[]int) (*Scorer, error) {
	switch {
	case m.network.features != "":
		return nil, fmt.Errorf("onnx: the encoder reads %s, not text: use FeatureScorer", m.network.features)
	case m.settings.DecoderOnly && len(sources) > 0:
		return nil, errors.New("onnx: a decoder-only model takes no source: give the search a prompt")
	}
	inputs := make([]source, len(sources))
	for i, tokens := range sources {
		if len(tokens) == 0 || len(tokens) > m.settings.MaxSource {
			return nil, fmt.Errorf("onnx: source %d has %d tokens, want 1 to %d", i, len(tokens), m.settings.MaxSource)
		}
		if lowest := slices.Min(tokens); lowest < 0 { // ONNX would count it from the end
			return nil, fmt.Errorf("onnx: source %d has the token %d", i, lowest)
		}
		inputs[i].tokens = slices.Clone(tokens)
	}
	return m.newScorer(inputs), nil
}

// Features are one input of an encoder that does not read text, such as a spectrogram or an image.
type Features struct {
	Shape []int     // without the batch: Whisper's is [80, 3000]
	Data  []float32 // the last dimension changes fastest
}

// FeatureScorer returns a Scorer whose input i is inputs[i]. It reads their data while it is in use.
func (m *Model) FeatureScorer(inputs ...Features) (*Scorer, error) {
	if m.network.features == "" {
		return nil, errors.New("onnx: the model reads text, not features: use Scorer")
	}
	sources := make([]source, len(inputs))
	for i, f := range inputs {
		size := 1
		for _, n := range f.Shape {
			size *= max(n, 0)
		}
		if size == 0 || size != len(f.Data) {
			return nil, fmt.Errorf("onnx: input %d has %d values, and the shape %v", i, len(f.Data), f.Shape)
		}
		sources[i].features = f
	}
	return m.newScorer(sources), nil
}

// check refuses tokens that the decoder lacks, and a row of a length that it cannot read.
func (m *Model) check(tokens []int, length int) error {
	if length > m.settings.MaxTarget {
		return fmt.Errorf("a row has %d tokens, and the model has positions for %d", length, m.settings.MaxTarget)
	}
	for _, token := range tokens {
		if token < 0 || token >= m.settings.Vocab {
			return fmt.Errorf("token %d is outside the vocabulary of %d", token, m.settings.Vocab)
		}
	}
	return nil
}
