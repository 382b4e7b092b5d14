// Package adaptertest holds the checks that the tests of every adapter make.
package adaptertest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/grammar"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/internal/testkit"
)

// Env returns an environment variable that adapter/test.sh sets, and skips the test without it.
func Env(tb testing.TB, name string) string {
	tb.Helper()
	value := os.Getenv(name)
	if value == "" {
		tb.Skipf("needs %s: see adapter/test.sh", name)
	}
	return value
}

// A Pair is one model in an adapter and in plumb's own engine.
type Pair struct {
	Adapter, Own beam.Scorer
	Prompts      [][]int
	Options      beam.Options
	TokenBytes   [][]byte
}

// SameTokens checks that both give the same output at widths 1, 4 and 16, with a pattern,
// and with the rectifier. Outputs may differ only in a near tie, where the own engine scores both alike.
func SameTokens(t *testing.T, p Pair) {
	const tolerance = 2e-3 // of a score, which is a mean over tokens
	vocabulary := testkit.Must(grammar.NewVocabulary(p.TokenBytes, grammar.VocabularyOptions{EOS: p.Options.EOS}))
	pattern := testkit.Must(grammar.Regexp(vocabulary, ` ?[a-z]+( [a-z]+){2}\.`))
	rectifier := debias.New(0.5 / float64(len(p.TokenBytes)))
	for _, c := range []struct {
		name       string
		width      int
		constraint beam.Constraint
		rectified  bool
	}{
		{name: "width 1", width: 1},
		{name: "width 4", width: 4},
		{name: "width 16", width: 16},
		{name: "pattern", width: 4, constraint: pattern.Constraint()},
		{name: "rectifier", width: 4, rectified: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			opts := p.Options
			opts.Width = c.width
			opts.Constraint = c.constraint
			opts.LengthPenalty = 1
			adapter, own := p.Adapter, p.Own
			if c.rectified {
				adapter = debias.Wrap(adapter, rectifier)
				own = debias.Wrap(own, rectifier)
			}
			got := testkit.Must(beam.SearchBatch(t.Context(), adapter, p.Prompts, opts))
			want := testkit.Must(beam.SearchBatch(t.Context(), own, p.Prompts, opts))
			for i := range want {
				g, w := got[i].Hypotheses[0], want[i].Hypotheses[0]
				if !slices.Equal(g.Tokens, w.Tokens) {
					t.Logf("input %d: a near tie between %v and %v", i, g.Tokens, w.Tokens)
					outputs := slices.Repeat([][]int{g.Tokens}, len(p.Prompts))
					g = testkit.Must(beam.ScoreBatch(t.Context(), own, p.Prompts, outputs, opts))[i]
				}
				if math.Abs(g.Score-w.Score) > tolerance {
					t.Errorf("input %d: got %v at %.4f, want %v at %.4f", i, g.Tokens, g.Score, w.Tokens, w.Score)
				}
			}
		})
	}
}

// A Search runs search number n on a new Scorer, which it passes through wrap.
type Search func(ctx context.Context, n int, wrap func(beam.Scorer) beam.Scorer) (beam.Result, error)

func unwrapped(s beam.Scorer) beam.Scorer { return s }

// Concurrent checks that searches give together what they give alone.
func Concurrent(t *testing.T, search Search) {
	const callers = 12
	var want [callers]beam.Hypothesis
	for n := range want {
		want[n] = testkit.Must(search(t.Context(), n, unwrapped)).Hypotheses[0]
	}
	var wg sync.WaitGroup
	for n := range want {
		wg.Go(func() {
			got, err := search(t.Context(), n, unwrapped)
			if err != nil || !slices.Equal(got.Hypotheses[0].TokenLogProbs, want[n].TokenLogProbs) {
				t.Errorf("search %d gave %v, %v, and alone %v", n, got.Hypotheses, err, want[n])
			}
		})
	}
	wg.Wait()
}

// CloseWhileSearching checks that closing a model ends its searches with an error, and may be repeated.
func CloseWhileSearching(t *testing.T, search Search, closeModel func() error) {
	var started, ended sync.WaitGroup
	for n := range 8 {
		started.Add(1)
		ended.Go(func() {
			_, err := search(t.Context(), n, unwrapped)
			started.Done()
			for err == nil {
				_, err = search(t.Context(), n, unwrapped)
			}
			if !strings.Contains(err.Error(), "closed") {
				t.Errorf("got %v, want an error that says the model is closed", err)
			}
		})
	}
	started.Wait()
	if err := errors.Join(closeModel(), closeModel()); err != nil {
		t.Error(err)
	}
	ended.Wait()
}

// FlatMemory checks resident memory over 2,000 searches, a tenth of them cancelled in their second step.
func FlatMemory(t *testing.T, search Search) {
	const warmUp, searches, slack = 200, 2000, 8 << 20
	var before int
	for n := range warmUp + searches {
		if n == warmUp {
			before = resident(t)
		}
		ctx, cancel := context.WithCancel(t.Context())
		var want error
		wrap := unwrapped
		if n%10 == 0 {
			want = context.Canceled
			wrap = func(s beam.Scorer) beam.Scorer { return cancelInSecondStep(s, cancel) }
		}
		_, err := search(ctx, n, wrap)
		cancel()
		if !errors.Is(err, want) {
			t.Fatalf("search %d: got %v, want %v", n, err, want)
		}
	}
	after := resident(t)
	report := fmt.Sprintf("resident memory went from %.1f to %.1f MB", float64(before)/1e6, float64(after)/1e6)
	t.Log(report)
	if after > before+slack {
		t.Error(report)
	}
}

func cancelInSecondStep(s beam.Scorer, cancel func()) beam.Scorer {
	return beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
		if rows[0].Parent < 0 {
			return s.Score(ctx, rows)
		}
		go cancel() // before, during or after the runtime's work
		defer func() { <-ctx.Done() }()
		return s.Score(ctx, rows)
	})
}

func resident(t *testing.T) int {
	debug.FreeOSMemory()
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		t.Skip("needs Linux:", err)
	}
	return testkit.Must(strconv.Atoi(strings.Fields(string(statm))[1])) * os.Getpagesize()
}

// ReportShare reports how much of the total time was spent outside the runtime: in the search and the adapter.
func ReportShare(b *testing.B, inRuntime, total time.Duration) {
	b.ReportMetric(100*(1-inRuntime.Seconds()/total.Seconds()), "%plumb")
}
