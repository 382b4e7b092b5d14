package bleu_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/plumb/plumb/bleu"
)

func newScorer(tb testing.TB, opts bleu.Options) *bleu.Scorer {
	tb.Helper()
	s, err := bleu.New(opts)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func newChrF(tb testing.TB, opts bleu.ChrFOptions) *bleu.ChrF {
	tb.Helper()
	c, err := bleu.NewChrF(opts)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func randomLines(seed uint64, n int) []string {
	r := rand.New(rand.NewPCG(seed, 0))
	vocabulary := strings.Fields("the wall, Maurerin prüft 石匠")
	lines := make([]string, n)
	for i := range lines {
		for range 3 + r.IntN(15) {
			lines[i] += vocabulary[r.IntN(len(vocabulary))] + " "
		}
	}
	return lines
}

func TestEmptyTextScoresZeroAndEqualText100(t *testing.T) {
	const text = "Die Maurerin prüft die Wand."
	scorers := []func(string, ...string) float64{
		newChrF(t, bleu.ChrFOptions{WordOrder: 2}).Score,
		newChrF(t, bleu.ChrFOptions{EpsSmoothing: true}).Score,
	}
	for smoothing := range bleu.SmoothNone + 1 {
		s := newScorer(t, bleu.Options{Smoothing: smoothing})
		scorers = append(scorers, func(c string, r ...string) float64 { return s.Score(c, r...).BLEU })
		if got := s.Corpus(bleu.Stats{}); got != (bleu.Score{BrevityPenalty: 1}) {
			t.Errorf("%v: an empty corpus scores %+v", smoothing, got)
		}
	}
	for i, score := range scorers {
		got := []float64{
			score("", ""), score(" ", text), score(text, ""), score(text), score("?!", text), score(text, text),
		}
		if want := []float64{0, 0, 0, 0, 0, 100}; !slices.Equal(got, want) {
			t.Errorf("scorer %d: got %v, want %v", i, got, want)
		}
	}
}

func TestPartsOfACorpusAddUp(t *testing.T) {
	type totals struct {
		Words bleu.Stats
		Chars bleu.ChrFStats
	}
	s, chrF := newScorer(t, bleu.Options{Lowercase: true}), newChrF(t, bleu.ChrFOptions{WordOrder: 2})
	candidates, references := randomLines(1, 200), randomLines(2, 200)
	count := func(from, to int) (sum totals) {
		for i := from; i < to; i++ {
			sum.Words.Add(s.Stats(candidates[i], references[i]))
			sum.Chars.Add(chrF.Stats(candidates[i], references[i]))
		}
		return sum
	}

	messages := make([][]byte, 4)
	var wg sync.WaitGroup
	for i := range messages {
		wg.Go(func() { messages[i], _ = json.Marshal(count(50*i, 50*i+50)) })
	}
	wg.Wait()
	var merged totals
	for _, message := range slices.Backward(messages) {
		var part totals
		if err := json.Unmarshal(message, &part); err != nil {
			t.Fatal(err)
		}
		merged.Words.Add(part.Words)
		merged.Chars.Add(part.Chars)
	}
	if want := count(0, 200); merged != want {
		t.Errorf("got %v, want %v", merged, want)
	}
}

func TestBadOptions(t *testing.T) {
	check := func(err error, want string) {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	for want, opts := range map[string]bleu.Options{
		"Tokenizer(5)":   {Tokenizer: 5},
		"Smoothing(-1)":  {Smoothing: -1},
		"order 5":        {Order: 5},
		"takes no value": {SmoothValue: 1},
		"value 2":        {Smoothing: bleu.SmoothFloor, SmoothValue: 2},
		"value NaN":      {Smoothing: bleu.SmoothAddK, SmoothValue: math.NaN()},
	} {
		_, err := bleu.New(opts)
		check(err, want)
	}
	for want, opts := range map[string]bleu.ChrFOptions{
		"character order 11": {CharOrder: 11},
		"word order -1":      {WordOrder: -1},
		"beta +Inf":          {Beta: math.Inf(1)},
	} {
		_, err := bleu.NewChrF(opts)
		check(err, want)
	}
}

func FuzzScore(f *testing.F) {
	f.Add("Die Wand, 3.5 m.", "die Wand &amp; ΟΔΟΣ", uint8(0))
	f.Add("石匠\xff\xe2\x80", "\xc2 \u00a0İ", uint8(7))
	f.Fuzz(func(t *testing.T, candidate, reference string, choice uint8) {
		lowercase := choice%2 == 1
		s := newScorer(t, bleu.Options{Tokenizer: bleu.Tokenizer(choice % 5), Smoothing: bleu.Smoothing(choice / 64),
			Lowercase: lowercase})
		chrF := newChrF(t, bleu.ChrFOptions{WordOrder: int(choice % 3), Whitespace: choice > 127, Lowercase: lowercase})
		for _, score := range []float64{s.Score(candidate, reference).BLEU, chrF.Score(candidate, reference)} {
			if !(score >= 0 && score <= 100+1e-9) {
				t.Errorf("the score is %v", score)
			}
		}
		if got := s.Score(candidate, reference, candidate); got.CandidateLength > 0 && got.BLEU != 100 {
			t.Errorf("against itself, BLEU is %v", got.BLEU)
		}
	})
}
