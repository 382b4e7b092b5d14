// Package checkpoint joins the parts of a model that transformers saved, its
// network, tokenizer and generation settings, into a Scorer for package beam.
package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/plumb/plumb/internal/model/settings"
	"github.com/plumb/plumb/internal/model/transformer"
	"github.com/plumb/plumb/internal/model/vocabulary"
	"github.com/plumb/plumb/internal/relay"
)

// A Checkpoint is a model in memory. Goroutines may share it.
type Checkpoint struct {
	*vocabulary.Vocabulary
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

// Folder returns the files of dir, or says why it cannot hold a checkpoint.
func Folder(dir string) (fs.FS, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, want the folder that holds config.json", dir)
	}
	return os.DirFS(dir), nil
}

// Precision says how matrices are kept. Packages seq2seq and lm export and describe it.
type Precision int

// The precisions.
const (
	Full Precision = iota
	Int8
)

// A Kind is a kind of network.
type Kind int

// The kinds.
const (
	AnyKind Kind = iota
	EncoderDecoder
	DecoderOnly
)

// Options say how to load a checkpoint.
type Options struct {
	Precision Precision
	Want      Kind // another kind is refused before its weights are read
}

func (o Options) check(config transformer.Config) error {
	switch {
	case o.Precision != Full && o.Precision != Int8:
		return fmt.Errorf("unknown Precision %d, want Full or Int8", o.Precision)
	case config.TargetVocab == 0:
		return fmt.Errorf("a %s model is an encoder alone: it can embed sentences, but not write text", config.Family)
	case o.Want == EncoderDecoder && config.DecoderOnly:
		return errors.New("the checkpoint is decoder-only: load it with package lm")
	case o.Want == DecoderOnly && !config.DecoderOnly:
		return errors.New("the checkpoint has an encoder: load it with package seq2seq")
	}
	return nil
}

// LoadFolder is [Load] for a folder, which its errors name.
func LoadFolder(dir string, opts Options) (*Checkpoint, error) {
	fsys, err := Folder(dir)
	if err != nil {
		return nil, err
	}
	c, err := Load(fsys, opts)
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", dir, err)
	}
	return c, nil
}

// Load reads the checkpoint at the root of fsys.
func Load(fsys fs.FS, opts Options) (*Checkpoint, error) {
	config, err := transformer.ReadConfig(fsys)
	if err == nil {
		err = opts.check(config)
	}
	if err != nil {
		return nil, err
	}
	c := &Checkpoint{
		DecoderOnly: config.DecoderOnly,
		Vocab:       config.TargetVocab,
		MaxSource:   config.MaxSource,
		MaxTarget:   config.MaxTarget,
	}
	c.generation, err = readGeneration(fsys, config)
	if err != nil {
		return nil, err
	}

	var wg sync.WaitGroup
	var tokenizerErr error
	var loader relay.Relay // fsys may be the caller's
	wg.Go(func() { loader.Run(func() { c.Vocabulary, tokenizerErr = vocabulary.Load(fsys) }) })
	c.network, err = transformer.Load(fsys, config, opts.Precision == Int8)
	wg.Wait()
	loader.Repeat()
	if err := cmp.Or(err, tokenizerErr); err != nil {
		return nil, err
	}
	if !c.DecoderOnly {
		c.Chat = nil // a template's prompt is one to continue
	}
	c.Warnings = slices.Concat(c.network.Warnings, c.generation.warnings, c.Tokenizer.Warnings())
	return c, nil
}

// SetMaxSource changes the most tokens in a source. Only a model with relative
// positions takes more than its own number. Call it before c is in use.
func (c *Checkpoint) SetMaxSource(tokens int) error {
	limit := c.network.MaxSource
	if c.network.AnySource {
		limit = c.MaxTarget
	}
	if tokens < 1 || tokens > limit {
		return fmt.Errorf("cannot take sources of %d tokens: this %s model has positions for 1 to %d",
			tokens, c.network.Family, limit)
	}
	c.MaxSource, c.network.MaxSource = tokens, tokens
	return nil
}

// KeepPrompts sets how many bytes a decoder-only model keeps of the prompts that
// it read last. Call it before c is in use.
func (c *Checkpoint) KeepPrompts(budget int64) { c.network.KeepPrompts(budget) }

// TokenBytes returns the bytes of each token in a row of so many logits: nil for one that is special,
// or only pads the vocabulary.
func TokenBytes(files *vocabulary.Vocabulary, vocab int) [][]byte {
	bytes := make([][]byte, vocab)
	copy(bytes, files.Tokenizer.Bytes())
	return bytes
}

// A Shape is what a network that runs elsewhere says of itself. Its fields are a [Checkpoint]'s.
type Shape struct {
	DecoderOnly                 bool
	Vocab, MaxSource, MaxTarget int
}

// LoadSettings reads all of a checkpoint but its network, for one that another runtime
// computes. config is its config.json. The result has no Scorer, and no method that needs weights.
func LoadSettings(fsys fs.FS, config *settings.File, shape Shape) (*Checkpoint, error) {
	c := &Checkpoint{
		DecoderOnly: shape.DecoderOnly,
		Vocab:       shape.Vocab,
		MaxSource:   shape.MaxSource,
		MaxTarget:   shape.MaxTarget,
	}
	var err error
	c.generation, err = readGeneration(fsys, transformer.Config{
		DecoderOnly: shape.DecoderOnly, TargetVocab: shape.Vocab, Fields: config,
	})
	if err != nil {
		return nil, err
	}
	c.Vocabulary, err = vocabulary.Load(fsys)
	if err != nil {
		return nil, err
	}
	c.Warnings = slices.Concat(c.generation.warnings, c.Tokenizer.Warnings())
	return c, nil
}
