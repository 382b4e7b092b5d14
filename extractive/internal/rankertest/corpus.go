package rankertest

import (
	"path/filepath"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/file/textio"
	"github.com/plumb/plumb/internal/testkit"
)

// A Record is a document of the data in $PLUMB_DATA.
type Record struct{ Article, Highlights string }

// Records reads a file of that folder, given without ".jsonl.gz". It skips the test if there is no folder.
func Records(tb testing.TB, name string) (records []Record) {
	tb.Helper()
	dir := testkit.Data(tb)
	in := testkit.Must(textio.Open(filepath.Join(dir, name+".jsonl.gz")))
	defer in.Close()
	for r, err := range in.Records() {
		r := testkit.Must(r, err)
		records = append(records, Record{testkit.Must(r.Text("article")), testkit.Must(r.Text("highlights"))})
	}
	return records
}

// Samples is Records, with each article split.
func Samples(tb testing.TB, name string, split func(string) extractive.Document) (samples []extractive.Sample) {
	tb.Helper()
	for _, r := range Records(tb, name) {
		samples = append(samples, extractive.Sample{Document: split(r.Article), Reference: r.Highlights})
	}
	return samples
}
