// Package checkpoint joins the parts of a model that transformers saved, its
// network, tokenizer and generation settings, into a Scorer for package beam.
package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/model/transformer"
	"github.com/plumb/plumb/internal/model/weights"
)

// A Checkpoint is a model in memory. Goroutines may share it.
type Checkpoint struct {
	Tokenizer   *tokenizer.Tokenizer
	DecoderOnly bool
	Vocab       int // logits in a row
	// MaxSource and MaxTarget are the most tokens in a source and in a row. For
	// a decoder-only model both are its context.
	MaxSource, MaxTarget int
	// Warnings name the settings and tensors that are not honoured.
	Warnings []string

	network    *transformer.Model
	generation generation
}

// Load reads the checkpoint at the root of fsys. With quantize its matrices are rounded to int8.
func Load(fsys fs.FS, quantize bool) (*Checkpoint, error) {
	const configFile, generationFile = "config.json", "generation_config.json"
	settings, err := readSettings(fsys, configFile)
	if err != nil {
		return nil, err
	}
	config, err := transformer.ParseConfig(settings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", configFile, err)
	}

	c := &Checkpoint{Vocab: config.TargetVocab, MaxSource: config.MaxSource, MaxTarget: config.MaxTarget}
	// Older checkpoints keep their generation settings in config.json.
	name := configFile
	if own, err := readSettings(fsys, generationFile); err == nil {
		name, settings = generationFile, own
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if c.generation, err = parseGeneration(settings, config); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}

	var wg sync.WaitGroup
	var tokenizerErr error
	wg.Go(func() { c.Tokenizer, tokenizerErr = tokenizer.Load(fsys, config.Family) })
	c.network, err = loadNetwork(fsys, config, quantize)
	wg.Wait()
	if err := cmp.Or(err, tokenizerErr); err != nil {
		return nil, err
	}
	return c, nil
}

func loadNetwork(fsys fs.FS, config transformer.Config, quantize bool) (*transformer.Model, error) {
	checkpoint, err := weights.Open(fsys)
	if err != nil {
		return nil, err
	}
	network, err := transformer.Load(config, checkpoint, quantize)
	return network, cmp.Or(err, checkpoint.Close())
}

func readSettings(fsys fs.FS, name string) ([]byte, error) {
	const limit = 16 << 20
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if err == nil && len(data) > limit {
		err = fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
	}
	return data, cmp.Or(err, f.Close())
}
