//go:build !race

// The race detector allocates, and makes sync.Pool drop what it is given.

package rouge_test

import (
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plumb/plumb/rouge"
)

func TestScoringDoesNotAllocate(t *testing.T) {
	sentences := []string{"The masons went home.", "A wall fell.", "The line went by the wall."}
	const reference = "The mason went by.\nThe walls stood."
	for _, opts := range documentOptions {
		s := newScorer(t, opts)
		doc := s.Prepare(sentences, reference, sentences[1])
		if n := testing.AllocsPerRun(20, func() { doc.Score(0, 2); doc.MeanF(2, 1, 0) }); n != 0 {
			t.Errorf("%+v: a Document allocates %v times", opts, n)
		}
		if n := testing.AllocsPerRun(20, func() { s.Score(sentences[0], reference) }); n != 0 && opts.Tokenizer == nil {
			t.Errorf("%+v: a Scorer allocates %v times", opts, n)
		}
	}
}

// allocatedMB returns all that f allocates, which bounds what it holds at once.
func allocatedMB(f func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / 1e6
}

// longText returns words of Zipf's distribution, with a line break after every perLine.
func longText(seed uint64, words, perLine int) string {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.1, 1, 30_000)
	var b strings.Builder
	for i := range words {
		b.WriteString("word" + strconv.FormatUint(zipf.Uint64(), 36))
		if (i+1)%perLine == 0 {
			b.WriteByte('\n')
		} else {
			b.WriteByte(' ')
		}
	}
	return b.String()
}

func TestLongTextsTakeLittleMemory(t *testing.T) {
	words := 50_000
	if testing.Short() {
		words = 10_000
	}
	for _, perLine := range []int{25, words} {
		candidate, reference := longText(1, words, perLine), longText(2, words, perLine)
		s := newScorer(t, rouge.Options{Stem: true, Metrics: everyMetric &^ rouge.RougeW})
		var scores rouge.Scores
		if mb := allocatedMB(func() { scores = s.Score(candidate, reference) }); mb > 30 || scores.RougeLsum.F == 0 {
			t.Errorf("%d words a line: %.0f MB for a RougeLsum of %v", perLine, mb, scores.RougeLsum.F)
		}
	}
}

func TestPreparingABookTakesLittleMemory(t *testing.T) {
	sentences, reference := slices.Repeat([]string{"word0"}, 50_000), longText(1, 50_000, 25)
	s := newScorer(t, rouge.Options{})
	var got rouge.Scores
	if mb := allocatedMB(func() { got = s.Prepare(sentences, reference).Score(7) }); mb > 30 {
		t.Errorf("took %.0f MB", mb)
	}
	if want := s.Score(sentences[7], reference); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCacheIsBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a million words")
	}
	// On one processor, and with no collection but ours, the Scorer never loses its cache by chance.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	liveMB := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	s := newScorer(t, rouge.Options{Stem: true, Metrics: rouge.Rouge1})
	start := liveMB()
	for call := range 1000 {
		var text []byte
		for i := range 1000 {
			text = append(strconv.AppendInt(text, int64(1000*call+i), 10), "ations "...)
		}
		if got := s.Score(string(text), string(text[:len(text)/2])).Rouge1.Recall; got < 0.99 {
			t.Fatalf("call %d: recall %v", call, got)
		}
		if call%50 == 49 {
			if held := liveMB() - start; held > 16 {
				t.Fatalf("after %d calls with new words, the Scorer holds %.0f MB", call+1, held)
			}
		}
	}
}
