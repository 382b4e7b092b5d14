package sentence

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/file/textio"
	"github.com/plumb/plumb/internal/testkit"
)

// TestCorpusBoundaries measures F over the boundaries inside each text of the Universal Dependencies test files.
func TestCorpusBoundaries(t *testing.T) {
	dir := testkit.Data(t)
	for name, least := range map[string]float64{
		"en-ewt": 85.4, "en-gum": 96.2, "de-gsd": 92, "fr-gsd": 96.3, "ru-gsd": 97.6, "zh-gsd": 99.8,
	} {
		named, err := New(name[:2], nil)
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(dir, "sentences", "ud-"+name+".jsonl.gz")
		plain, given := boundaryF(t, path, Splitter{}), boundaryF(t, path, named)
		t.Logf("%s: F %.2f, and %.2f with the language named", name, plain, given)
		if min(plain, given) < least-0.05 {
			t.Errorf("%s: want %.1f", name, least)
		}
	}
}

func boundaryF(t *testing.T, path string, sp Splitter) float64 {
	r, err := textio.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var right, found, wanted int
	for record, err := range r.Records() {
		text, textErr := record.Text("text")
		sentences, listErr := record.Texts("sentences")
		if err := errors.Join(err, textErr, listErr); err != nil {
			t.Fatal(err)
		}
		ends, at := map[int]bool{}, 0
		for _, s := range sentences[:len(sentences)-1] {
			at += strings.Index(text[at:], s) + len(s)
			ends[at] = true
		}
		spans := sp.Split(text)
		for _, s := range spans[:len(spans)-1] {
			if ends[s.End] {
				right++
			}
		}
		found, wanted = found+len(spans)-1, wanted+len(ends)
	}
	return 200 * float64(right) / float64(found+wanted)
}
