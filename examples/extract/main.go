// Extract fills a Go struct from each of its arguments, with a small chat model.
//
//	go run ./examples/extract "Please ship 40 notebooks to Dublin by express courier."
//
// The first run downloads SmolLM2-135M-Instruct, which takes 270 MB.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/plumb/plumb"
)

// An Order is all that the model can write: these fields, in this order, with these types.
type Order struct {
	Item     string `json:"item"`
	Quantity uint16 `json:"quantity"`
	City     string `json:"city"`
	Express  bool   `json:"express"`
}

// The type makes an output parse. It takes a prompt to make it right, and a
// small model learns more from examples than from instructions.
var prompt = []plumb.Option{
	plumb.System("Extract the order as JSON with the keys item, quantity, city and express."),
	plumb.Chat(
		plumb.Message{Role: "user", Content: "Send 3 lamps to Leeds by express."},
		plumb.Message{Role: "assistant", Content: `{"item": "lamps", "quantity": 3, "city": "Leeds", "express": true}`},
		plumb.Message{Role: "user", Content: "Our Porto office needs twelve chairs, no hurry."},
		plumb.Message{Role: "assistant", Content: `{"item": "chairs", "quantity": 12, "city": "Porto", "express": false}`},
	),
}

func main() {
	model := flag.String("model", "HuggingFaceTB/SmolLM2-135M-Instruct", "a chat model's name, folder or URL")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("give the sentences as arguments")
	}
	if err := run(context.Background(), os.Stdout, *model, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, model string, sentences []string) error {
	g, err := plumb.Open(ctx, model, prompt...)
	if err != nil {
		return err
	}
	for _, sentence := range sentences {
		order, result, err := plumb.Extract[Order](ctx, g, sentence, plumb.Width(4))
		if err != nil {
			return err
		}
		order.Item = strings.TrimSpace(order.Item) // the model knows most words only with a space before them
		fmt.Fprintf(w, "%+v, with probability %.2f\n", order, result.Confidence)
	}
	return nil
}
