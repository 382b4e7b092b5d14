package lm

import (
	"fmt"
	"io/fs"

	"github.com/plumb/plumb/internal/model/checkpoint"
)

// Precision says how a Model keeps its matrices.
type Precision = checkpoint.Precision

const (
	// Full computes in float32 from the checkpoint's exact weights. A matrix
	// takes 16 bits a value in memory where that loses nothing.
	Full = checkpoint.Full
	// Int8 rounds each matrix to 8 bits a value, with a scale for each row and column.
	// It is faster and smaller, and its output can differ from Full's.
	Int8 = checkpoint.Int8
)

// Options are the settings for loading a Model. The zero value works.
type Options struct {
	Precision Precision
	// PromptCache is how many bytes the Model keeps of the prompts that its Scorers
	// share: see [Sharing]. 0 means a quarter of the weights' size, and at least 64 MiB.
	// A negative number keeps none. A Scorer copies what it reuses, so this saves time and no memory.
	PromptCache int64
}

// Load reads the checkpoint in a folder, as transformers saves it: config.json,
// the tokenizer's files, and weights as safetensors or pytorch_model.bin, whole
// or in shards. Nothing in the files is executed, and none stays open.
func Load(dir string, opts Options) (*Model, error) {
	return opts.model(checkpoint.LoadFolder(dir, opts.forLoading()))
}

// LoadFS is [Load] for a checkpoint at the root of a file system, such as an embedded one.
func LoadFS(fsys fs.FS, opts Options) (*Model, error) {
	return opts.model(checkpoint.Load(fsys, opts.forLoading()))
}

func (o Options) forLoading() checkpoint.Options {
	return checkpoint.Options{Precision: o.Precision, Want: checkpoint.DecoderOnly}
}

func (o Options) model(c *checkpoint.Checkpoint, err error) (*Model, error) {
	if err != nil {
		return nil, fmt.Errorf("lm: %w", err)
	}
	if o.PromptCache != 0 {
		c.KeepPrompts(o.PromptCache)
	}
	return &Model{c}, nil
}
