package stem

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var casesFile = flag.String("cases", "testdata/reference.tsv",
	"the tools' stems, from scripts/parity/parity_metrics.py")

func TestReferenceTools(t *testing.T) {
	data, err := os.ReadFile(*casesFile)
	if err != nil {
		t.Fatal(err)
	}
	words := 0
	for line := range strings.Lines(string(data)) {
		fields := strings.Fields(line)
		word, nltk, perl := fields[0], fields[1], fields[2]
		if got := NLTK(word); got != nltk {
			t.Errorf("NLTK(%q) = %q, want %q", word, got, nltk)
		}
		if got := Perl(word); got != perl {
			t.Errorf("Perl(%q) = %q, want %q", word, got, perl)
		}
		words++
	}
	if words == 0 {
		t.Error("no cases")
	}
	t.Logf("both stemmers: %d words", words)
}

func TestWordNetIsWhole(t *testing.T) {
	if got := len(lemmas()); got != 5930 {
		t.Errorf("%d irregular forms, want 5930", got)
	}
}

func FuzzStem(f *testing.F) {
	for _, word := range []string{"", "s", "ies", "eed", "ying", "yyyy", "ation", "Ünïcode"} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		stems := []string{NLTK(word)}
		if _, irregular := lemmas()[word]; !irregular {
			stems = append(stems, Perl(word))
		}
		for _, stem := range stems {
			if len(stem) > len(word) || len(word) > 3 && (stem == "" || stem[0] != word[0]) {
				t.Errorf("%q has the stem %q", word, stem)
			}
		}
	})
}
