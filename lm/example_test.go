package lm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/lm"
	"github.com/plumb/plumb/seq2seq/hub"
)

func Example() {
	ctx := context.Background()
	dir, err := hub.Download(ctx, "HuggingFaceTB/SmolLM2-135M-Instruct", hub.Options{})
	if err != nil {
		log.Fatal(err)
	}
	model, err := lm.Load(dir, lm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	prompt, err := model.Chat(lm.Message{Role: "user", Content: "Name three rivers in Europe."})
	if err != nil {
		log.Fatal(err)
	}
	opts, err := model.SearchOptions(prompt)
	if err != nil {
		log.Fatal(err)
	}
	opts.Width, opts.Sampling = 4, nil
	result, err := beam.Search(ctx, model.Scorer(), prompt, opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Decode(result.Hypotheses[0].Tokens))
}

// The limit on the output is what the prompt leaves of the context.
func ExampleModel_SearchOptions() {
	model, err := lm.Load("testdata/gpt2", lm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = model.SearchOptions(make([]int, model.ContextLen()+3))
	fmt.Println(err)
	opts, _ := model.SearchOptions(make([]int, model.ContextLen()-3))
	fmt.Println(opts.MaxLen)
	// Output:
	// lm: the prompt has 99 tokens, and the model's context holds 96: shorten it by at least 3
	// 4
}
