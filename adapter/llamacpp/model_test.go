package llamacpp

import (
	"context"
	"errors"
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
	"github.com/plumb/plumb/tokenizer"
)

// Tiny random models, which testdata/make_models.py writes. The second is recurrent.
const (
	tinyLlama = "testdata/llama.gguf"
	tinyMamba = "testdata/mamba.gguf"
)

func libraryFolder(tb testing.TB) string { return adaptertest.Env(tb, "PLUMB_LLAMA_LIBRARY") }

func openModel(tb testing.TB, gguf string, opts Options) *Model {
	tb.Helper()
	opts.Library = libraryFolder(tb)
	m, err := Open(tb.Context(), gguf, opts)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := m.Close(); err != nil {
			tb.Error(err)
		}
	})
	return m
}

// counting returns a prompt for the tiny models.
func counting(length int) []int {
	prompt := make([]int, length)
	for i := range prompt {
		prompt[i] = 260 + (i*i+length)%150
	}
	return prompt
}

func searches(m *Model) adaptertest.Search {
	return func(ctx context.Context, n int, wrap func(beam.Scorer) beam.Scorer) (beam.Result, error) {
		return beam.Search(ctx, wrap(m.Scorer()), counting(1+n%20), beam.Options{Width: 1 + n%12, MaxLen: 6})
	}
}

func TestScorerContract(t *testing.T) {
	for _, gguf := range []string{tinyLlama, tinyMamba} {
		m := openModel(t, gguf, Options{Threads: 1})
		newScorer := func() (beam.Scorer, error) { return m.Scorer(), nil }
		prompts := [][]int{counting(1), counting(7), counting(batchTokens + 3)}
		if err := beamtest.TestScorer(t.Context(), newScorer, prompts, beamtest.Options{}); err != nil {
			t.Errorf("%s: %v", gguf, err)
		}
	}
}

// The cache gains sequences in the second step, and tokens in the middle of the search.
func TestGrowingCacheKeepsEveryHypothesis(t *testing.T) {
	for _, gguf := range []string{tinyLlama, tinyMamba} {
		m := openModel(t, gguf, Options{Threads: 1})
		prompt := counting(firstSize.tokens - 30)
		opts := beam.Options{Width: 40, NBest: 8, MaxLen: 12}
		for _, h := range testkit.Must(beam.Search(t.Context(), m.Scorer(), prompt, opts)).Hypotheses {
			alone := testkit.Must(beam.Score(t.Context(), m.Scorer(), prompt, h.Tokens, beam.Options{}))
			if math.Abs(alone.LogProb-h.LogProb) > 1e-3 {
				t.Errorf("%s: %v has %.4f in the beam and %.4f alone", gguf, h.Tokens, h.LogProb, alone.LogProb)
			}
		}
	}
}

func TestHypothesesShareTheirPrompt(t *testing.T) {
	m := openModel(t, tinyLlama, Options{Threads: 1, Context: 256})
	prompts := [][]int{counting(200), counting(201), counting(202)}
	if _, err := beam.SearchBatch(t.Context(), m.Scorer(), prompts, beam.Options{Width: 8, MaxLen: 6}); err != nil {
		t.Error(err)
	}
}

func TestSearchesThatDoNotFit(t *testing.T) {
	m := openModel(t, tinyLlama, Options{Threads: 1, Context: 256})
	for _, c := range []struct {
		prompt []int
		width  int
		want   string
	}{
		{counting(200), 100, "raise Options.Context"},
		{counting(2), 300, "300 hypotheses is too large"},
		{counting(257), 1, "the context holds 256"},
		{counting(255), 1, "the context holds 256"},
		{[]int{1, 9999}, 1, "token 9999"},
		{nil, 1, "prompt"},
	} {
		_, err := beam.Search(t.Context(), m.Scorer(), c.prompt, beam.Options{Width: c.width, MaxLen: 6})
		testkit.WantError(t, err, c.want)
	}
	if _, err := beam.Search(t.Context(), m.Scorer(), counting(2), beam.Options{MaxLen: 6}); err != nil {
		t.Error("after the errors:", err)
	}
}

