package onnx

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/adapter/internal/adaptertest"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/seq2seq/hub"
)

// published opens Optimum's export of a model, which adapter/test.sh -published makes.
func published(tb testing.TB, name string) *Model {
	return openModel(tb, filepath.Join(adaptertest.Env(tb, "PLUMB_ONNX_EXPORTS"), name), Options{})
}

func TestT5Small(t *testing.T) {
	m := published(t, "t5-small")
	checkpoint := testkit.Must(hub.Find(t.Context(), "google-t5/t5-small", hub.Options{}))
	checkAgainstOwnEngine(t, m, checkpoint,
		"translate English to German: The harbour reopened on Monday after a week of storms.",
		"translate English to French: It rains.")

	g := testkit.Must(plumb.New(m, plumb.To("de")))
	if got := testkit.Must(g.Generate(t.Context(), "The house is small.")).Text; got != "Das Haus ist klein." {
		t.Errorf("got %q", got)
	}
}

func TestDistilGPT2(t *testing.T) {
	m := published(t, "distilgpt2")
	checkpoint := testkit.Must(hub.Find(t.Context(), "distilbert/distilgpt2", hub.Options{}))
	checkAgainstOwnEngine(t, m, checkpoint, "A plumb line is", "The harbour reopened on Monday after")

	// This prompt is read in several runs.
	long := strings.Repeat("The boats left, and came back. ", promptTokens/6) + "The"
	opts := []plumb.Option{plumb.Width(2), plumb.MaxLen(6)}
	got := testkit.Must(testkit.Must(plumb.New(m, opts...)).Generate(t.Context(), long))
	want := testkit.Must(testkit.Must(plumb.Open(t.Context(), checkpoint, opts...)).Generate(t.Context(), long))
	if got.Text != want.Text {
		t.Errorf("got %q, want %q", got.Text, want.Text)
	}
}

// BenchmarkBeam writes 32 tokens at width 4, as testdata/bench_optimum.py does with Optimum's generate.
func BenchmarkBeam(b *testing.B) {
	const text = "The harbour reopened on Monday after a week of storms, and the first boats to leave were"
	var inRuntime time.Duration
	runSession = func(s *ort.DynamicAdvancedSession, in, out []ort.Value, opts *ort.RunOptions) error {
		defer func(start time.Time) { inRuntime += time.Since(start) }(time.Now())
		return s.RunWithOptions(in, out, opts)
	}
	defer func() { runSession = (*ort.DynamicAdvancedSession).RunWithOptions }()

	for _, c := range []struct{ name, prefix string }{
		{"t5-small", "translate English to German: "},
		{"distilgpt2", ""},
	} {
		b.Run(c.name, func(b *testing.B) {
			m := published(b, c.name)
			search := func() {
				s, prompts, err := m.Begin(framed(m, c.prefix+text))
				if err != nil {
					b.Fatal(err)
				}
				opts := beam.Options{Width: 4, MinLen: 32, MaxLen: 32, EOS: m.Info().Search.EOS}
				testkit.Must(beam.Search(b.Context(), s, prompts[0], opts))
			}
			search()
			inRuntime = 0
			for b.Loop() {
				search()
			}
			adaptertest.ReportShare(b, inRuntime, b.Elapsed())
		})
	}
}
