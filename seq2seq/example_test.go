package seq2seq_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/seq2seq"
)

// captions is a small Marian checkpoint that translates English photo captions to German.
const captions = "../examples/debias/model"

func Example() {
	model, err := seq2seq.Load(captions, seq2seq.Options{})
	if err != nil {
		log.Fatal(err)
	}
	scorer, err := model.Scorer(model.Encode("A dog runs on the beach."))
	if err != nil {
		log.Fatal(err)
	}
	result, err := beam.Search(context.Background(), scorer, model.Prompt(), model.SearchOptions())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Decode(result.Hypotheses[0].Tokens))
	// Output: Ein Hund rennt am Strand.
}

// A batch reads the weights once for all its sources, and gives each the output that it would get alone.
func ExampleModel_Scorer_batch() {
	model, err := seq2seq.Load(captions, seq2seq.Options{Precision: seq2seq.Int8})
	if err != nil {
		log.Fatal(err)
	}
	sources := [][]int{model.Encode("A man plays the guitar."), model.Encode("Two children play in the snow.")}
	scorer, err := model.Scorer(sources...)
	if err != nil {
		log.Fatal(err)
	}
	prompts := slices.Repeat([][]int{model.Prompt()}, len(sources))
	results, err := beam.SearchBatch(context.Background(), scorer, prompts, model.SearchOptions())
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results {
		fmt.Println(model.Decode(result.Hypotheses[0].Tokens))
	}
	// Output:
	// Ein Mann spielt Gitarre.
	// Zwei Kinder spielen im Schnee.
}

// One Scorer weighs several translations of its source, which it encodes only once.
func ExampleModel_EncodeTarget() {
	model, err := seq2seq.Load(captions, seq2seq.Options{})
	if err != nil {
		log.Fatal(err)
	}
	scorer, err := model.Scorer(model.Encode("Two children play in the snow."))
	if err != nil {
		log.Fatal(err)
	}
	for _, target := range []string{"Zwei Kinder spielen im Schnee.", "Zwei Hunde spielen im Wasser."} {
		h, err := beam.Score(context.Background(), scorer, model.Prompt(), model.EncodeTarget(target), beam.Options{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.1f %s\n", math.Exp(h.LogProb), target)
	}
	// Output:
	// 0.6 Zwei Kinder spielen im Schnee.
	// 0.0 Zwei Hunde spielen im Wasser.
}
