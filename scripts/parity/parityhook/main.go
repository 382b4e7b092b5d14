// Parityhook is plumb's side of the case in parity_features.py that has no flag:
// transformers' encoder_repetition_penalty, written as a beam.Adjust hook.
//
//	parityhook MODEL PENALTY WIDTH MAXLEN SOURCE...
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/seq2seq"
)

type output struct {
	Line   int     `json:"line"`
	Tokens []int   `json:"tokens"`
	Score  float64 `json:"score"`
}

func run(ctx context.Context, dir string, settings, sources []string) error {
	model, err := seq2seq.Load(dir, seq2seq.Options{})
	if err != nil {
		return err
	}
	var penalty float32
	opts := model.SearchOptions()
	if _, err := fmt.Sscan(strings.Join(settings, " "), &penalty, &opts.Width, &opts.MaxLen); err != nil {
		return err
	}
	opts.NBest, opts.Raw = opts.Width, true

	for i, text := range sources {
		source := model.Encode(text)
		scorer, err := model.Scorer(source)
		if err != nil {
			return err
		}
		favoured := slices.Compact(slices.Sorted(slices.Values(source)))
		scorer = beam.Adjust(scorer, func(_ beam.Row, logProbs []float32) error {
			for _, token := range favoured {
				logProbs[token] /= penalty
			}
			return nil
		})
		result, err := beam.Search(ctx, scorer, model.Prompt(), opts)
		if err != nil {
			return err
		}
		for _, h := range result.Hypotheses {
			if err := json.NewEncoder(os.Stdout).Encode(output{i + 1, h.Tokens, h.Score}); err != nil {
				return err
			}
		}
	}
	return nil
}

func main() {
	if len(os.Args) < 6 {
		log.Fatal("usage: parityhook MODEL PENALTY WIDTH MAXLEN SOURCE...")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2:5], os.Args[5:]); err != nil {
		log.Fatal(err)
	}
}
