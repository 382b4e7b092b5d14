// Parityhook is plumb's side of the cases in parity_features.py that have no flag.
// It runs the Go that docs/search.md gives for each, and prints a line of JSON for each hypothesis.
//
//	parityhook MODEL REQUEST SOURCE...
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/lm"
	"github.com/plumb/plumb/seq2seq"
)

// A request is given as JSON.
type request struct {
	Options     json.RawMessage // fields of beam.Options, over the checkpoint's
	Prompt      []int           // follows the model's own
	DecoderOnly bool

	Recipe  string // one of recipes, with what follows for its arguments
	Tokens  []int
	Numbers []float64
	Text    string
}

// A job is the search of one source, which a recipe changes.
type job struct {
	request
	source, prompt []int
	scorer         beam.Scorer
	newScorer      func() beam.Scorer // of a decoder-only model
	decode         func([]int) string
	opts           beam.Options
	search         func(context.Context, beam.Scorer, []int, beam.Options) (beam.Result, error)
}

func load(dir string, r request) (func(text string) (*job, error), error) {
	if r.DecoderOnly {
		model, err := lm.Load(dir, lm.Options{})
		return func(text string) (*job, error) {
			prompt := model.Encode(text)
			opts, err := model.SearchOptions(prompt)
			return &job{request: r, prompt: prompt, scorer: model.Scorer(), newScorer: model.Scorer, opts: opts}, err
		}, err
	}
	model, err := seq2seq.Load(dir, seq2seq.Options{})
	return func(text string) (*job, error) {
		source := model.Encode(text)
		scorer, err := model.Scorer(source)
		prompt := append(model.Prompt(), r.Prompt...)
		return &job{request: r, source: source, prompt: prompt, scorer: scorer, decode: model.Decode, opts: model.SearchOptions()}, err
	}, err
}

type output struct {
	Line   int     `json:"line"`
	Tokens []int   `json:"tokens"`
	Score  float64 `json:"score"`
}

func run(ctx context.Context, dir, asked string, sources []string) error {
	var r request
	if err := json.Unmarshal([]byte(asked), &r); err != nil {
		return err
	}
	recipe, ok := recipes[r.Recipe]
	if !ok {
		return fmt.Errorf("there is no recipe %q", r.Recipe)
	}
	newJob, err := load(dir, r)
	if err != nil {
		return err
	}
	for i, text := range sources {
		j, err := newJob(text)
		if err != nil {
			return err
		}
		if err := json.Unmarshal(r.Options, &j.opts); err != nil {
			return err
		}
		j.search = beam.Search
		recipe(j)
		result, err := j.search(ctx, j.scorer, j.prompt, j.opts)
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
	if len(os.Args) < 4 {
		log.Fatal("usage: parityhook MODEL REQUEST SOURCE...")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		log.Fatal(err)
	}
}
