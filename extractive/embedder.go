package extractive

import (
	"context"
	"fmt"
	"math"

	"github.com/plumb/plumb/internal/compute/vec"
)

// An Embedder gives texts vectors whose cosine is high where their meanings are
// close. The package embed below this one has sentence encoders that do.
type Embedder interface {
	// Embed returns a vector for each text, all of one length. They need not be
	// of unit length, and the caller does not change them.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// unitVectors embeds texts, and returns copies of length 1, or of 0 for a zero vector.
func unitVectors(ctx context.Context, embedder Embedder, texts []string) ([][]float32, error) {
	vectors, err := embedder.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("extractive: the embedder gave %d vectors for %d texts", len(vectors), len(texts))
	}
	units := make([][]float32, len(vectors))
	for i, v := range vectors {
		squares := 0.0
		for _, x := range v {
			squares += float64(x) * float64(x)
		}
		if len(v) == 0 || math.IsNaN(squares) || math.IsInf(squares, 0) {
			return nil, fmt.Errorf("extractive: the embedder gave %.40q a vector that is empty or not finite", texts[i])
		}
		units[i] = make([]float32, len(v))
		for k := range v {
			units[i][k] = float32(float64(v[k]) / math.Sqrt(max(squares, math.SmallestNonzeroFloat64)))
		}
	}
	return units, nil
}

// cosine takes unit vectors.
func cosine(a, b []float32) (float64, error) {
	if len(a) != len(b) {
		return 0, fmt.Errorf("extractive: the embedder gave vectors of %d and of %d values", len(a), len(b))
	}
	return float64(vec.Dot(a, b)), nil
}
