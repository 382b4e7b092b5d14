// Translate turns its arguments into German.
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

	"github.com/plumb/plumb"
)

func main() {
	name := flag.String("model", "google-t5/t5-small", "a checkpoint's name on the hub, or its folder")
	prefix := flag.String("prefix", "translate English to German: ", "the task, for a model that needs one")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("give the texts to translate as arguments")
	}
	if err := run(context.Background(), os.Stdout, *name, *prefix, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, name, prefix string, texts []string) error {
	model, err := plumb.Open(ctx, name, plumb.Prefix(prefix), plumb.Width(4))
	if err != nil {
		return err
	}
	for _, text := range texts {
		translation, err := model.Translate(ctx, text)
		if err != nil {
			return err
		}
		fmt.Fprintln(w, translation.Text)
		for _, warning := range translation.Warnings {
			log.Print(warning)
		}
	}
	return nil
}
