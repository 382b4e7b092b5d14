// Translate runs a checkpoint on its arguments with debiased beam search.
//
//	go run ./examples/translate "The house is small."
//
// The first run downloads t5-small, which takes 242 MB.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/seq2seq"
	"github.com/plumb/plumb/seq2seq/hub"
)

func main() {
	name := flag.String("model", "google-t5/t5-small", "a checkpoint's name on the hub, or its folder")
	prefix := flag.String("prefix", "translate English to German: ", "the task, for a model that needs one")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("give the sentences to translate as arguments")
	}
	if err := run(context.Background(), os.Stdout, *name, *prefix, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, name, prefix string, sentences []string) error {
	dir := name
	if _, err := os.Stat(dir); err != nil {
		if dir, err = hub.Download(ctx, name, hub.Options{}); err != nil {
			return err
		}
	}
	model, err := seq2seq.Load(dir, seq2seq.Options{})
	if err != nil {
		return err
	}
	for _, sentence := range sentences {
		translation, err := translate(ctx, model, prefix+sentence)
		if err != nil {
			return err
		}
		fmt.Fprintln(w, translation)
	}
	return nil
}

// translate may be called from many goroutines with the same model.
func translate(ctx context.Context, model *seq2seq.Model, text string) (string, error) {
	scorer, err := model.Scorer(model.Encode(text))
	if err != nil {
		return "", err
	}
	rectifier := debias.New(1 / float64(model.VocabSize()))
	opts := model.SearchOptions() // the checkpoint's own
	opts.Width = 4

	result, err := beam.Search(ctx, rectifier.Wrap(scorer), model.Prompt(), opts)
	if err != nil {
		return "", err
	}
	return model.Decode(result.Hypotheses[0].Tokens), nil
}
