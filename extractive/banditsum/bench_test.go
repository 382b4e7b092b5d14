package banditsum

import (
	"context"
	"fmt"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/toy"
	"github.com/plumb/plumb/shuffle"
)

// BenchmarkStep measures Train, with the KL loss, for each document of news size.
func BenchmarkStep(b *testing.B) {
	samples := toy.News(100)
	for _, size := range []struct{ hidden, embedding int }{{48, 48}, {64, 64}, {200, 100}} {
		b.Run(fmt.Sprint(size.hidden), func(b *testing.B) {
			m, err := New(samples, Config{Hidden: size.hidden, EmbeddingSize: size.embedding})
			if err != nil {
				b.Fatal(err)
			}
			opts := extractive.TrainOptions{Schedule: shuffle.Schedule{{Epochs: 1}}, Auxiliary: extractive.KL}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := extractive.Train(context.Background(), m, samples, opts); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e3/float64(b.N*len(samples)), "ms/step")
		})
	}
}
