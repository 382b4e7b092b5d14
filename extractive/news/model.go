package news

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn"
)

// The reasons for which a model refuses a document. [extractive.TextRank] takes both kinds.
var (
	// ErrLanguage is for text that is mostly outside the language of the model's training documents.
	ErrLanguage = errors.New("news: the text is not in the model's language")
	// ErrTooLong is for a document of more than 250,000 words or 100,000 sentences.
	ErrTooLong = errors.New("news: the document is too long")
)

const (
	maxWords     = 250_000
	maxSentences = 100_000
)

// A Model is a trained summarizer, and an [extractive.Selector]. It comes from
// [Default], [Load], [Read] or [Train], never changes, and may be shared by goroutines.
type Model struct {
	vocabulary *vocabulary
	vectors    vec.Matrix // a row a word
	weights    []float32  // as layers places them
	language   language
	lead       leadModel
}

var _ extractive.Selector = (*Model)(nil)

// A Summary is the chosen sentences, with what the model made of the document.
type Summary struct {
	extractive.Summary
	// Document is the one that Indices point into.
	Document extractive.Document
	// Affinities has a value for each of its sentences.
	Affinities []float32
	// LeadEnough is the probability that the first three sentences would reach
	// 80% of the reward of the best three, were there a reference to score them by.
	LeadEnough float64
}

// Summarize splits raw English text into sentences and summarizes it with the [Default] model.
func Summarize(ctx context.Context, text string, opts extractive.Options) (Summary, error) {
	return Default().Summarize(ctx, extractive.Split(text), opts)
}

// Summarize picks the same sentences as [extractive.Summarize] does with m, and
// says more about the document.
func (m *Model) Summarize(ctx context.Context, doc extractive.Document, opts extractive.Options) (Summary, error) {
	r, err := m.read(ctx, doc)
	if err != nil {
		return Summary{}, err
	}
	defer r.release()
	summary, err := extractive.Summarize(ctx, r, doc, opts)
	if err != nil {
		return Summary{}, err
	}
	return Summary{Summary: summary, Document: doc, Affinities: r.affinities(), LeadEnough: m.lead.probability(r)}, nil
}

// Affinities returns how well each sentence would do alone, with 1 for the best.
// Those that do best alone often repeat each other: [Model.Select] allows for that.
func (m *Model) Affinities(ctx context.Context, doc extractive.Document) ([]float32, error) {
	r, err := m.read(ctx, doc)
	if err != nil {
		return nil, err
	}
	defer r.release()
	return r.Affinities(ctx, doc)
}

// Select returns the n sentences that are expected to score best together, or
// with n of 0 the best set of one to four. It never takes a sentence that has no
// words or repeats another, so it may return fewer than n.
func (m *Model) Select(ctx context.Context, doc extractive.Document, n int) ([]int, error) {
	r, err := m.read(ctx, doc)
	if err != nil {
		return nil, err
	}
	defer r.release()
	return r.Select(ctx, doc, n)
}

var readings = sync.Pool{New: func() any { return new(reading) }}

// read runs the model over doc. The caller releases the result.
func (m *Model) read(ctx context.Context, doc extractive.Document) (*reading, error) {
	if m == nil || m.vocabulary == nil {
		return nil, errNoModel
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r := readings.Get().(*reading)
	if err := r.read(m.vocabulary, doc); err != nil {
		return nil, err
	}
	if err := m.language.check(&r.article); err != nil {
		r.release()
		return nil, err
	}
	r.tape.Weights, r.vectors = m.weights, &nn.Block{Values: m.vectors.Data, RowSize: vectorSize}
	if len(r.word) > 0 {
		r.forward()
	}
	return r, nil
}

var errNoModel = errors.New("news: the model is empty: take one from Default, Load or Train")

// release keeps r's buffers for another document, unless they are unusually large.
func (r *reading) release() {
	const largeArticle = 20_000
	if len(r.word)+len(r.ends) < largeArticle {
		readings.Put(r)
	}
}

// Affinities and Select make a reading the Selector of the document that it read.
func (r *reading) Affinities(context.Context, extractive.Document) ([]float32, error) {
	return r.affinities(), nil
}

func (r *reading) Select(_ context.Context, _ extractive.Document, n int) ([]int, error) {
	switch {
	case n < 0:
		return nil, fmt.Errorf("news: cannot select %d sentences", n)
	case len(r.word) == 0:
		return []int{}, nil
	}
	return r.choose(n), nil
}