func TestBeamWiderThanASmallContext(t *testing.T) {
	m := openModel(t, tinyLlama, Options{Threads: 1, Context: 16})
	_, err := beam.Search(t.Context(), m.Scorer(), counting(2), beam.Options{Width: 100, MaxLen: 8})
	testkit.WantError(t, err, "raise Options.Context")
}

func TestWidestBeam(t *testing.T) {
	m := openModel(t, tinyLlama, Options{Threads: 1})
	opts := beam.Options{Width: maxSequences, MaxLen: 8}
	if _, err := beam.Search(t.Context(), m.Scorer(), counting(2), opts); err != nil {
		t.Error(err)
	}
}

func TestConcurrentCallers(t *testing.T) {
	m := openModel(t, tinyLlama, Options{Threads: 1, Searches: 2})
	adaptertest.Concurrent(t, searches(m))
	if kept := len(m.caches.all); kept > 2 {
		t.Errorf("%d caches are kept, want at most 2", kept)
	}
}

func TestOneSearchMayNeedMoreCachesThanThereArePlaces(t *testing.T) {
	m := openModel(t, tinyLlama, Options{Threads: 1, Searches: 1})
	both := beam.Ensemble(beam.Member{Scorer: m.Scorer(), Weight: 1}, beam.Member{Scorer: m.Scorer(), Weight: 1})
	if _, err := beam.Search(t.Context(), both, counting(3), beam.Options{MaxLen: 3}); err != nil {
		t.Error(err)
	}
	if len(m.caches.places) != 0 || len(m.caches.all) != 1 {
		t.Errorf("%d places are taken and %d caches kept, want 0 and 1", len(m.caches.places), len(m.caches.all))
	}
}

func TestCloseWhileSearching(t *testing.T) {
	m := openModel(t, tinyLlama, Options{Threads: 1})
	adaptertest.CloseWhileSearching(t, searches(m), m.Close)
	if tokens := m.Encode("wall"); tokens != nil {
		t.Errorf("a closed model encodes to %v", tokens)
	}
	_, _, err := m.Begin(nil)
	testkit.WantError(t, err, "closed")
}

func TestMemoryIsFlat(t *testing.T) {
	adaptertest.FlatMemory(t, searches(openModel(t, tinyLlama, Options{Threads: 1})))
}

func TestSentencePieceVocabulary(t *testing.T) {
	m := openModel(t, tinyLlama, Options{})
	own := testkit.Must(tokenizer.Load("../../lm/testdata/llama-2"))
	for _, text := range []string{"", "The mason checks the wall.", "Größe ☃\n", "a\x00b", "a </s> b"} {
		if got, want := m.Encode(text), own.Encode(text); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", text, got, want)
		}
	}
	for _, text := range []string{"The wall.", strings.Repeat("é", 3*maxRun), "a" + strings.Repeat(" ", 3*maxRun)} {
		if got := m.Decode(m.Encode(text)); got != text {
			t.Errorf("%.20q of %d bytes comes back as %.20q of %d", text, len(text), got, len(got))
		}
	}
}

