package model

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/embed"
)

// Words for the help of flags that take an encoder.
const (
	UsualEncoder = "sentence-transformers/all-MiniLM-L6-v2"
	VectorsUsage = "start from the word vectors of this `source`: a file in GloVe's format, " +
		"or an encoder's folder or name, such as " + UsualEncoder
)

// LoadEncoder returns the sentence encoder of a folder or a name on the hub.
func LoadEncoder(ctx context.Context, log *cli.Log, name string) (*embed.Model, error) {
	dir, err := find(ctx, log, name)
	if err != nil {
		return nil, err
	}
	encoder, err := embed.Load(dir)
	if err != nil {
		return nil, err
	}
	for _, warning := range encoder.Warnings() {
		log.Warnf("%s: %s", name, warning)
	}
	return encoder, nil
}

// An Embeddings is a model whose table of word vectors can be filled before training.
type Embeddings interface {
	ReadVectors(r io.Reader) (found int, err error)
	EmbedWords(ctx context.Context, encoder extractive.Embedder) error
}

// WordVectors returns a function that gives a model the vectors of -vectors. Goroutines may share it.
func WordVectors(ctx context.Context, log *cli.Log, source string) (func(Embeddings) error, error) {
	if source == "" {
		return func(Embeddings) error { return nil }, nil
	}
	info, err := os.Stat(source)
	if err == nil && !info.IsDir() {
		return func(m Embeddings) error { return readVectors(ctx, log, m, source) }, nil
	}
	if err != nil && slices.Contains([]string{".txt", ".vec", ".gz"}, filepath.Ext(source)) {
		return nil, err // a mistyped file, which is not for the hub to hear of
	}
	encoder, err := LoadEncoder(ctx, log, source)
	if err != nil {
		return nil, fmt.Errorf("-vectors: %w", err)
	}
	shared := &lastEmbedding{encoder: encoder}
	return func(m Embeddings) error {
		log.Printf("taking the words' vectors from %s", source)
		return m.EmbedWords(ctx, shared)
	}, nil
}

func readVectors(ctx context.Context, log *cli.Log, m Embeddings, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	found, err := m.ReadVectors(cli.Interruptible(ctx, file))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	log.Printf("%s has vectors for %d words of the vocabulary", path, found)
	return nil
}

// A lastEmbedding remembers its last answer, since a study's runs have one vocabulary.
type lastEmbedding struct {
	encoder *embed.Model
	mu      sync.Mutex
	texts   []string
	vectors [][]float32
}

func (l *lastEmbedding) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Equal(texts, l.texts) {
		vectors, err := l.encoder.Embed(ctx, texts)
		if err != nil {
			return nil, err
		}
		l.texts, l.vectors = texts, vectors
	}
	return l.vectors, nil
}
