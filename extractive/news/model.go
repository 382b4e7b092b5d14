package news

import (
	"context"
	"errors"
	"fmt"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/ranker"
)

// The reasons for which a model refuses a document. Package anytext takes both kinds.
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

// The networks' sizes are part of the file format. Versions 1 and 2 have the plain one.
var (
	network = ranker.NewNetwork(ranker.Sizes{
		Vector: vectorSize, Token: 32, Pair: 16, Sentence: 64, Set: 48, Grown: 32, Setting: true,
	})
	plainNetwork = ranker.NewNetwork(ranker.Sizes{Vector: vectorSize, Token: 32, Pair: 16, Sentence: 64, Set: 48})
)

const (
	vectorSize = 32
	reserves   = 10 // of a model that is trained today
)

// A Model is a trained summarizer, and an [extractive.Ranker]. It comes from
// [Default], [Load], [Read] or [Train], never changes, and may be shared by goroutines.
type Model struct {
	vocabulary *vocabulary
	core       *ranker.Model
	language   language
	lead       leadModel
}

var _ extractive.Ranker = (*Model)(nil)

// A Summary is the chosen sentences, with their Affinities and what else the model made of the document.
type Summary struct {
	extractive.Summary
	// Document is the one that Indices point into.
	Document extractive.Document
	// LeadEnough is the probability that the first three sentences would reach
	// 80% of the reward of the best three, were there a reference to score them by.
	// It is 0 for an unordered document.
	LeadEnough float64
}

// Summarize splits raw English text into sentences and summarizes it with the [Default] model.
func Summarize(ctx context.Context, text string, opts extractive.Options) (Summary, error) {
	return Default().Summarize(ctx, extractive.Split(text), opts)
}

// Summarize picks the same sentences as [extractive.Summarize] does with m, and
// says more about the document.
func (m *Model) Summarize(ctx context.Context, doc extractive.Document, opts extractive.Options) (Summary, error) {
	return ranker.With(ctx, doc, m.scan, func(r *ranker.Reading) (Summary, error) {
		opts.Affinities = true
		summary, err := extractive.Summarize(ctx, r, doc, opts)
		if err != nil {
			return Summary{}, err
		}
		return Summary{Summary: summary, Document: doc, LeadEnough: m.lead.probability(r)}, nil
	})
}

// Read makes the model an [extractive.Reader], so that a summary takes one trip through the network.
// The policy that use is given also has a method "LeadEnough() float64": see [Summary].
func (m *Model) Read(ctx context.Context, doc extractive.Document, use func(extractive.Policy) error) error {
	_, err := ranker.With(ctx, doc, m.scan, func(r *ranker.Reading) (struct{}, error) {
		return struct{}{}, use(reading{r, &m.lead})
	})
	return err
}

type reading struct {
	*ranker.Reading
	lead *leadModel
}

func (r reading) LeadEnough() float64 { return r.lead.probability(r.Reading) }

// Affinities returns how well each sentence would do alone, with 1 for the best.
// Those that do best alone often repeat each other: [Model.Select] allows for that.
func (m *Model) Affinities(ctx context.Context, doc extractive.Document) ([]float32, error) {
	return ranker.With(ctx, doc, m.scan, func(r *ranker.Reading) ([]float32, error) { return r.Affinities(ctx, doc) })
}

// Select returns the n sentences that are expected to score best together, or
// with n of 0 the best set of one to four. It never takes a sentence that has no
// words or repeats another, so it may return fewer than n. Of a document that is
// read in parts it takes at most 80.
func (m *Model) Select(ctx context.Context, doc extractive.Document, n int) ([]int, error) {
	return ranker.With(ctx, doc, m.scan, func(r *ranker.Reading) ([]int, error) { return r.Select(ctx, doc, n) })
}

// Rank returns the sets that [Model.Select] chooses among, best first. For more
// than four sentences there is only one.
func (m *Model) Rank(ctx context.Context, doc extractive.Document, n int) ([][]int, error) {
	return ranker.With(ctx, doc, m.scan, func(r *ranker.Reading) ([][]int, error) { return r.Rank(ctx, doc, n) })
}

var errNoModel = errors.New("news: the model is empty: take one from Default, Load or Train")

// scan finds the words of doc, unless the model refuses it.
func (m *Model) scan(doc extractive.Document) (*ranker.Reading, error) {
	if m == nil || m.vocabulary == nil {
		return nil, errNoModel
	}
	if len(doc.Sentences) > maxSentences {
		return nil, fmt.Errorf("%w: it has %d sentences, and the limit is %d", ErrTooLong, len(doc.Sentences),
			maxSentences)
	}
	r := m.core.Scan(doc)
	err := m.language.check(r)
	if !r.Whole() && ranker.Words(doc) > maxWords {
		err = fmt.Errorf("%w: it has more than %d words", ErrTooLong, maxWords)
	}
	if err != nil {
		r.Release()
		return nil, err
	}
	return r, nil
}
