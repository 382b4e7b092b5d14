package llamacpp

import (
	"context"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/adapter/internal/adaptertest"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/beamtest"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/seq2seq"
	"github.com/plumb/plumb/seq2seq/hub"
)

// Tiny random models, which testdata/write_t5.py writes. The second has a gate and an output layer of its own.
const (
	tinyT5   = "testdata/t5.gguf"
	tinyFlan = "testdata/flan-t5.gguf"
)

// checkpointOf loads the weights of a tiny T5 into the own engine, with the one
// largest relative distance that llama.cpp has.
func checkpointOf(t *testing.T, gguf string) *seq2seq.Model {
	dir := t.TempDir()
	name := strings.TrimSuffix(filepath.Base(gguf), ".gguf")
	if err := os.CopyFS(dir, os.DirFS("../../seq2seq/testdata/"+name)); err != nil {
		t.Fatal(err)
	}
	config := filepath.Join(dir, "config.json")
	testkit.WriteFile(t, config, strings.Replace(testkit.ReadFile(t, config), `distance": 20`, `distance": 128`, 1))
	return testkit.Must(seq2seq.Load(dir, seq2seq.Options{}))
}

// sourceOf returns a source for the tiny T5s.
func sourceOf(length int) []int {
	source := make([]int, length)
	for i := range source {
		source[i] = 3 + (i*i+length)%140
	}
	return source
}

func checkT5(t *testing.T, m *Model, own *seq2seq.Model, sources [][]int) {
	scorer, prompts, err := m.Begin(sources)
	if err != nil || !slices.Equal(prompts[0], own.Prompt()) {
		t.Fatalf("the prompts are %v, %v, want %v", prompts, err, own.Prompt())
	}
	adaptertest.SameTokens(t, adaptertest.Pair{
		Adapter: scorer, Own: testkit.Must(own.Scorer(sources...)), Prompts: prompts, TokenBytes: m.Info().TokenBytes,
		Options: beam.Options{EOS: m.Info().Search.EOS, MaxLen: 16},
	})
}

func TestT5ScorerContract(t *testing.T) {
	m := openModel(t, tinyT5, Options{Threads: 1})
	prompts := [][]int{m.Prompt(), m.Prompt(), m.Prompt()}
	newScorer := func() (beam.Scorer, error) { return m.Scorer(sourceOf(9), sourceOf(1), sourceOf(4)), nil }
	if err := beamtest.TestScorer(t.Context(), newScorer, prompts, beamtest.Options{}); err != nil {
		t.Error(err)
	}
}

// There are more inputs than places, and one source is longer than a batch of a decoder-only model.
func TestTinyT5GivesTheTokensOfTheOwnEngine(t *testing.T) {
	sources := [][]int{sourceOf(9), sourceOf(1), sourceOf(batchTokens + 3), sourceOf(30)}
	for _, gguf := range []string{tinyT5, tinyFlan} {
		t.Run(filepath.Base(gguf), func(t *testing.T) {
			checkT5(t, openModel(t, gguf, Options{Threads: 1, Searches: 1}), checkpointOf(t, gguf), sources)
		})
	}
}

// The cache gains sequences in the second step, and tokens later. Each new context lacks the encoder's output.
func TestGrowingCacheKeepsTheSource(t *testing.T) {
	m := openModel(t, tinyT5, Options{Threads: 1})
	own := testkit.Must(checkpointOf(t, tinyT5).Scorer(sourceOf(20)))
	opts := beam.Options{Width: maxSequences, NBest: maxSequences, MaxLen: 12}
	result := testkit.Must(beam.Search(t.Context(), m.Scorer(sourceOf(20)), m.Prompt(), opts))
	for _, h := range result.Hypotheses {
		want := testkit.Must(beam.Score(t.Context(), own, m.Prompt(), h.Tokens, beam.Options{}))
		if math.Abs(want.LogProb-h.LogProb) > 1e-3 {
			t.Fatalf("%v has %.4f, want %.4f", h.Tokens, h.LogProb, want.LogProb)
		}
	}
	if tokens := m.caches.idle[0].size.tokens; tokens == m.firstTokens() {
		t.Errorf("the cache stayed at %d tokens", tokens)
	}
}

