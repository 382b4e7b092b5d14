package rouge_test

import (
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/plumb/plumb/rouge"
)

func TestPairwiseEqualsScore(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, opts := range append(documentOptions, rouge.Options{Metrics: rouge.RougeN, Order: 7},
		rouge.Options{Metrics: rouge.RougeL}) {
		s, texts := newScorer(t, opts), []string{"", "...", "the wall", "the wall"}
		for i := range 12 {
			texts = append(texts, randomText(r, 5+90*(i%2)))
		}
		pair := s.Pairwise(texts)
		var wg sync.WaitGroup
		for i, candidate := range texts {
			wg.Go(func() {
				for j, reference := range texts {
					if got, want := pair(i, j), s.Score(candidate, reference); got != want {
						t.Errorf("%+v: %q against %q: got %v, want %v", opts, candidate, reference, got, want)
					}
				}
			})
		}
		wg.Wait()
	}
}

func BenchmarkPairwise(b *testing.B) {
	r, texts := rand.New(rand.NewPCG(1, 2)), make([]string, 64)
	for i := range texts {
		texts[i] = randomLine(r, 40)
	}
	s := newScorer(b, rouge.Options{})
	for b.Loop() {
		pair := s.Pairwise(texts)
		for i := range len(texts) * len(texts) {
			pair(i/len(texts), i%len(texts))
		}
	}
}
