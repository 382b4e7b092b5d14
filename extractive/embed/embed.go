// Package embed turns sentences into vectors whose cosine is high where their
// meanings are close. It runs the BERT, RoBERTa and XLM-RoBERTa checkpoints of
// sentence-transformers, such as sentence-transformers/all-MiniLM-L6-v2, with
// each one's own pooling.
//
// A [Model] is an [extractive.Embedder], with which a query and the search for
// repeats go by meaning. Package seq2seq/hub downloads a checkpoint by name.
package embed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/model/transformer"
)

// A Model is a sentence encoder. It comes from [Load] or [LoadFS], never changes,
// and may be shared by goroutines.
type Model struct {
	network   *transformer.Model
	tokenizer *tokenizer.Tokenizer
	frame     tokenizer.Frame
	maxTokens int // with the frame
	lowerCase bool
	prompts   prompts
	poolings  []pooling
	stages    []stage // after pooling
	warnings  []string
}

// prompts are what a model was trained to find before a text of each use.
type prompts struct{ plain, query, passage string }

var _ extractive.Retriever = (*Model)(nil)

// Warnings names what the checkpoint's files hold that plays no part.
func (m *Model) Warnings() []string { return slices.Clone(m.warnings) }

// Fits reports whether the model reads all of text. [Model.Embed] reads only the
// start of one that does not fit: 256 tokens, or about 190 words, for all-MiniLM-L6-v2.
func (m *Model) Fits(text string) bool {
	_, whole := m.tokens(m.prompts.passage + text)
	return whole
}

// tokens returns the ids of as much of text as fits.
func (m *Model) tokens(text string) (ids []int, whole bool) {
	const longestToken = 256 // in bytes, with the space around it: so much need not be tokenized
	text = strings.TrimSpace(text)
	head := text[:min(len(text), longestToken*m.maxTokens)]
	whole = len(head) == len(text)
	if m.lowerCase {
		head = strings.ToLower(head)
	}
	pieces := m.tokenizer.Pieces(head, tokenizer.Options{})
	room := m.maxTokens - len(m.frame.Before) - len(m.frame.After)
	return slices.Concat(m.frame.Before, pieces[:min(room, len(pieces))], m.frame.After), whole && len(pieces) <= room
}

// batchTokens is about how many tokens' states are held at once.
const batchTokens = 4096

// Embed returns a vector for each text, as sentence-transformers' encode does,
// except that a special token's name, such as "[SEP]", is read as plain text.
// A text's vector does not depend on the others, but many in one call are faster
// than one at a time. The caller owns the result.
func (m *Model) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return m.embed(ctx, texts, func(p prompts) string { return p.plain })
}

// EmbedQueries is like [Model.Embed], with the model's prompt for a query if it has one.
func (m *Model) EmbedQueries(ctx context.Context, texts []string) ([][]float32, error) {
	return m.embed(ctx, texts, func(p prompts) string { return p.query })
}

// EmbedPassages is like [Model.Embed], with the model's prompt for a passage if it has one.
func (m *Model) EmbedPassages(ctx context.Context, texts []string) ([][]float32, error) {
	return m.embed(ctx, texts, func(p prompts) string { return p.passage })
}

func (m *Model) embed(ctx context.Context, texts []string, promptOf func(prompts) string) ([][]float32, error) {
	if m == nil || m.network == nil {
		return nil, errors.New("embed: the model is empty: take one from Load")
	}
	vectors := make([][]float32, 0, len(texts))
	var (
		states vec.Matrix
		batch  [][]int
		tokens int
	)
	for i, text := range texts {
		ids, _ := m.tokens(promptOf(m.prompts) + text)
		batch = append(batch, ids)
		tokens += len(ids)
		if tokens < batchTokens && i+1 < len(texts) {
			continue
		}
		if err := m.network.Encode(ctx, &states, batch); err != nil {
			return nil, fmt.Errorf("embed: %w", err)
		}
		row := 0
		for _, ids := range batch {
			vectors = append(vectors, m.vector(states.RowRange(row, row+len(ids))))
			row += len(ids)
		}
		batch, tokens = batch[:0], 0
	}
	return vectors, nil
}

// vector makes one of the states of a text's tokens.
func (m *Model) vector(states vec.Matrix) []float32 {
	width := m.network.Width
	v := make([]float32, width*len(m.poolings))
	for k, pool := range m.poolings {
		pool(v[k*width:][:width], states)
	}
	for _, apply := range m.stages {
		v = apply(v)
	}
	return v
}
