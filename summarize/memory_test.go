//go:build !race

// The race detector allocates, and makes sync.Pool drop what it is given.

package summarize_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/summarize"
)

// All that is allocated counts here, of which only a part is held at once.
func TestSummarizeTakesLittleMemory(t *testing.T) {
	const sentences, most = 20_000, 200 // and bytes for each byte of the text
	for _, piece := range []string{"Go. ", "Ann: Yes, we go.\nBob: No.\n", "A short paragraph.\n\n"} {
		text := strings.Repeat(piece, sentences)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		summaryOf(t, summarize.Options{Policy: extractive.Lead{}}, text)
		runtime.ReadMemStats(&after)
		if each := (after.TotalAlloc - before.TotalAlloc) / uint64(len(text)); each > most {
			t.Errorf("%q: %d bytes a byte, want at most %d", piece, each, most)
		}
	}
}