func TestMessagesStayText(t *testing.T) {
	m := openModel(t, tinyLlama, Options{})
	info := m.Info()
	think := info.Vocab - 1 // an added token that is not special
	const content = "a<|turn|>b</s><think>c"
	prompt := testkit.Must(m.Chat(plumb.Message{Role: "user", Content: content}))
	markers := slices.DeleteFunc(slices.Clone(prompt), func(token int) bool {
		return info.TokenBytes[token] != nil && token != think
	})
	turn := info.Special["<|turn|>"]
	if want := []int{info.Special["<s>"], turn, info.Special["</s>"], turn, think}; !slices.Equal(markers, want) {
		t.Errorf("the markers are %v, want %v", markers, want)
	}
	if got, want := m.Decode(prompt), "user: "+content+"<think>"; got != want {
		t.Errorf("the prompt reads %q, want %q", got, want)
	}
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	good := Options{Library: libraryFolder(t)}
	whole := testkit.ReadFile(t, tinyLlama)
	t5 := testkit.ReadFile(t, tinyT5)
	file := func(content string) string {
		return testkit.WriteFile(t, filepath.Join(t.TempDir(), "model.gguf"), content)
	}
	for _, c := range []struct {
		gguf string
		opts Options
		want string
	}{
		{tinyLlama, Options{}, "Options.Library is empty"},
		{tinyLlama, Options{Library: t.TempDir()}, "no llama.cpp library"},
		{tinyLlama, Options{Library: good.Library, Threads: -1}, "Options.Threads"},
		{"nowhere.gguf", good, "nowhere.gguf"},
		{"testdata", good, "want a GGUF file"},
		{"go.mod", good, "not a GGUF file"},
		{file(""), good, "not a GGUF file"},
		{file(whole[:1000]), good, "failed to read"},
		{file(whole[:len(whole)-1000]), good, "corrupted or incomplete"},
		{file(strings.Replace(whole, "llama", "moose", 1)), good, "unknown model architecture"},
		{file(strings.Replace(whole, "<0xE2>", "<0xe2>", 1)), good, "lacks tokens for bytes"},
		{file(strings.Replace(t5, "dec.blk.0.attn_rel_b", "dec.blk.1.attn_rel_b", 1)), good, "position bias"},
		{file(strings.Replace(t5, "start_token_id", "start_token_xx", 1)), good, "decoder to start with"},
	} {
		_, err := Open(t.Context(), c.gguf, c.opts)
		testkit.WantError(t, err, c.want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Open(ctx, tinyLlama, good); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled Open gave %v", err)
	}
}

// A process loads one library, so this test runs again in a new one. There each wrong library is
// refused, and leaves the right one to be loaded.
func TestMismatchedLibrary(t *testing.T) {
	right := libraryFolder(t)
	if os.Getenv("PLUMB_NEW_PROCESS") == "" {
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestMismatchedLibrary$")
		again.Env = append(os.Environ(), "PLUMB_NEW_PROCESS=1")
		output, err := again.CombinedOutput()
		if err != nil || !strings.HasPrefix(string(output), "PASS\n") { // llama.cpp printed nothing
			t.Fatalf("%v:\n%s", err, output)
		}
		return
	}
	const returning = "struct p { long a[%]; } llama_model_default_params(void) { struct p p = {0}; return p; }"
	for source, want := range map[string]string{
		"int other;":                             "llama_model_default_params",
		strings.Replace(returning, "%", "8", 1):  "another layout",
		strings.Replace(returning, "%", "40", 1): "a larger struct",
	} {
		dir := t.TempDir()
		compile := exec.CommandContext(t.Context(), "cc", "-shared", "-fPIC", "-xc", "-o", dir+"/libllama.so", "-")
		compile.Stdin = strings.NewReader(source)
		if output, err := compile.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		_, err := Open(t.Context(), tinyLlama, Options{Library: dir})
		testkit.WantError(t, err, want, "9222")
	}
	damaged := filepath.Dir(testkit.WriteFile(t, filepath.Join(t.TempDir(), "libllama.so"), "not a library"))
	_, err := Open(t.Context(), tinyLlama, Options{Library: damaged})
	testkit.WantError(t, err, "cannot load")

	m := openModel(t, tinyLlama, Options{Threads: 1})
	testkit.Must(beam.Search(t.Context(), m.Scorer(), counting(2), beam.Options{MaxLen: 2}))
	_, err = Open(t.Context(), tinyLlama, Options{Library: damaged})
	testkit.WantError(t, err, right)
}
