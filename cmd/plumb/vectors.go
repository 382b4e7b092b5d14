package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/plumb/plumb/cmd/plumb/internal/study/lead"
	"github.com/plumb/plumb/extractive/embed"
	"github.com/plumb/plumb/seq2seq/hub"
)

const (
	usualEncoder = "sentence-transformers/all-MiniLM-L6-v2"
	vectorsUsage = "start from the word vectors of this `source`: a file in GloVe's format, or an encoder's folder or name, such as " + usualEncoder
)

// loadEncoder returns the sentence encoder of a folder or a name on the hub.
func (e *env) loadEncoder(ctx context.Context, name string) (*embed.Model, error) {
	dir, err := hub.Find(ctx, name, hub.Options{Progress: e.downloadProgress()})
	if e.endProgress(); err != nil {
		return nil, err
	}
	model, err := embed.Load(dir)
	if err != nil {
		return nil, err
	}
	for _, warning := range model.Warnings() {
		e.warnf("%s: %s", name, warning)
	}
	return model, nil
}

// wordVectors returns what gives a model the vectors of -vectors. Goroutines may share it.
func (e *env) wordVectors(ctx context.Context, source string) (func(lead.Model) error, error) {
	info, err := os.Stat(source)
	switch {
	case source == "":
		return func(lead.Model) error { return nil }, nil
	case err == nil && !info.IsDir():
		return func(m lead.Model) error { return e.readVectors(ctx, m, source) }, nil
	case err != nil && slices.Contains([]string{".txt", ".vec", ".gz"}, filepath.Ext(source)):
		return nil, err // a mistyped file, which is not for the hub to hear of
	}
	encoder, err := e.loadEncoder(ctx, source)
	if err != nil {
		return nil, fmt.Errorf("-vectors: %w", err)
	}
	shared := &lastEmbedding{encoder: encoder}
	return func(m lead.Model) error {
		e.logf("taking the words' vectors from %s", source)
		return m.EmbedWords(ctx, shared)
	}, nil
}

func (e *env) readVectors(ctx context.Context, model lead.Model, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	found, err := model.ReadVectors(interruptible(ctx, file))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	e.logf("%s has vectors for %d words of the vocabulary", path, found)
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
