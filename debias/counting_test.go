package debias_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
)

// This model counts from 1 to 99 and ends with 0. Smoothing makes the empty output likelier than that.
func ExampleNew_counting() {
	const vocab, alpha = 100, 0.1
	model := beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
		logProbs := slices.Repeat([]float32{float32(math.Log(alpha / vocab))}, len(rows)*vocab)
		for i, row := range rows {
			next := (len(row.Tokens) + 1) % vocab
			logProbs[i*vocab+next] = float32(math.Log(1 - alpha + alpha/vocab))
		}
		return logProbs, nil
	})
	for _, delta := range []float64{0, 10.0 / vocab} {
		result, err := beam.Search(context.Background(), debias.New(delta).Wrap(model), nil, beam.Options{EOS: []int{0}})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(len(result.Hypotheses[0].Tokens))
	}
	// Output:
	// 1
	// 100
}
