package extractive

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// babble makes a sample from so few words that overlaps and ties are common.
func babble(rng *rand.Rand, sentences int) Sample {
	vocabulary := strings.Fields("the a boat boats sail sailed harbour mayor fee rose fell old new on in may - 7")
	vocabulary = vocabulary[:2+rng.IntN(len(vocabulary)-1)]
	lines := func(n, longest int) []string {
		out := make([]string, n)
		for i := range out {
			for range 1 + rng.IntN(longest) {
				out[i] += vocabulary[rng.IntN(len(vocabulary))] + " "
			}
		}
		return out
	}
	return Sample{FromSentences(lines(sentences, 12)), strings.Join(lines(1+rng.IntN(3), 8), "\n")}
}

// textReward scores a set from its text, with nothing prepared.
func textReward(s Sample, indices ...int) float64 {
	scores := paperScorer().Score(s.Document.Text(indices), s.Reference)
	return (scores.Rouge1.F + scores.Rouge2.F + scores.RougeLsum.F) / 3
}

func TestOracleAndTableEqualBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		s := babble(rng, 3+rng.IntN(9))
		table, best := NewTable(s), 0.0
		for k := range s.Document.Sentences {
			for j := range k {
				for i := range j {
					want := textReward(s, i, j, k)
					if got := table.MeanF(k, i, j); math.Abs(got-want) > 1e-5 {
						t.Fatalf("%+v: the table has %v for %d %d %d, want %v", s, got, i, j, k, want)
					}
					best = max(best, want)
				}
			}
		}
		picks, err := Oracle{Reference: s.Reference}.Select(t.Context(), s.Document, 3)
		if err != nil || len(picks) != 3 || !slices.IsSorted(picks) || textReward(s, picks...) < best-1e-5 {
			t.Fatalf("%+v: the oracle picks %v (%v) for %v, but the best is %v", s, picks, err, textReward(s, picks...), best)
		}
	}
}

func TestOracleSizes(t *testing.T) {
	lines := slices.Repeat([]string{"Nothing."}, 120)
	lines[4], lines[9], lines[110] = "Fees rise.", "Boats return in May.", "The old harbour reopens after ten years."
	s := Sample{FromSentences(lines), lines[4] + "\n" + lines[9] + "\n" + lines[110]}
	for n, want := range map[int][]int{
		0: {4, 9, 110}, 1: {110}, 2: {9, 110}, 4: {0, 4, 9, 110}, 500: upTo(120),
		3: {0, 4, 9}, // triples stop at the hundredth sentence
	} {
		if got, err := (Oracle{Reference: s.Reference}).Select(t.Context(), s.Document, n); err != nil || !slices.Equal(got, want) {
			t.Errorf("%d sentences: got %v, %v; want %v", n, got, err, want)
		}
	}
	if got := NewTable(s).MeanF(110, 4, 9); got != 1 {
		t.Errorf("a triple beyond the table has reward %v, want 1", got)
	}
}

func TestOracleRefusesACostlySearch(t *testing.T) {
	lines := make([]string, 4000)
	for i := range lines {
		lines[i] = strings.Repeat(fmt.Sprintf("w%d ", i), 20)
	}
	oracle := Oracle{Reference: strings.Join(lines[:400], "\n")}
	for _, n := range []int{0, 2000} {
		if _, err := oracle.Select(t.Context(), FromSentences(lines), n); !strings.Contains(fmt.Sprint(err), "the oracle's limit is") {
			t.Errorf("%d sentences: got %v", n, err)
		}
	}
}

func TestEvaluateTakesAPointerToAnOracle(t *testing.T) {
	samples := []Sample{{Split("Fees rise. Boats return."), "Boats return."}}
	e, err := Evaluate(t.Context(), &Oracle{}, samples, EvalOptions{Summary: Options{Sentences: 1}})
	if err != nil || !slices.Equal(e.Picks[0], []int{1}) {
		t.Errorf("got %v, %v", e, err)
	}
}

func TestTheOracleTakesTheBestSetThatFits(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 60 {
		sample := babble(rng, 2+rng.IntN(6))
		doc, limit := sample.Document, 1+rng.IntN(30)
		reward := func(text string) float64 {
			s := paperScorer().Score(text, sample.Reference)
			return (s.Rouge1.F + s.Rouge2.F + s.RougeLsum.F) / 3
		}
		best := 0.0
		for members := range 1 << len(doc.Sentences) {
			set := slices.DeleteFunc(upTo(len(doc.Sentences)), func(i int) bool { return members>>i&1 == 0 })
			if text := doc.Text(set); len(strings.Fields(text)) <= limit {
				best = max(best, reward(text))
			}
		}
		got, err := Summarize(t.Context(), Oracle{Reference: sample.Reference}, doc, Options{Words: limit, AllowRepeats: true})
		if err != nil || reward(got.Text) < best-1e-4 {
			t.Fatalf("%+v in %d words: got %v, %v with %v; the best has %v", sample, limit, got.Indices, err, reward(got.Text), best)
		}
	}
}

func TestTheOracleDoesNotPad(t *testing.T) {
	doc := Split("The ferry closes in May. Gulls nest on the roof of the old harbour office. The weather was grey all week.")
	got, err := Summarize(t.Context(), Oracle{Reference: "The ferry closes in May."}, doc, Options{Words: 20})
	if err != nil || !slices.Equal(got.Indices, []int{0}) {
		t.Errorf("got %q, %v", got.Text, err)
	}
}
