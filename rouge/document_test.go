package rouge_test

import (
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/plumb/plumb/rouge"
)

// documentOptions reach each of the ways in which a Document works.
var documentOptions = []rouge.Options{
	{},
	{Profile: rouge.Perl, Stem: true},
	{Profile: rouge.Google, Metrics: rouge.Rouge2, Combine: rouge.BestRecall, StopWords: []string{"the"}},
	{Tokenizer: strings.Fields},
	{Metrics: everyMetric},
	{Profile: rouge.Perl, Metrics: everyMetric, Stem: true},
	{MaxWords: 10},
	{Profile: rouge.Perl, MaxBytes: 40},
}

func TestExtractsEqualJoinedText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, opts := range documentOptions {
		s := newScorer(t, opts)
		for round := range 40 {
			sentences := []string{"", randomText(r, 5), randomLine(r, 2), randomLine(r, 10), randomLine(r, 80)}
			references := make([]string, round%4)
			for i := range references {
				references[i] = randomText(r, 5+90*(round%2))
			}
			doc := s.Prepare(sentences, references...)
			for range 8 {
				var indices []int
				var chosen []string
				for range r.IntN(5) {
					i := r.IntN(doc.Len())
					indices, chosen = append(indices, i), append(chosen, sentences[i])
				}
				want := s.Score(strings.Join(chosen, "\n"), references...)
				if got := doc.Score(indices...); got != want {
					t.Fatalf("%+v: %q against %q: got %v, want %v", opts, chosen, references, got, want)
				}
				mean := (want.Rouge1.F + want.Rouge2.F + want.RougeLsum.F) / 3
				if got := doc.MeanF(indices...); opts.Metrics == 0 && got != mean {
					t.Fatalf("%+v: %q against %q: MeanF is %v, want %v", opts, chosen, references, got, mean)
				}
			}
		}
	}
}

func TestClonesWorkAtOnce(t *testing.T) {
	sentences := []string{"the mason went", "a wall", "the line went by the wall"}
	for _, opts := range documentOptions {
		doc := newScorer(t, opts).Prepare(sentences, "the mason went by\nthe wall")
		want := []rouge.Scores{doc.Score(0, 2), doc.Score(1, 2), doc.Score(2, 2)}
		var wg sync.WaitGroup
		for i := range want {
			wg.Go(func() {
				clone := doc.Clone()
				for range 50 {
					if got := clone.Score(i, 2); got != want[i] {
						t.Errorf("%+v: got %v, want %v", opts, got, want[i])
					}
				}
			})
		}
		wg.Wait()
	}
}

func TestExtractsAreNotTokenizedAgain(t *testing.T) {
	for _, metrics := range []rouge.Metric{0, everyMetric} {
		lines := 0
		count := func(line string) []string {
			lines++
			return strings.Fields(line)
		}
		doc := newScorer(t, rouge.Options{Metrics: metrics, Tokenizer: count}).Prepare([]string{"a b", "c"}, "a c")
		if doc.Score(0, 1); lines != 3 {
			t.Errorf("metrics %#x: tokenized %d lines, want 3", metrics, lines)
		}
	}
}
