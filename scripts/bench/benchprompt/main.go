// Benchprompt measures how soon a decoder-only model reaches its first token
// after a long system prompt: the first time, and when only the question is new.
//
//	go run ./scripts/bench/benchprompt
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/lm"
	"github.com/plumb/plumb/seq2seq/hub"
)

func main() {
	name := flag.String("model", "HuggingFaceTB/SmolLM2-135M-Instruct", "a model on the hub")
	length := flag.Int("tokens", 500, "the system prompt's length")
	rounded := flag.Bool("int8", false, "round the weights")
	flag.Parse()
	var opts lm.Options
	if *rounded {
		opts.Precision = lm.Int8
	}
	ctx := context.Background()
	model := must(lm.Load(must(hub.Download(ctx, *name, hub.Options{})), opts))
	system := "You answer questions about a library."
	for shelf := 1; len(model.Encode(system)) < *length; shelf++ {
		system += fmt.Sprintf(" Shelf %d holds %d books.", shelf, 20+shelf*7%31)
	}

	var first time.Duration
	for _, question := range []string{
		"How many books are on shelf 3?",
		"Which shelf should a visitor look at first, and why?",
		"Describe the library.",
	} {
		prompt := must(model.Chat(lm.Message{Role: "system", Content: system},
			lm.Message{Role: "user", Content: question}))
		search := must(model.SearchOptions(prompt))
		search.MinLen, search.MaxLen = 32, 32
		var reached time.Duration
		scorer, start := model.SharingScorer(lm.Sharing{Key: "one caller"}), time.Now()
		must(beam.Search(ctx, beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
			logits, err := scorer.Score(ctx, rows)
			if reached == 0 {
				reached = time.Since(start)
			}
			return logits, err
		}), prompt, search))
		if first == 0 {
			first = reached
		}
		fmt.Printf("%d tokens: the first new one after %v (%.1f times sooner), then %.0f a second\n", len(prompt),
			reached.Round(time.Millisecond), first.Seconds()/reached.Seconds(),
			float64(search.MaxLen-1)/(time.Since(start)-reached).Seconds())
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
