//go:build !race

// The race detector allocates, and makes sync.Pool drop what it is given.

package bleu_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/plumb/plumb/bleu"
)

func TestScoringDoesNotAllocate(t *testing.T) {
	lines := randomLines(1, 3)
	chrF := newChrF(t, bleu.ChrFOptions{WordOrder: 2})
	for tokenizer := range bleu.TokenizeNone + 1 {
		s := newScorer(t, bleu.Options{Tokenizer: tokenizer})
		n := testing.AllocsPerRun(20, func() {
			s.Score(lines[0], lines[1:]...)
			chrF.Score(lines[0], lines[1:]...)
		})
		if n != 0 {
			t.Errorf("%v: %v allocations", tokenizer, n)
		}
	}
}

func TestLongTextsTakeLittleMemory(t *testing.T) {
	// About 50,000 words each.
	candidate, reference := strings.Join(randomLines(1, 5000), ""), strings.Join(randomLines(2, 5000), "")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	words := newScorer(t, bleu.Options{}).Score(candidate, reference).BLEU
	chars := newChrF(t, bleu.ChrFOptions{WordOrder: 2}).Score(candidate, reference)
	runtime.ReadMemStats(&after)
	if mb := (after.TotalAlloc - before.TotalAlloc) / 1e6; mb > 60 || words == 0 || chars == 0 {
		t.Errorf("%d MB for a BLEU of %v and a chrF of %v", mb, words, chars)
	}
}