// The first part alone would be taken for a tied model's.
func TestSplitT5(t *testing.T) {
	prefix := filepath.Join(t.TempDir(), "flan")
	tool := filepath.Join(libraryFolder(t), "../bin/llama-gguf-split")
	split := exec.CommandContext(t.Context(), tool, "--no-tensor-first-split", tinyFlan, prefix)
	if output, err := split.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if m := openModel(t, prefix+"-00001-of-00002.gguf", Options{}); m.t5.scale != 1 {
		t.Errorf("the scale is %v, want 1", m.t5.scale)
	}
}

func TestSourcesThatDoNotFit(t *testing.T) {
	t5 := openModel(t, tinyT5, Options{Threads: 1})
	for want, s := range map[string]*Scorer{
		"input 1 has no source":   t5.Scorer(sourceOf(3)),
		"source 1 has 0 tokens":   t5.Scorer(sourceOf(3), nil),
		"source 1 has 513 tokens": t5.Scorer(sourceOf(512), sourceOf(513)),
		"token -1":                t5.Scorer(sourceOf(3), []int{-1}),
		"takes no source":         openModel(t, tinyLlama, Options{}).Scorer(counting(3), counting(3)),
	} {
		_, err := beam.SearchBatch(t.Context(), s, [][]int{t5.Prompt(), t5.Prompt()}, beam.Options{MaxLen: 3})
		testkit.WantError(t, err, want)
	}
	if len(t5.caches.places) != 0 || len(t5.caches.idle) != len(t5.caches.all) {
		t.Error("a place or a cache was not given back")
	}
}

// t5Searches have two inputs each, and return the second's result.
func t5Searches(m *Model) adaptertest.Search {
	return func(ctx context.Context, n int, wrap func(beam.Scorer) beam.Scorer) (beam.Result, error) {
		s := wrap(m.Scorer(sourceOf(2+n%7), sourceOf(1+n%20)))
		prompts := [][]int{m.Prompt(), m.Prompt()}
		results, err := beam.SearchBatch(ctx, s, prompts, beam.Options{Width: 1 + n%12, MaxLen: 3})
		if err != nil {
			return beam.Result{}, err
		}
		return results[1], nil
	}
}

func TestT5ServesConcurrentCallersUntilItIsClosed(t *testing.T) {
	m := openModel(t, tinyT5, Options{Threads: 1, Searches: 2})
	adaptertest.Concurrent(t, t5Searches(m))
	adaptertest.CloseWhileSearching(t, t5Searches(m), m.Close)
}

func TestT5MemoryIsFlat(t *testing.T) {
	adaptertest.FlatMemory(t, t5Searches(openModel(t, tinyT5, Options{Threads: 1})))
}

func TestT5Small(t *testing.T) {
	m := openModel(t, adaptertest.Env(t, "PLUMB_LLAMA_T5"), Options{})
	checkpoint := testkit.Must(hub.Find(t.Context(), "google-t5/t5-small", hub.Options{}))
	own := testkit.Must(seq2seq.Load(checkpoint, seq2seq.Options{}))
	var sources [][]int
	for _, text := range []string{
		"translate English to German: The harbour reopened on Monday after a week of storms.",
		"translate English to French:  It rains on the ﬁrst café ☃.",
	} {
		source := slices.Concat(m.Info().Before, m.Encode(text), m.Info().After)
		if want := own.Encode(text); !slices.Equal(source, want) {
			t.Errorf("%q gives %v, want %v", text, source, want)
		}
		sources = append(sources, source)
	}
	checkT5(t, m, own, sources)

	g := testkit.Must(plumb.New(m, plumb.Width(4)))
	got := testkit.Must(g.Generate(t.Context(), "translate English to German: The house is small."))
	if got.Text != "Das Haus ist klein." {
		t.Errorf("got %q", got.Text)
	}
}
