package ngram

import (
	"math"
	"math/rand/v2"
	"testing"
)

func randomText(r *rand.Rand, vocabulary int) []int32 {
	text := make([]int32, r.IntN(40))
	for i := range text {
		text[i] = int32(r.IntN(vocabulary))
	}
	return text
}

func grams(text []int32, n int) map[string]int {
	counts := map[string]int{}
	for i := 0; i+n <= len(text); i++ {
		counts[string(text[i:i+n])]++
	}
	return counts
}

func TestMatchesEqualMaps(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var c Counter
	for range 1000 {
		vocabulary := 1 + r.IntN(8)
		candidate, references := randomText(r, vocabulary), make([][]int32, r.IntN(4))
		for i := range references {
			references[i] = randomText(r, vocabulary)
		}
		got := make([]int, r.IntN(7))
		c.Matches(got, vocabulary, candidate, references...)
		for n := range got {
			most := map[string]int{}
			for _, reference := range references {
				for g, count := range grams(reference, n+1) {
					most[g] = max(most[g], count)
				}
			}
			want, total := 0, 0
			for g, count := range grams(candidate, n+1) {
				want, total = want+min(count, most[g]), total+count
			}
			if got[n] != want || Count(len(candidate), n+1) != total {
				t.Fatalf("%v against %v: %d matches of order %d, want %d of %d", candidate, references, got[n], n+1,
					want, total)
			}
		}
	}
}

func skipGrams(text []int32, gap int) map[[2]int32]int64 {
	counts := map[[2]int32]int64{}
	for j := range text {
		for i := range j {
			if j-i-1 <= gap {
				counts[[2]int32{text[i], text[j]}]++
			}
		}
	}
	return counts
}

func TestSkipMatchesEqualMaps(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var c Counter
	for range 200 {
		vocabulary := 1 + r.IntN(12)
		candidate, reference := randomText(r, vocabulary), randomText(r, vocabulary)
		for _, gap := range []int{0, 1, 4, 38, math.MaxInt} {
			var want, total int64
			inReference := skipGrams(reference, gap)
			for g, count := range skipGrams(candidate, gap) {
				want, total = want+min(count, inReference[g]), total+count
			}
			got := c.SkipMatches(vocabulary, gap, candidate, reference)
			if count := SkipCount(len(candidate), gap); got != want || count != total {
				t.Fatalf("%v against %v, gap %d: %d of %d, want %d of %d", candidate, reference, gap, got, count,
					want, total)
			}
		}
	}
}

func TestSharedEqualsMatches(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	var c Counter
	for _, size := range []int{0, 1, 2, 3, 20, 5 * commonShare} { // the last has rare units
		for _, vocabulary := range []int{1, 3, 30} {
			texts := make([][]int32, size)
			for i := range texts {
				texts[i] = randomText(r, vocabulary)
			}
			var got, want [6]int
			shared := NewShared(len(got), vocabulary, texts)
			for i, candidate := range texts[:min(size, 30)] {
				for j, reference := range texts {
					shared.Matches(got[:], i, j)
					if c.Matches(want[:], vocabulary, candidate, reference); got != want {
						t.Fatalf("%v against %v, among %d: got %v, want %v", candidate, reference, size, got, want)
					}
				}
			}
		}
	}
}

func TestAClosedDoneSkipsTheWork(t *testing.T) {
	done, text := make(chan struct{}), make([]int32, 200)
	close(done)
	c := Counter{Done: done}
	if got := c.SkipMatches(1, math.MaxInt, text, text); got != 0 {
		t.Errorf("%d pairs were counted", got)
	}
}
