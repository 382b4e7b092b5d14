package rnes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/train/nn/nntest"
)

var fiveSentences = extractive.FromSentences([]string{"the cat sat on the mat", "dogs bark", "", "the dogs sat", "a mat"})

func tinyModel(t *testing.T, seed uint64) *Model {
	t.Helper()
	m, err := New([]extractive.Sample{{Document: fiveSentences}}, Config{Hidden: 3, EmbeddingSize: 4, Vocabulary: 5, MaxWords: 5, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	// Without biases so few units may all be off, which gives ties and corners.
	rng := rand.New(rand.NewPCG(seed, 1))
	for _, p := range m.Parameters() {
		for i := range p.Values {
			p.Values[i] += 0.3 * float32(rng.NormFloat64())
		}
	}
	return m
}

// follow takes the given walks together, and returns the log-probability of each.
func follow(m *Model, w *workspace, walks ...[]int) []float64 {
	logProbs := make([]float64, len(walks))
	m.walk(w, len(walks), func(i, sentence int, chance float32) bool {
		taken := slices.Contains(walks[i], sentence)
		if !taken {
			chance = 1 - chance
		}
		logProbs[i] += math.Log(float64(chance))
		return taken
	})
	return logProbs
}

func TestGradient(t *testing.T) {
	m := tinyModel(t, 1)
	parameters := m.Parameters()
	walks, weights := [][]int{{0, 2}, {1, 2, 3}, {}}, []float32{1, -0.7, 0.4}
	w := m.encode(fiveSentences, true)
	follow(m, w, walks...)
	m.backward(w, slices.Repeat(weights, len(fiveSentences.Sentences)))
	for i, name := range []string{"embeddings", "layers"} {
		// The step is small so as not to cross a ReLU's corner.
		nntest.CheckGradient(t, name, parameters[i].Values, parameters[i].Gradient, 2e-3, 5e-3, func() (loss float64) {
			for k, logProb := range follow(m, m.encode(fiveSentences, false), walks...) {
				loss -= float64(weights[k]) * logProb
			}
			return loss
		})
	}
}

func TestSampledWalksHaveTheEpisodesLength(t *testing.T) {
	m := tinyModel(t, 1)
	for sentences, want := range map[int][]int{1: {1}, 3: {3}, 9: {5}, 0: {0, 1, 2, 3, 4, 5}} {
		var lengths []int
		record := func(indices []int) float64 {
			lengths = append(lengths, len(indices))
			return 0
		}
		e := extractive.Episode{Document: fiveSentences, Reward: record, Sentences: sentences, Samples: 1000, Rand: rand.New(rand.NewPCG(1, 1))}
		if err := m.Learn(&e); err != nil {
			t.Fatal(err)
		}
		slices.Sort(lengths)
		if got := slices.Compact(lengths); !slices.Equal(got, want) {
			t.Errorf("for %d sentences the walks took %v, want %v", sentences, got, want)
		}
	}
}

// likeliest enumerates the walks that take n sentences, or any number if n is 0.
func likeliest(m *Model, n int) (best []int) {
	highest := math.Inf(-1)
	for set := range 1 << 5 {
		var walk []int
		for sentence := range 5 {
			if set>>sentence&1 == 1 {
				walk = append(walk, sentence)
			}
		}
		if logProb := follow(m, m.encode(fiveSentences, false), walk)[0]; logProb > highest && (n == 0 || len(walk) == n) {
			best, highest = walk, logProb
		}
	}
	return best
}

// No more than ten walks take a given number of five sentences, so the beam holds them all.
func TestSelectFindsTheLikeliestWalk(t *testing.T) {
	for seed := range uint64(3) {
		m := tinyModel(t, seed)
		for n := range 7 {
			got, err := m.Select(t.Context(), fiveSentences, n)
			if want := likeliest(m, min(n, 5)); err != nil || !slices.Equal(got, want) {
				t.Errorf("seed %d, %d sentences: got %v and %v, want %v", seed, n, got, err, want)
			}
		}
	}
}
