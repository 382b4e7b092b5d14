package extractive

import (
	"context"

	"github.com/plumb/plumb/extractive/internal/embedding"
	"github.com/plumb/plumb/internal/compute/vec"
)

// An Embedder gives texts vectors whose cosine is high where their meanings are
// close. The package embed below this one has sentence encoders that do.
type Embedder interface {
	// Embed returns a vector for each text, all of one length. They need not be
	// of unit length, and the caller does not change them.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// cosine takes unit vectors.
func cosine(a, b []float32) (float64, error) {
	if len(a) != len(b) {
		return 0, embedding.Mismatch(a, b)
	}
	return float64(vec.Dot(a, b)), nil
}
