package banditsum

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/toy"
	"github.com/plumb/plumb/shuffle"
)

var corpusPath = flag.String("corpus", "", "write BenchmarkStep's articles to this `file`, for scripts/bench/bench_train.py")

// BenchmarkStep measures Train, with the KL loss, for each document of news size.
func BenchmarkStep(b *testing.B) {
	samples := toy.News(40)
	if *corpusPath != "" {
		writeCorpus(b, samples)
	}
	for _, size := range []struct{ hidden, embedding int }{{48, 48}, {64, 64}, {200, 100}} {
		b.Run(fmt.Sprint(size.hidden), func(b *testing.B) {
			m, err := New(samples, Config{Hidden: size.hidden, EmbeddingSize: size.embedding})
			if err != nil {
				b.Fatal(err)
			}
			const epochs = 2
			opts := extractive.TrainOptions{Schedule: shuffle.Schedule{{Epochs: epochs}}, Auxiliary: extractive.KL}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := extractive.Train(b.Context(), m, samples, opts); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e3/float64(b.N*epochs*len(samples)), "ms/step")
		})
	}
}

func writeCorpus(b *testing.B, samples []extractive.Sample) {
	b.Helper()
	documents := make([][]string, len(samples))
	for i, sample := range samples {
		for _, sentence := range sample.Document.Sentences {
			documents[i] = append(documents[i], sentence.Text)
		}
	}
	data, err := json.Marshal(documents)
	if err == nil {
		err = os.WriteFile(*corpusPath, data, 0o600)
	}
	if err != nil {
		b.Fatal(err)
	}
}
