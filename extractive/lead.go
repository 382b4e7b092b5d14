package extractive

import "context"

// Lead is the Policy that prefers earlier sentences. Summarizing with it gives
// the Lead-n baseline.
type Lead struct{}

// Affinities gives sentence i, counted from 0, the affinity 1/(i+1).
func (Lead) Affinities(_ context.Context, doc Document) ([]float32, error) {
	affinities := make([]float32, len(doc.Sentences))
	for i := range affinities {
		affinities[i] = 1 / float32(i+1)
	}
	return affinities, nil
}

// Role returns [Baseline].
func (Lead) Role() Role { return Baseline }
