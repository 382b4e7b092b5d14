package extractive

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/plumb/plumb/internal/file/textio"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/internal/text/words"
)

// readCNNDM reads a file of $PLUMB_DATA/cnndm, and returns its samples and their ids.
func readCNNDM(tb testing.TB, name string, split func(string) Document) (samples []Sample, ids []string) {
	tb.Helper()
	dir := testkit.Data(tb)
	r, err := textio.Open(filepath.Join(dir, "cnndm", name+".jsonl.gz"))
	if err != nil {
		tb.Fatal(err)
	}
	defer r.Close()
	for record, err := range r.Records() {
		field := func(name string) (text string) {
			if err == nil {
				text, err = record.Text(name)
			}
			if err != nil {
				tb.Fatal(err)
			}
			return text
		}
		samples, ids = append(samples, Sample{split(field("article")), field("highlights")}), append(ids, field("id"))
	}
	return samples, ids
}

func TestLeadOnCNNDM(t *testing.T) {
	samples, _ := readCNNDM(t, "test", FromLines)
	for _, opts := range []Options{{}, {AllowRepeats: true}} {
		e, err := Evaluate(t.Context(), Lead{}, samples, EvalOptions{Summary: opts})
		if err != nil {
			t.Fatal(err)
		}
		mean := e.Mean()
		got := []float64{100 * mean.Rouge1.F, 100 * mean.Rouge2.F, 100 * mean.RougeLsum.F}
		t.Logf("%+v: %.3f", opts, got)
		if want := []float64{40.36, 17.57, 36.59}; !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 0.05 }) {
			t.Errorf("%+v: Lead-3 has %.3f, want %v", opts, got, want)
		}
	}
}

func TestOracleEqualsBruteForceOnCNNDM(t *testing.T) {
	samples, _ := readCNNDM(t, "val", FromLines)
	for i, s := range samples[:500] {
		picks, err := Oracle{Reference: s.Reference}.Select(t.Context(), s.Document, 3)
		if table := NewTable(s); err != nil || len(picks) == 3 && float32(table.MeanF(picks...)) != slices.Max(table.rewards) {
			t.Errorf("document %d: %v (%v) is not the best triple", i, picks, err)
		}
	}
}

func TestRawAndTokenizedCNNDMHaveTheSameWords(t *testing.T) {
	raw, rawIDs := readCNNDM(t, "raw-test-sample", Split)
	tokenized, ids := readCNNDM(t, "test", FromLines)
	all := func(d Document) []string { return words.Split(d.Text(upTo(len(d.Sentences)))) }
	for i, id := range rawIDs {
		got, want := all(raw[i].Document), all(tokenized[slices.Index(ids, id)].Document)
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: raw has %q where tokenized has %q", id, got[same:min(same+4, len(got))], want[same:min(same+4, len(want))])
		}
	}
}

// BenchmarkTriples scores the triples of 200 articles, tokenizing included.
// scripts/bench/bench_summarize.py times rouge-score-rs on the same ones.
func BenchmarkTriples(b *testing.B) {
	samples, _ := readCNNDM(b, "val", FromLines)
	samples = samples[:200]
	triples := 0
	for _, s := range samples {
		triples += len(NewTable(s).rewards)
	}
	run := func(name string, score func(Sample)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, s := range samples {
					score(s)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(triples), "ns/triple")
		})
	}
	run("table", func(s Sample) { NewTable(s) })
	run("oracle", func(s Sample) {
		if _, err := (Oracle{Reference: s.Reference}).Select(b.Context(), s.Document, 3); err != nil {
			b.Fatal(err)
		}
	})
}
