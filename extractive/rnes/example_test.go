package rnes_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/rnes"
	"github.com/plumb/plumb/shuffle"
)

func Example() {
	ctx := context.Background()
	samples := []extractive.Sample{
		{Document: extractive.Split("We met at noon. Lunch was late. Overall, sales rose."), Reference: "Sales rose."},
		{Document: extractive.Split("We ran tests. Overall, the fix holds. Logs are kept."), Reference: "The fix holds."},
	}
	model, err := rnes.New(samples, rnes.Config{Hidden: 8, EmbeddingSize: 8, MaxWords: 8})
	if err != nil {
		log.Fatal(err)
	}
	_, err = extractive.Train(ctx, model, samples, extractive.TrainOptions{
		Schedule:         shuffle.Schedule{{Perturbation: shuffle.Random, Epochs: 60}},
		SupervisedEpochs: 40,
		Sentences:        1,
		Rate:             0.01,
	})
	if err != nil {
		log.Fatal(err)
	}

	doc := extractive.Split("Logs are late. We met. Overall, the sales rose.")
	summary, err := extractive.Summarize(ctx, model, doc, extractive.Options{Sentences: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Text)
	// Output: Overall, the sales rose.
}
