package bleu_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/internal/testkit"
)

// readWMT22 returns the lines of a file in the wmt22 folder under PLUMB_DATA.
func readWMT22(tb testing.TB, name string) []string {
	tb.Helper()
	return testkit.ReadLines(tb, testkit.Data(tb, "wmt22", name))
}

func readSegments(tb testing.TB, pair, kind string) []string {
	tb.Helper()
	_, target, _ := strings.Cut(pair, "-")
	return readWMT22(tb, "generaltest2022."+pair+"."+kind+"."+target)
}

func TestOfficialScoresOfWMT22(t *testing.T) {
	chrF := newChrF(t, bleu.ChrFOptions{})
	scorers := map[string]*bleu.Scorer{
		"en-de": newScorer(t, bleu.Options{}),
		"en-zh": newScorer(t, bleu.Options{Tokenizer: bleu.TokenizeZh}),
	}
	for _, row := range readWMT22(t, "official-scores.tsv")[1:] {
		fields := strings.Split(row, "\t")
		pair, system := fields[0], fields[1]
		metric, against, _ := strings.Cut(fields[4], "-")
		want, err := strconv.ParseFloat(fields[5], 64)
		if err != nil {
			t.Fatal(err)
		}
		a, b := readSegments(t, pair, "ref.A"), readSegments(t, pair, "ref.B")
		var words bleu.Stats
		var chars bleu.ChrFStats
		for i, candidate := range readSegments(t, pair, "hyp."+system) {
			references := map[string][]string{"A": {a[i]}, "B": {b[i]}, "all": {a[i], b[i]}}[against]
			words.Add(scorers[pair].Stats(candidate, references...))
			chars.Add(chrF.Stats(candidate, references...))
		}
		got, tolerance := scorers[pair].Corpus(words).BLEU, 1e-9
		if metric == "chrf" {
			got = chrF.Corpus(chars)
		}
		if pair == "en-zh" && fields[4] == "chrf-all" {
			tolerance = 3e-3 // SacreBLEU 2.6.0 is as far from the organisers' figures
		}
		if !(math.Abs(got-want) <= tolerance) {
			t.Errorf("%s: got %v", row, got)
		}
	}
}

func BenchmarkCorpus(b *testing.B) {
	candidates, references := readSegments(b, "en-de", "hyp.Online-B"), readSegments(b, "en-de", "ref.A")
	s, chrF := newScorer(b, bleu.Options{}), newChrF(b, bleu.ChrFOptions{})
	run := func(name string, score func(candidate, reference string)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for i, candidate := range candidates {
					score(candidate, references[i])
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(candidates)), "ns/pair")
		})
	}
	run("bleu", func(candidate, reference string) { s.Score(candidate, reference) })
	run("chrf", func(candidate, reference string) { chrF.Score(candidate, reference) })
}
