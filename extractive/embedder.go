package extractive

import (
	"context"
	"slices"

	"github.com/plumb/plumb/extractive/internal/embedding"
	"github.com/plumb/plumb/internal/compute/vec"
)

// An Embedder gives texts vectors whose cosine is high where their meanings are
// close. The package embed below this one has sentence encoders that do.
//
// Cosines may be on any scale. They are measured against those of a few stock
// sentences on unrelated subjects, which the Embedder is also given.
type Embedder interface {
	// Embed returns a vector for each text, all of one length. They need not be
	// of unit length, and the caller does not change them.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// A Retriever is an Embedder that reads a query in another way than the passages that may answer it.
type Retriever interface {
	Embedder
	// EmbedQueries and EmbedPassages are like Embed.
	EmbedQueries(ctx context.Context, texts []string) ([][]float32, error)
	EmbedPassages(ctx context.Context, texts []string) ([][]float32, error)
}

// strangers have nothing to do with each other, and most have nothing to do with any one text.
var strangers = []string{
	"The violinist tuned her instrument before the second movement.",
	"Granite forms when magma cools slowly underground.",
	"Knead the dough for ten minutes and leave it to rise.",
	"The goalkeeper was booked for wasting time.",
	"A prime number has exactly two divisors.",
	"Interest on the loan is charged every quarter.",
	"Penguins huddle together through the polar winter.",
}

// medianCosine returns that of a unit vector with each of others.
func medianCosine(v []float32, others [][]float32) float64 {
	cosines := make([]float32, len(others))
	for i, other := range others {
		cosines[i] = vec.Dot(v, other)
	}
	slices.Sort(cosines)
	return float64(cosines[len(cosines)/2])
}

// above rescales a cosine so that the usual one of unrelated texts becomes 0, and 1 stays 1.
// One encoder gives unrelated texts 0.05, and another 0.75.
func above(cosine, unrelated float64) float64 { return (cosine - unrelated) / max(1-unrelated, 1e-6) }

// cosine takes unit vectors.
func cosine(a, b []float32) (float64, error) {
	if len(a) != len(b) {
		return 0, embedding.Mismatch(a, b)
	}
	return float64(vec.Dot(a, b)), nil
}

// closeness returns how close in meaning each passage is to the query, from about 0 if they are unrelated up to 1.
func closeness(ctx context.Context, e Embedder, query string, passages []string) ([]float64, error) {
	ofQueries, ofPassages := e, e
	if r, ok := e.(Retriever); ok {
		ofQueries, ofPassages = embedFunc(r.EmbedQueries), embedFunc(r.EmbedPassages)
	}
	asked, err := embedding.Units(ctx, ofQueries, []string{query})
	if err != nil {
		return nil, err
	}
	vectors, err := embedding.Units(ctx, ofPassages, slices.Concat(passages, strangers))
	if err != nil {
		return nil, err
	}
	if len(asked[0]) != len(vectors[0]) {
		return nil, embedding.Mismatch(asked[0], vectors[0])
	}
	unrelated := medianCosine(asked[0], vectors[len(passages):])
	near := make([]float64, len(passages))
	for i := range near {
		near[i] = above(float64(vec.Dot(asked[0], vectors[i])), unrelated)
	}
	return near, nil
}

type embedFunc func(ctx context.Context, texts []string) ([][]float32, error)

func (f embedFunc) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return f(ctx, texts)
}
