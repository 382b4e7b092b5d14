package beam_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/plumb/plumb/beam"
)

func TestRestrictKeepsTheOtherTokensProbabilities(t *testing.T) {
	var extended beam.Row
	scorer := beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
		rows[0].Restrict([]uint64{0b0111})
		rows[0].Restrict([]uint64{0b1011})
		extended = rows[0].Extend(3)
		return []float32{0, float32(math.Log(2)), float32(math.Log(3)), float32(math.Log(4))}, nil
	})
	result, err := beam.Search(t.Context(), scorer, []int{0}, beam.Options{Width: 1, MaxLen: 2, Prefix: []int{2}})
	if err != nil {
		t.Fatal(err)
	}
	if h := result.Hypotheses[0]; !slices.Equal(h.Tokens, []int{2, 1}) || math.Abs(h.LogProb-math.Log(0.2)) > 1e-6 {
		t.Errorf("got %v with the probability %v, want [2 1] with 0.2", h.Tokens, math.Exp(h.LogProb))
	}
	if !slices.Equal(extended.Tokens, []int{0, 2, 3}) || !slices.Equal(extended.Output(), []int{2, 3}) {
		t.Errorf("the extended row has %v, of which %v is output", extended.Tokens, extended.Output())
	}
}
