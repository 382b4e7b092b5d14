package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/grammar"
	"github.com/plumb/plumb/lm"
)

// timeDecoding sets all that a constrained search does outside the model, the
// compilation included, against the model's steps. Reading the prompt is left out.
func timeDecoding(ctx context.Context, dir string, v *grammar.Vocabulary, cases []schemaCase) error {
	model, err := lm.Load(dir, lm.Options{})
	if err != nil {
		return err
	}
	var inModel, outside time.Duration
	steps := 0
	for _, c := range cases {
		request := "Write an example of JSON for this schema: " + c.Schema
		prompt, err := model.Chat(lm.Message{Role: "user", Content: request})
		if err != nil {
			return err
		}
		scorer := model.Scorer()
		var calls []time.Duration
		timed := beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
			defer func(began time.Time) { calls = append(calls, time.Since(began)) }(time.Now())
			return scorer.Score(ctx, rows)
		})
		began := time.Now()
		g, err := grammar.Schema(v, []byte(c.Schema))
		if err != nil {
			fmt.Println("left out:", err)
			continue
		}
		opts := beam.Options{Width: 4, EOS: []int{eos}, Constraint: g.Constraint()}
		result, err := beam.Search(ctx, timed, prompt, opts)
		if err != nil {
			return err
		}
		rest := time.Since(began) - calls[0]
		var own time.Duration
		for _, call := range calls[1:] {
			own += call
		}
		inModel += own
		outside += rest - own
		steps += len(calls) - 1
		fmt.Printf("%3d steps, %.2f%% added, JSON %v\n", len(calls), 100*(rest-own).Seconds()/own.Seconds(),
			json.Valid([]byte(model.Decode(result.Hypotheses[0].Tokens))))
	}
	fmt.Printf("%d steps: %v each in the model, and %.2f%% added outside it\n",
		steps, inModel/time.Duration(max(1, steps)), 100*outside.Seconds()/inModel.Seconds())
	return nil
}
