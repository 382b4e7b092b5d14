package bleu_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/plumb/plumb/bleu"
)

func checkPairwise[S comparable](t *testing.T, pairwise func([]string) func(int, int) S,
	score func(string, ...string) S) {
	t.Helper()
	for seed, size := range []int{0, 12, 100} {
		texts := append(randomLines(uint64(seed), size), "", " ", "a", "The Wall.", "the wall.", "the wall.",
			"\xff \xfe")
		pair := pairwise(texts)
		for i := max(len(texts)-20, 0); i < len(texts); i++ {
			for j := range texts {
				if got, want := pair(i, j), score(texts[i], texts[j]); got != want {
					t.Fatalf("%q against %q: got %v, want %v", texts[i], texts[j], got, want)
				}
			}
		}
	}
}

func TestPairwiseEqualsScore(t *testing.T) {
	for _, opts := range []bleu.Options{
		{}, {Order: 2, Lowercase: true, Smoothing: bleu.SmoothAddK}, {Tokenizer: bleu.TokenizeChar},
	} {
		s := newScorer(t, opts)
		checkPairwise(t, s.Pairwise, s.Score)
	}
	for _, opts := range []bleu.ChrFOptions{
		{}, {WordOrder: 2, Lowercase: true}, {CharOrder: 10, WordOrder: 4, Whitespace: true, EpsSmoothing: true},
	} {
		c := newChrF(t, opts)
		checkPairwise(t, c.Pairwise, c.Score)
	}
}

// samples returns 64 versions of a sentence, each with a third of its words changed.
func samples() []string {
	words := strings.Fields("Die Maurerin prüfte am Morgen mit dem Lot, ob die neue Wand im Hof wirklich gerade steht, und war zufrieden.")
	r, texts := rand.New(rand.NewPCG(1, 2)), make([]string, 64)
	for i := range texts {
		for _, word := range words {
			if r.IntN(3) == 0 {
				word = words[r.IntN(len(words))]
			}
			texts[i] += word + " "
		}
	}
	return texts
}

func benchmarkPairwise[S bleu.Score | float64](b *testing.B, pairwise func([]string) func(int, int) S) {
	texts := samples()
	for b.Loop() {
		pair := pairwise(texts)
		for i := range len(texts) * len(texts) {
			pair(i/len(texts), i%len(texts))
		}
	}
}

func BenchmarkPairwise(b *testing.B) {
	b.Run("BLEU", func(b *testing.B) { benchmarkPairwise(b, newScorer(b, bleu.Options{}).Pairwise) })
	b.Run("chrF", func(b *testing.B) { benchmarkPairwise(b, newChrF(b, bleu.ChrFOptions{}).Pairwise) })
}
