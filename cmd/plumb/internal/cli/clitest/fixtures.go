package clitest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/plumb/plumb/extractive"
)

// Files of the repository, as the tests of a folder in cmd/plumb/internal reach them.
const (
	Root          = "../../../../"
	SmoothedModel = Root + "examples/debias/model" // English to German, trained with alpha 0.1
	TinyEncoder   = Root + "extractive/embed/testdata/older"
	Ferry         = Root + "extractive/news/testdata/ferry.txt" // a news article
)

// TinyCorpus is three articles with their summaries, of which one is too short to train on.
const TinyCorpus = `{"article": "We met at noon. Lunch was late. It rained. Sales rose.", "highlights": "Sales rose."}
{"article": "We ran tests. The fix holds. Logs are kept. All went home.", "highlights": "The fix holds."}
{"article": "Too short.", "highlights": "Short."}
`

// EnglishNumbers and GermanNumbers are a tiny aligned corpus.
var (
	EnglishNumbers = []string{"one two", "three", "two three one", "three two"}
	GermanNumbers  = []string{"eins zwei", "drei", "zwei drei eins", "drei zwei"}
)

// NumberFiles writes [EnglishNumbers] and [GermanNumbers] to files, and returns their paths.
func NumberFiles(t *testing.T) (english, german string) {
	t.Helper()
	english = TempFile(t, "numbers.en", strings.Join(EnglishNumbers, "\n"))
	german = TempFile(t, "numbers.de", strings.Join(GermanNumbers, "\n"))
	return english, german
}

// FerryRecords returns n records of [Ferry], each with one of its sentences as the reference.
func FerryRecords(t *testing.T, n int) string {
	t.Helper()
	text := FileText(t, Ferry)
	sentences := extractive.Split(text).Sentences
	var records strings.Builder
	for i := range n {
		record := map[string]string{"article": text, "highlights": sentences[i%len(sentences)].Text}
		if err := json.NewEncoder(&records).Encode(record); err != nil {
			t.Fatal(err)
		}
	}
	return records.String()
}
