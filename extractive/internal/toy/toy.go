// Package toy makes up corpora for tests and benchmarks.
package toy

import (
	"math/rand/v2"
	"strings"

	"github.com/plumb/plumb/extractive"
)

// word spells a number in letters.
func word(n uint64) string {
	letters := []byte{'w'}
	for ; n > 0; n /= 26 {
		letters = append(letters, byte('a'+n%26))
	}
	return string(letters)
}

func sentence(length int, next func() uint64) string {
	words := make([]string, length)
	for i := range words {
		words[i] = word(next())
	}
	return strings.Join(words, " ")
}

// News returns samples with the lengths and word frequencies of news articles,
// and no meaning.
func News(n int) []extractive.Sample {
	rng := rand.New(rand.NewPCG(1, 1))
	next := rand.NewZipf(rng, 1.1, 2, 20_000).Uint64
	samples := make([]extractive.Sample, n)
	for i := range samples {
		sentences := make([]string, 15+rng.IntN(26))
		for j := range sentences {
			sentences[j] = sentence(6+rng.IntN(31), next)
		}
		samples[i] = extractive.Sample{Document: extractive.FromSentences(sentences), Reference: sentence(50, next)}
	}
	return samples
}

// Marked returns samples of eight sentences. Three of them, at random places,
// start with "notably" and make the reference. The first three sentences earn a
// reward of about 0.4, and those three a reward of 1.
func Marked(n int, seed uint64) []extractive.Sample {
	rng := rand.New(rand.NewPCG(seed, 2))
	next := func() uint64 { return rng.Uint64N(200) }
	samples := make([]extractive.Sample, n)
	for i := range samples {
		var sentences, reference []string
		for _, rank := range rng.Perm(8) {
			text := sentence(4, next)
			if rank < 3 {
				text = "notably " + text
				reference = append(reference, text)
			}
			sentences = append(sentences, text)
		}
		samples[i] = extractive.Sample{Document: extractive.FromSentences(sentences),
			Reference: strings.Join(reference, "\n")}
	}
	return samples
}
