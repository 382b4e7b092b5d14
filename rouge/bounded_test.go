package rouge_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumb/plumb/rouge"
)

func TestScoreContextEqualsScore(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, opts := range documentOptions {
		s := newScorer(t, opts)
		for n := range 4 {
			candidate, references := randomText(r, 90), []string{randomText(r, 90), "", randomText(r, 5)}[:n]
			got, err := s.ScoreContext(t.Context(), candidate, references...)
			if want := s.Score(candidate, references...); got != want || err != nil {
				t.Errorf("%+v: got %v, %v; want %v", opts, got, err, want)
			}
		}
	}
}

func TestTooLongTextsAreRefused(t *testing.T) {
	for _, c := range []struct {
		opts                 rouge.Options
		candidate, reference int
		want                 string
	}{
		{rouge.Options{}, 200_001, 200_000, "ROUGE-L: 200001 words against 200000"},
		{rouge.Options{}, 60_000, 60_000, "ROUGE-Lsum: 60000 lines"},
		{rouge.Options{Metrics: rouge.RougeW}, 60_000, 60_000, "ROUGE-W"},
		{rouge.Options{Metrics: rouge.RougeSU, Skip: -1}, 1, 80_000, "ROUGE-S"},
		{rouge.Options{Metrics: rouge.Rouge2 | rouge.RougeS}, 200_001, 200_000, ""},
		{rouge.Options{Metrics: rouge.RougeL | rouge.RougeW}, 2, 300_000, ""},
		{rouge.Options{MaxWords: 100}, 200_001, 200_000, ""},
	} {
		_, err := newScorer(t, c.opts).ScoreContext(t.Context(), strings.Repeat("a\n", c.candidate),
			strings.Repeat("a\n", c.reference))
		refused := errors.Is(err, rouge.ErrTooLong) && strings.Contains(err.Error(), c.want)
		if c.want == "" && err != nil || c.want != "" && !refused {
			t.Errorf("%+v: got error %v, want %q", c, err, c.want)
		}
	}
}

// Each case would run for several seconds.
func TestCancellingEndsTheWorkAndLeavesTheScorerSound(t *testing.T) {
	for _, c := range []struct {
		opts                 rouge.Options
		candidate, reference string
		times                int
	}{
		{rouge.Options{Metrics: rouge.RougeL | rouge.RougeLsum}, "a b ", "b a ", 100_000},
		{rouge.Options{}, "a b\n", "b a\n", 50_000},
		{rouge.Options{Metrics: rouge.RougeW}, "a b ", "b a ", 25_000},
		{rouge.Options{Metrics: rouge.RougeW, Profile: rouge.Perl}, "a b ", "b a ", 25_000},
		{rouge.Options{Metrics: rouge.RougeS, Skip: -1}, "a b ", "b a ", 25_000},
	} {
		s := newScorer(t, c.opts)
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		_, err := s.ScoreContext(ctx, strings.Repeat(c.candidate, c.times), strings.Repeat(c.reference, c.times))
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%+v: got error %v", c, err)
		}
		// A short text's workspace is kept for the next call.
		short := strings.Repeat(c.candidate, 100)
		if _, err := s.ScoreContext(ctx, short, short); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%+v: got error %v", c, err)
		}
		if got, want := s.Score(short, short), newScorer(t, c.opts).Score(short, short); got != want {
			t.Errorf("%+v: afterwards got %v, want %v", c, got, want)
		}
		cancel()
	}
}

func TestStemmerReplacesTheEnglishOne(t *testing.T) {
	stem := func(word string) string { return strings.TrimSuffix(word, "ов") }
	s := newScorer(t, rouge.Options{Stem: true, Stemmer: stem, StopWords: []string{"домов"}})
	if got, want := s.Tokens("Налогов ов домов walls"), []string{"налог", "ов", "walls"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !strings.Contains(s.Signature(), "|stem:custom|") {
		t.Errorf("the signature is %s", s.Signature())
	}
}
