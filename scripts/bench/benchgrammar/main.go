// Benchgrammar measures package grammar with SmolLM2, for docs/results.md.
//
//	benchgrammar masks     times masks on the schemas of standard input; bench_grammar.py runs it
//	benchgrammar tight     the same, with MaxLen at the length of each instance
//	benchgrammar decode    times searches at width 4 under those schemas
//	benchgrammar extract   scores greedy and beam search on orders.jsonl
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"

	"github.com/plumb/plumb/beam/grammar"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/seq2seq/hub"
)

const (
	modelName = "HuggingFaceTB/SmolLM2-135M-Instruct"
	eos       = 2
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: benchgrammar masks|tight|decode|extract")
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, job string) error {
	dir, err := hub.Find(ctx, modelName, hub.Options{})
	if err != nil {
		return err
	}
	if job == "extract" {
		return scoreExtraction(ctx, dir)
	}
	var cases []schemaCase
	if err := json.NewDecoder(os.Stdin).Decode(&cases); err != nil {
		return err
	}
	t, err := tokenizer.Load(os.DirFS(dir), "llama")
	if err != nil {
		return err
	}
	v, err := grammar.NewVocabulary(t.Bytes(), grammar.VocabularyOptions{EOS: []int{eos}})
	if err != nil {
		return err
	}
	switch job {
	case "masks":
		return json.NewEncoder(os.Stdout).Encode(timeMasks(v, cases, 256))
	case "tight":
		return json.NewEncoder(os.Stdout).Encode(timeMasks(v, cases, 0))
	case "decode":
		return timeDecoding(ctx, dir, v, cases)
	}
	return errors.New("unknown job " + job)
}
