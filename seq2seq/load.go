package seq2seq

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/model/transformer"
	"github.com/plumb/plumb/internal/model/weights"
)

// Precision says how a Model keeps its matrices.
type Precision int

const (
	// Full computes in float32 from the checkpoint's exact weights. A matrix
	// takes 16 bits a value in memory where that loses nothing.
	Full Precision = iota
	// Int8 rounds each matrix to 8 bits a value, with a scale for each row and column.
	// It is faster and smaller, and its output can differ from Full's.
	Int8
)

// Options are the settings for loading a Model. The zero value works.
type Options struct {
	Precision Precision
}

// Load reads the checkpoint in a folder, as transformers saves it: config.json,
// the tokenizer's files, and weights as safetensors or pytorch_model.bin, whole
// or in shards. Nothing in the files is executed, and none stays open.
func Load(dir string, opts Options) (*Model, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("seq2seq: %w", err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("seq2seq: %s is a file, want the folder that holds config.json", dir)
	}
	m, err := load(os.DirFS(dir), opts)
	if err != nil {
		return nil, fmt.Errorf("seq2seq: loading %s: %w", dir, err)
	}
	return m, nil
}

// LoadFS is [Load] for a checkpoint at the root of a file system, such as an embedded one.
func LoadFS(fsys fs.FS, opts Options) (*Model, error) {
	m, err := load(fsys, opts)
	if err != nil {
		return nil, fmt.Errorf("seq2seq: %w", err)
	}
	return m, nil
}

func load(fsys fs.FS, opts Options) (*Model, error) {
	if opts.Precision != Full && opts.Precision != Int8 {
		return nil, fmt.Errorf("unknown Precision %d, want Full or Int8", opts.Precision)
	}
	const configFile, generationFile = "config.json", "generation_config.json"
	settings, err := readSettings(fsys, configFile)
	if err != nil {
		return nil, err
	}
	config, err := transformer.ParseConfig(settings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", configFile, err)
	}

	m := new(Model)
	// Older checkpoints keep their generation settings in config.json.
	name := configFile
	if own, err := readSettings(fsys, generationFile); err == nil {
		name, settings = generationFile, own
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if m.generation, err = parseGeneration(settings, config); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}

	var wg sync.WaitGroup
	var tokenizerErr error
	wg.Go(func() { m.tokenizer, tokenizerErr = tokenizer.Load(fsys, config.Family) })
	m.network, err = loadNetwork(fsys, config, opts)
	wg.Wait()
	return m, cmp.Or(err, tokenizerErr)
}

func loadNetwork(fsys fs.FS, config transformer.Config, opts Options) (*transformer.Model, error) {
	checkpoint, err := weights.Open(fsys)
	if err != nil {
		return nil, err
	}
	network, err := transformer.Load(config, checkpoint, opts.Precision == Int8)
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
