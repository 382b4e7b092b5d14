// Remote asks a question of the model in a llama.cpp server, and prints the four
// best answers of a beam search with their log-probabilities.
//
//	llama-server -m model.gguf -np 4 --slot-save-path /tmp &
//	go run ./examples/remote http://localhost:8080 "Why is the sky blue?"
//
// If the server wants a key, put it in LLAMA_API_KEY.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/lm/remote"
)

func run(ctx context.Context, out io.Writer, url, question string) error {
	model, err := remote.Connect(ctx, url, remote.Options{Key: os.Getenv("LLAMA_API_KEY")})
	if err != nil {
		return err
	}
	prompt, err := model.Chat(ctx, remote.Message{Role: "user", Content: question})
	if err != nil {
		return err
	}
	opts := beam.Options{Width: 4, NBest: 4, MaxLen: 40, LengthPenalty: 1, EOS: model.EndTokens()}
	result, err := beam.Search(ctx, model.Scorer(), prompt, opts)
	if err != nil {
		return err
	}
	for _, h := range result.Hypotheses {
		answer, err := model.Decode(ctx, h.Tokens)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%.2f %q\n", h.LogProb, answer)
	}
	return nil
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: remote URL QUESTION")
	}
	if err := run(context.Background(), os.Stdout, os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}
