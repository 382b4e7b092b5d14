package news

import (
	"context"
	"fmt"
	"runtime"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/rankertest"
	"github.com/plumb/plumb/internal/testkit"
)

// BenchmarkArticles goes from raw text to three sentences.
// scripts/bench/bench_summarize.py times sumy on the same articles.
func BenchmarkArticles(b *testing.B) {
	records := rankertest.Records(b, "cnndm/raw-train")[:300]
	for name, p := range map[string]extractive.Policy{"news": Default(), "textrank": extractive.TextRank{}, "lexrank": extractive.LexRank{}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, r := range records {
					summarizeText(b.Context(), p, r.Article)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(records)), "ns/article")
		})
	}
}

func summarizeText(ctx context.Context, p extractive.Policy, text string) {
	if m, ok := p.(*Model); ok {
		testkit.Must(m.Summarize(ctx, extractive.Split(text), extractive.Options{}))
	} else {
		testkit.Must(extractive.Summarize(ctx, p, extractive.Split(text), extractive.Options{}))
	}
}

// BenchmarkGrowth summarizes articles joined into one, with no buffers to reuse.
func BenchmarkGrowth(b *testing.B) {
	records := rankertest.Records(b, "cnndm/raw-train")
	for _, p := range []extractive.Policy{Default(), extractive.TextRank{}} {
		for _, words := range []int{700, 7000, 70_000} {
			var text []byte
			for i := 0; len(text) < 6*words; i++ {
				text = fmt.Appendln(text, records[i].Article)
			}
			b.Run(fmt.Sprintf("%T/%d", p, words), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					b.StopTimer()
					runtime.GC() // twice empties a sync.Pool
					runtime.GC()
					b.StartTimer()
					summarizeText(b.Context(), p, string(text[:6*words]))
				}
			})
		}
	}
}
