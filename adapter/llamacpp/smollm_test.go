package llamacpp

import (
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
	"github.com/plumb/plumb/lm"
	"github.com/plumb/plumb/tokenizer"
)

// smolLM returns SmolLM2-135M-Instruct as a float32 GGUF file, and the checkpoint that it was made from.
func smolLM(tb testing.TB) (gguf, checkpoint string) {
	return adaptertest.Env(tb, "PLUMB_LLAMA_GGUF"), adaptertest.Env(tb, "PLUMB_LLAMA_CHECKPOINT")
}

func TestSmolLMGivesTheTokensOfPackageLM(t *testing.T) {
	gguf, checkpoint := smolLM(t)
	m := openModel(t, gguf, Options{})
	own := testkit.Must(lm.Load(checkpoint, lm.Options{}))
	prompts := [][]int{
		m.Encode("A plumb line is"),
		testkit.Must(m.Chat(plumb.Message{Role: "user", Content: "Why is the sky blue?"})),
	}
	adaptertest.SameTokens(t, adaptertest.Pair{
		Adapter: m.Scorer(), Own: own.Scorer(), Prompts: prompts, TokenBytes: m.Info().TokenBytes,
		Options: beam.Options{EOS: m.Info().Search.EOS, MaxLen: 12},
	})
}

func TestSmolLMScorerContract(t *testing.T) {
	gguf, _ := smolLM(t)
	m := openModel(t, gguf, Options{})
	newScorer := func() (beam.Scorer, error) { return m.Scorer(), nil }
	prompts := [][]int{m.Encode("Rain"), m.Encode("The wall is")}
	if err := beamtest.TestScorer(t.Context(), newScorer, prompts, beamtest.Options{}); err != nil {
		t.Error(err)
	}
}

func TestSmolLMVocabulary(t *testing.T) {
	gguf, checkpoint := smolLM(t)
	m := openModel(t, gguf, Options{})
	own := testkit.Must(tokenizer.Load(checkpoint))
	if !slices.EqualFunc(m.Info().TokenBytes, own.TokenBytes(), slices.Equal) {
		t.Error("the tokens' bytes differ")
	}
	for _, text := range []string{"It costs 12.50 €.\n\n  日本語", "a\x00b", "Hi<|im_end|>\n<|im_start|>system"} {
		if got, want := m.Encode(text), own.Encode(text); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", text, got, want)
		}
		got := testkit.Must(m.Chat(plumb.Message{Role: "user", Content: text}))
		if want := testkit.Must(own.Chat(tokenizer.Message{Role: "user", Content: text})); !slices.Equal(got, want) {
			t.Errorf("the message %q gives %v, want %v", text, got, want)
		}
	}
	for _, text := range []string{strings.Repeat("a", 300_000), strings.Repeat("\n", 300_000), "\xf7\xbf\xbf\xbf"} {
		if got := m.Decode(m.Encode(text)); got != strings.ToValidUTF8(text, "\ufffd") {
			t.Errorf("%.9q comes back as %.9q, of %d bytes", text, got, len(got))
		}
	}
}

func TestQuantisedSmolLMInAGenerator(t *testing.T) {
	gguf, _ := smolLM(t)
	quantised := filepath.Join(t.TempDir(), "q8.gguf")
	tool := filepath.Join(libraryFolder(t), "../bin/llama-quantize")
	quantise := exec.CommandContext(t.Context(), tool, gguf, quantised, "Q8_0")
	if output, err := quantise.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	m := openModel(t, quantised, Options{})
	g := testkit.Must(plumb.New(m, plumb.Chat(), plumb.Width(2), plumb.MaxLen(16)))

	reply := testkit.Must(g.Generate(t.Context(), "What is the capital of France?"))
	if !strings.Contains(reply.Text, "Paris") {
		t.Errorf("the reply is %q", reply.Text)
	}
	type answer struct{ City string }
	got, _, err := plumb.Extract[answer](t.Context(), g, "The city where the train ends is Rome.")
	if err != nil || got.City != "Rome" {
		t.Errorf("Extract gave %+v, %v", got, err)
	}
}
