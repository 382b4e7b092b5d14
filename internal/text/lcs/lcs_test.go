package lcs

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// textbook fills the whole table of Lin's weighted algorithm and walks back through it.
func textbook(weight func(run int) float64, reference, candidate []int32) (value float64, marks []uint64) {
	table := make([][]cell, len(reference)+1)
	table[0] = make([]cell, len(candidate)+1)
	for i, a := range reference {
		table[i+1] = make([]cell, len(candidate)+1)
		for j, b := range candidate {
			if d := table[i][j]; a == b {
				table[i+1][j+1] = cell{d.value + weight(d.run+1) - weight(d.run), d.run + 1}
			} else {
				table[i+1][j+1].value = max(table[i][j+1].value, table[i+1][j].value)
			}
		}
	}
	marks = make([]uint64, Words(len(reference)))
	for i, j := len(reference), len(candidate); i > 0 && j > 0; {
		switch {
		case reference[i-1] == candidate[j-1]:
			i, j = i-1, j-1
			marks[i/64] |= 1 << (i % 64)
		case table[i-1][j].value >= table[i][j-1].value:
			i--
		default:
			j--
		}
	}
	return table[len(reference)][len(candidate)].value, marks
}

var testWeights = NewWeights(1.2)

const testVocabulary = 256

func check(t *testing.T, f *Finder, reference, candidate []int32) {
	t.Helper()
	f.Reset(testVocabulary)
	length, want := textbook(func(run int) float64 { return float64(run) }, reference, candidate)
	if got := f.Length(reference, candidate); got != int(length) {
		t.Fatalf("Length(%v, %v) = %d, want %v", reference, candidate, got, length)
	}
	marks := make([]uint64, len(want))
	if f.Mark(marks, reference, nil, candidate); !slices.Equal(marks, want) {
		t.Fatalf("Mark(%v, %v) = %b, want %b", reference, candidate, marks, want)
	}

	value, want := textbook(testWeights.Of, reference, candidate)
	if got := f.WeightedLength(testWeights, reference, candidate); !(math.Abs(got-value) < 1e-9) {
		t.Fatalf("WeightedLength(%v, %v) = %v, want %v", reference, candidate, got, value)
	}
	clear(marks)
	if f.MarkWeighted(testWeights, marks, reference, nil, candidate); !slices.Equal(marks, want) {
		t.Fatalf("MarkWeighted(%v, %v) = %b, want %b", reference, candidate, marks, want)
	}
}

func TestEqualsTextbook(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	text := func(length, vocabulary int) []int32 {
		tokens := make([]int32, length)
		for i := range tokens {
			tokens[i] = int32(r.IntN(vocabulary))
		}
		return tokens
	}
	var f Finder
	for _, rows := range []int{0, 1, 2, 7, 63, 64, 65, 127, 128, 129, 193, 330} {
		for _, columns := range []int{0, 1, 5, 64, 150} {
			for _, vocabulary := range []int{1, 2, 5, 30, testVocabulary} {
				check(t, &f, text(rows, vocabulary), text(columns, vocabulary))
			}
		}
	}
}

func TestWeightsAreRoundedAsCRoundsThem(t *testing.T) {
	// From Python's k ** 1.2.
	for k, want := range map[int]float64{
		0: 0.0, 3: 3.7371928188465517, 7: 10.330412131161864, 13: 21.71360948035253, 100: 251.18864315095797,
	} {
		if got := testWeights.Of(k); got != want {
			t.Errorf("%d^1.2 = %v, want %v", k, got, want)
		}
	}
}

func FuzzFinder(f *testing.F) {
	f.Add([]byte("abcbdab"), []byte("bdcaba"))
	f.Add(slices.Repeat([]byte("abc"), 50), []byte("cabbage"))
	widen := func(text []byte) (tokens []int32) {
		for _, c := range text[:min(len(text), 300)] {
			tokens = append(tokens, int32(c))
		}
		return tokens
	}
	f.Fuzz(func(t *testing.T, reference, candidate []byte) {
		check(t, new(Finder), widen(reference), widen(candidate))
	})
}

func TestAClosedDoneSkipsTheWork(t *testing.T) {
	done, text, weights := make(chan struct{}), make([]int32, 200), NewWeights(1.2)
	f := Finder{Done: done}
	f.Reset(1)
	for _, stopped := range []bool{false, true} {
		if stopped {
			close(done)
		}
		plain, weighted := make([]uint64, Words(len(text))), make([]uint64, Words(len(text)))
		f.Mark(plain, text, text)
		f.MarkWeighted(weights, weighted, text, text)
		found := [...]bool{
			f.Length(text, text) > 0, f.WeightedLength(weights, text, text) > 0, plain[2] != 0, weighted[2] != 0,
		}
		if found != [...]bool{!stopped, !stopped, !stopped, !stopped} {
			t.Errorf("stopped is %v, and the four searches found %v", stopped, found)
		}
	}
}
