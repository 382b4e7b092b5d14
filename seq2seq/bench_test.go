package seq2seq_test

import (
	"reflect"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/seq2seq"
	"github.com/plumb/plumb/seq2seq/hub"
)

// BenchmarkWideBeam translates the first Multi30k test captions at width 200, rectified and
// with no length penalty. Plain turns the probe off, by a MaxCalls that is never reached.
// It needs PLUMB_DATA, and for t5-small -published.
func BenchmarkWideBeam(b *testing.B) {
	captions := testkit.ReadLines(b, testkit.Data(b, "multi30k", "test_2016_flickr.en"))
	b.Run("small", func(b *testing.B) {
		benchmarkWideBeam(b, "../examples/debias/model", "", captions[:100], 10)
	})
	b.Run("t5-small", func(b *testing.B) {
		testkit.Published(b)
		dir := testkit.Must(hub.Download(b.Context(), "google-t5/t5-small", hub.Options{}))
		benchmarkWideBeam(b, dir, "translate English to German: ", captions[:15], 1)
	})
}

func benchmarkWideBeam(b *testing.B, dir, prefix string, texts []string, deltaPerVocab float64) {
	m := testkit.Must(seq2seq.Load(dir, seq2seq.Options{}))
	rectifier := debias.New(deltaPerVocab / float64(m.VocabSize()))
	outputs := map[string][]beam.Hypothesis{}
	for _, c := range []struct {
		name     string
		maxCalls int
	}{{"plain", 1 << 20}, {"probed", 0}} {
		b.Run(c.name, func(b *testing.B) {
			opts := beam.Options{Width: 200, EOS: m.SearchOptions().EOS, MaxCalls: c.maxCalls}
			for b.Loop() {
				rows, calls := 0, 0
				for _, text := range texts {
					scorer := rectifier.Wrap(testkit.Must(m.Scorer(m.Encode(prefix + text))))
					result := testkit.Must(beam.Search(b.Context(), scorer, m.Prompt(), opts))
					rows += result.Rows
					calls += result.Steps
					if earlier, ok := outputs[text]; ok && !reflect.DeepEqual(earlier, result.Hypotheses) {
						b.Fatalf("%s gave %v, and then %v", text, earlier, result.Hypotheses)
					}
					outputs[text] = result.Hypotheses
				}
				b.ReportMetric(float64(rows), "rows")
				b.ReportMetric(float64(calls), "calls")
			}
		})
	}
}
