package rouge_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/plumb/plumb/rouge"
)

const everyMetric = perlMetrics | rouge.RougeL

var profiles = []rouge.Profile{rouge.Unicode, rouge.Google, rouge.Perl}

func newScorer(tb testing.TB, opts rouge.Options) *rouge.Scorer {
	tb.Helper()
	s, err := rouge.New(opts)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

// randomLine has few distinct words, so that repeats and ties are common.
func randomLine(r *rand.Rand, maxWords int) string {
	vocabulary := strings.Fields("the a wall walls mason Masons went go line , . re-point naïve 石匠")
	words := make([]string, r.IntN(maxWords+1))
	for i := range words {
		words[i] = vocabulary[r.IntN(len(vocabulary))]
	}
	return strings.Join(words, " ")
}

func randomText(r *rand.Rand, maxWords int) string {
	lines := make([]string, 1+r.IntN(3))
	for i := range lines {
		lines[i] = randomLine(r, maxWords)
	}
	return strings.Join(lines, "\n")
}

// Most figures here are the worked examples of Lin (2004).
func TestKnownScores(t *testing.T) {
	const police = "police killed the gunman"
	several := []string{"a b", "a b c d x y"}
	for _, c := range []struct {
		name       string
		opts       rouge.Options
		candidate  string
		references []string
		f          float64
	}{
		{"L", rouge.Options{Metrics: rouge.RougeL}, "the gunman kill police", []string{police}, 0.5},
		{"union", rouge.Options{Metrics: rouge.RougeLsum}, "a b f g h\na c h i e", []string{"a b c d e"}, 8. / 15},
		{"W, one run", rouge.Options{Metrics: rouge.RougeW, Weight: 2}, "a b c d h i k", []string{"a b c d e f g"},
			4. / 7},
		{"W, four runs", rouge.Options{Metrics: rouge.RougeW, Weight: 2}, "a h b k c i d", []string{"a b c d e f g"},
			2. / 7},
		{"S", rouge.Options{Metrics: rouge.RougeS, Skip: -1}, "the gunman police killed", []string{police}, 1. / 3},
		{"SU", rouge.Options{Metrics: rouge.RougeSU}, "gunman the killed police", []string{police}, 0.4},
		{"Perl's SU", rouge.Options{Metrics: rouge.RougeSU, Profile: rouge.Perl}, "rain", []string{"rain"}, 0},
		{"best F", rouge.Options{Metrics: rouge.Rouge1}, "a b c d", several, 0.8},
		{"best recall", rouge.Options{Metrics: rouge.Rouge1, Combine: rouge.BestRecall}, "a b c d", several, 2. / 3},
		{"pool", rouge.Options{Metrics: rouge.Rouge1, Combine: rouge.Pool}, "a b c d", several, 0.75},
		{"word limit", rouge.Options{Metrics: rouge.Rouge1, MaxWords: 2}, " a\nb c", []string{"a b x"}, 1},
		{"byte limit", rouge.Options{Metrics: rouge.RougeLsum, MaxBytes: 8}, "aa bb\ncc dd", []string{"aa bb\ncc ee"},
			1},
		{"byte limit in a letter", rouge.Options{Metrics: rouge.Rouge1, MaxBytes: 3}, "яя", []string{"я"}, 1},
		{"stop words", rouge.Options{Metrics: rouge.Rouge2, StopWords: []string{"Der"}}, "an der Wand",
			[]string{"an Wand"}, 1},
		{"a stem is no stop word", rouge.Options{Metrics: rouge.Rouge1, Stem: true, StopWords: []string{"wall"}},
			"walls wall", []string{"walled"}, 1},
		{"a stem is not stemmed", rouge.Options{Metrics: rouge.Rouge1, Stem: true, Profile: rouge.Perl}, "mice",
			[]string{"mouse"}, 0},
		{"tokenizer", rouge.Options{Metrics: rouge.Rouge1, Tokenizer: splitAtBars}, "a b||C", []string{"a b|c"}, 0.5},
	} {
		got := newScorer(t, c.opts).Score(c.candidate, c.references...).Get(c.opts.Metrics).F
		if !(math.Abs(got-c.f) < 1e-12) {
			t.Errorf("%s: F is %v, want %v", c.name, got, c.f)
		}
	}
}

func splitAtBars(line string) []string { return strings.Split(line, "|") }

func TestTextWithoutWordsScoresZero(t *testing.T) {
	for _, profile := range profiles {
		s := newScorer(t, rouge.Options{Profile: profile, Metrics: everyMetric, Stem: true})
		for _, empty := range []string{"", " \n\n", "?! … --", "\xff\u0301"} {
			for _, got := range []rouge.Scores{
				s.Score(empty, empty), s.Score(empty, "rain"), s.Score("rain", empty), s.Score("rain"),
			} {
				if got != (rouge.Scores{}) {
					t.Errorf("%v, %q: got %v", profile, empty, got)
				}
			}
		}
	}
}

func TestBadOptions(t *testing.T) {
	for want, opts := range map[string]rouge.Options{
		"Profile(3)":      {Profile: 3},
		"metrics 0x400":   {Metrics: 1 << 10},
		"Combine(-1)":     {Combine: -1},
		"length limit -1": {MaxWords: -1},
		"at most one":     {MaxWords: 1, MaxBytes: 1},
		"order 0":         {Metrics: rouge.RougeN},
		"order 101":       {Metrics: rouge.RougeN, Order: 101},
		"add RougeN":      {Order: 5},
		"weight 0.5":      {Weight: 0.5},
		"weight NaN":      {Weight: math.NaN()},
	} {
		if _, err := rouge.New(opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestSignatureTellsSettingsApart(t *testing.T) {
	seen := map[string]bool{}
	for _, opts := range []rouge.Options{
		{}, {Profile: rouge.Google}, {Profile: rouge.Perl}, {Stem: true}, {Combine: rouge.Pool},
		{StopWords: []string{"a"}}, {StopWords: []string{"b"}}, {MaxWords: 5}, {MaxBytes: 5}, {Tokenizer: splitAtBars},
		{Metrics: rouge.RougeN, Order: 5}, {Metrics: rouge.RougeN, Order: 6},
		{Metrics: rouge.RougeW}, {Metrics: rouge.RougeW, Weight: 2},
		{Metrics: rouge.RougeS}, {Metrics: rouge.RougeS, Skip: 2}, {Metrics: rouge.RougeSU, Skip: -1},
	} {
		signature := newScorer(t, opts).Signature()
		if seen[signature] {
			t.Errorf("%+v repeats the signature %s", opts, signature)
		}
		seen[signature] = true
	}
}

func TestSharedScorerEqualsFreshOnes(t *testing.T) {
	opts := rouge.Options{Stem: true, Metrics: everyMetric &^ rouge.RougeW, StopWords: []string{"a"}}
	shared := newScorer(t, opts)
	var wg sync.WaitGroup
	for seed := range uint64(4) {
		wg.Go(func() {
			r := rand.New(rand.NewPCG(seed, 0))
			for range 100 {
				candidate, reference := randomText(r, 20), randomText(r, 20)
				fresh, _ := rouge.New(opts)
				if got, want := shared.Score(candidate, reference), fresh.Score(candidate, reference); got != want {
					t.Errorf("%q against %q: got %v, want %v", candidate, reference, got, want)
				}
			}
		})
	}
	wg.Wait()
}

func FuzzScore(f *testing.F) {
	f.Add("The masons went.\nA wall", "a wall\nthe mason goes", uint8(0))
	f.Add("石匠 İ\u212a e\u0301\xff\u200d", "ﬁ \u00ad-", uint8(3))
	f.Add(strings.Repeat("a b ", 40), strings.Repeat("b a c ", 30), uint8(5))
	var scorers []*rouge.Scorer
	for _, profile := range profiles {
		scorers = append(scorers,
			newScorer(f, rouge.Options{Profile: profile, Stem: true}),
			newScorer(f, rouge.Options{Profile: profile, Metrics: everyMetric, StopWords: []string{"a"}}),
			newScorer(f, rouge.Options{Profile: profile, Metrics: everyMetric, MaxBytes: 9}),
			newScorer(f, rouge.Options{Profile: profile, MaxWords: 3}))
	}
	f.Fuzz(func(t *testing.T, candidate, reference string, choice uint8) {
		s := scorers[int(choice)%len(scorers)]
		scores := s.Score(candidate, reference)
		for m := rouge.Rouge1; m <= rouge.RougeSU; m <<= 1 {
			got := scores.Get(m)
			if !(min(got.Precision, got.Recall, got.F) >= 0 && max(got.Precision, got.Recall, got.F) <= 1+1e-12) {
				t.Errorf("metric %#x is %v", m, got)
			}
		}
		if swapped := s.Score(reference, candidate); swapped.Rouge2.Recall != scores.Rouge2.Precision {
			t.Errorf("Rouge2 is %v, and swapped %v", scores.Rouge2, swapped.Rouge2)
		}
		if got := s.Score(candidate, candidate).Rouge1.F; got != float64(min(len(s.Tokens(candidate)), 1)) {
			t.Errorf("against itself, Rouge1 is %v", got)
		}
		first, rest, _ := strings.Cut(candidate, "\n")
		if got := s.Prepare([]string{rest, first}, reference).Score(1, 0); got != scores {
			t.Errorf("a Document gives %v, want %v", got, scores)
		}
	})
}
