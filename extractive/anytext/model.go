package anytext

import (
	"context"
	"errors"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/ranker"
)

// network has sizes that are part of the file format.
var network = ranker.NewNetwork(ranker.Sizes{Vector: vectorSize, Token: 32, Pair: 16, Sentence: 32, Set: 32, Grown: 32})

const vectorSize = 4

// A Model is a trained summarizer, and an [extractive.Ranker]. It comes from
// [Default], [Load], [Read] or [Train], never changes, and may be shared by goroutines.
type Model struct{ core *ranker.Model }

var _ extractive.Ranker = (*Model)(nil)

var errNoModel = errors.New("anytext: the model is empty: take one from Default, Load or Train")

// Read makes the model an [extractive.Reader], so that a summary takes one trip through the network.
func (m *Model) Read(ctx context.Context, doc extractive.Document, use func(extractive.Policy) error) error {
	_, err := ranker.With(ctx, doc, m.scan, func(r *ranker.Reading) (struct{}, error) { return struct{}{}, use(r) })
	return err
}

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

func (m *Model) scan(doc extractive.Document) (*ranker.Reading, error) {
	if m == nil || m.core == nil {
		return nil, errNoModel
	}
	return m.core.Scan(doc), nil
}
