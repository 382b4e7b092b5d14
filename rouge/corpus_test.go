package rouge_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/rouge"
)

// A record is a line of the corpora under PLUMB_DATA.
type record struct {
	Candidate, Reference string
	Article, Highlights  string
	Perl                 map[string][3]float64 // recall, precision, F
}

func readRecords(tb testing.TB, name string, limit int) []record {
	tb.Helper()
	f, err := os.Open(testkit.Data(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	defer f.Close()
	z, err := gzip.NewReader(f)
	if err != nil {
		tb.Fatal(err)
	}
	var records []record
	for d := json.NewDecoder(z); d.More() && len(records) < limit; {
		var r record
		if err := d.Decode(&r); err != nil {
			tb.Fatal(err)
		}
		records = append(records, r)
	}
	return records
}

const (
	pointerGenerator      = "rouge/pointer-gen-cov.jsonl.gz"
	pointerGeneratorPairs = 11490

	perlMetrics = rouge.Rouge1 | rouge.Rouge2 | rouge.Rouge3 | rouge.Rouge4 |
		rouge.RougeLsum | rouge.RougeW | rouge.RougeS | rouge.RougeSU
)

var perlNames = map[string]rouge.Metric{
	"ROUGE-1": rouge.Rouge1, "ROUGE-2": rouge.Rouge2, "ROUGE-3": rouge.Rouge3, "ROUGE-4": rouge.Rouge4,
	"ROUGE-L": rouge.RougeLsum, "ROUGE-W-1.2": rouge.RougeW, "ROUGE-S4": rouge.RougeS, "ROUGE-SU4": rouge.RougeSU,
}

func TestPointerGeneratorEqualsPerl(t *testing.T) {
	records := readRecords(t, pointerGenerator, pointerGeneratorPairs)
	if len(records) != pointerGeneratorPairs {
		t.Fatalf("read %d pairs, want %d", len(records), pointerGeneratorPairs)
	}
	s := newScorer(t, rouge.Options{Profile: rouge.Perl, Stem: true, Metrics: perlMetrics})
	items := make([]rouge.Scores, len(records))
	for i, r := range records {
		items[i] = s.Score(r.Candidate, r.Reference)
		for name, m := range perlNames {
			if got := items[i].Get(m); [3]float64{got.Recall, got.Precision, got.F} != r.Perl[name] {
				t.Errorf("pair %d, %s: got %+v, want recall, precision and F %v", i+1, name, got, r.Perl[name])
			}
		}
	}

	want, err := os.ReadFile(testkit.Data(t, "rouge/pointer-gen-cov.averages.txt"))
	if err != nil {
		t.Fatal(err)
	}
	interval, err := s.Interval(items, rouge.Bootstrap{})
	if err != nil {
		t.Fatal(err)
	}
	for name, m := range perlNames {
		low, mid, high := interval.Low.Get(m), interval.Mid.Get(m), interval.High.Get(m)
		for letter, v := range map[string][3]float64{
			"R": {mid.Recall, low.Recall, high.Recall},
			"P": {mid.Precision, low.Precision, high.Precision},
			"F": {mid.F, low.F, high.F},
		} {
			line := fmt.Sprintf("%s Average_%s: %.5f (95%%-conf.int. %.5f - %.5f)", name, letter, v[0], v[1], v[2])
			if !strings.Contains(string(want), line) {
				t.Errorf("ROUGE-1.5.5 does not print %s", line)
			}
		}
	}
}

func TestExtractsOfNewsEqualJoinedText(t *testing.T) {
	s := newScorer(t, rouge.Options{Profile: rouge.Perl, Stem: true})
	for i, r := range readRecords(t, "cnndm/val.jsonl.gz", 500) {
		sentences := strings.Split(r.Article, "\n")
		doc := s.Prepare(sentences, r.Highlights)
		for a := range sentences {
			b, c := (a+1)%len(sentences), (3*a+i)%len(sentences)
			want := s.Score(sentences[a]+"\n"+sentences[b]+"\n"+sentences[c], r.Highlights)
			if got := doc.Score(a, b, c); got != want {
				t.Fatalf("article %d, sentences %d, %d, %d: got %v, want %v", i+1, a, b, c, got, want)
			}
		}
	}
}

// BenchmarkCorpus scores each pair once with a new Scorer, so stemming is paid for.
func BenchmarkCorpus(b *testing.B) {
	var candidates, references []string
	for _, r := range readRecords(b, pointerGenerator, pointerGeneratorPairs) {
		candidates, references = append(candidates, r.Candidate), append(references, r.Reference)
	}
	for _, profile := range []rouge.Profile{rouge.Unicode, rouge.Google, rouge.Perl} {
		b.Run(profile.String(), func(b *testing.B) {
			for b.Loop() {
				s := newScorer(b, rouge.Options{Profile: profile, Stem: true})
				for i, candidate := range candidates {
					s.Score(candidate, references[i])
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(candidates)), "ns/pair")
		})
	}
}

// BenchmarkTriples scores every three sentences of 20 articles, preparation included.
func BenchmarkTriples(b *testing.B) {
	records := readRecords(b, "cnndm/val.jsonl.gz", 20)
	s := newScorer(b, rouge.Options{Profile: rouge.Perl, Stem: true})
	triples := 0
	for b.Loop() {
		for _, r := range records {
			doc := s.Prepare(strings.Split(r.Article, "\n"), r.Highlights)
			for k := range doc.Len() {
				for j := range k {
					for i := range j {
						doc.MeanF(i, j, k)
						triples++
					}
				}
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(triples), "ns/triple")
}
