// Paritysearch is plumb's side of parity.py, parity_lm.py and differential.py. It
// answers each job on standard input with a line of JSON.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/lm"
	"github.com/plumb/plumb/seq2seq"
)

type job struct {
	Model       string `json:"model"`
	DecoderOnly bool   `json:"decoder_only"`
	From        string `json:"from"`
	To          string `json:"to"`
	Width       int    `json:"width"`   // 0 is the checkpoint's
	MaxLen      int    `json:"max_len"` // likewise
	NoCopy      int    `json:"no_copy"` // which seq2seq leaves to its caller
	// Bare leaves out the checkpoint's settings, and sets only EOS and a LengthPenalty of 1.
	Bare   bool    `json:"bare"`
	Inputs []input `json:"inputs"`
}

type input struct {
	Text string       `json:"text"`
	Chat []lm.Message `json:"chat"` // in place of Text
}

type reply struct {
	Error    string   `json:"error"`
	Warnings []string `json:"warnings"`
	Outputs  []output `json:"outputs"`
}

type output struct {
	Input  []int   `json:"input"`
	Tokens []int   `json:"tokens"`
	Text   string  `json:"text"`
	Score  float64 `json:"score"`
}

func main() {
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); in.More(); {
		var j job
		if err := in.Decode(&j); err != nil {
			log.Fatal(err)
		}
		run := j.translate
		if j.DecoderOnly {
			run = j.complete
		}
		var r reply
		if err := run(&r); err != nil {
			r.Error = err.Error()
		}
		if err := out.Encode(r); err != nil {
			log.Fatal(err)
		}
	}
}

func (j job) translate(r *reply) error {
	model, err := seq2seq.Load(j.Model, seq2seq.Options{})
	if err == nil && j.To != "" {
		model, err = model.Languages(j.From, j.To)
	}
	if err != nil {
		return err
	}
	r.Warnings = model.Warnings()
	for _, in := range j.Inputs {
		source, opts := model.Encode(in.Text), model.SearchOptions()
		opts.NoCopy, opts.Source = j.NoCopy, source
		if j.Bare {
			opts = beam.Options{EOS: opts.EOS, LengthPenalty: 1}
		}
		scorer, err := model.Scorer(source)
		if err != nil {
			return err
		}
		best, err := j.search(scorer, model.Prompt(), opts)
		if err != nil {
			return err
		}
		r.Outputs = append(r.Outputs, output{source, best.Tokens, model.Decode(best.Tokens), best.Score})
	}
	return nil
}

func (j job) complete(r *reply) error {
	model, err := lm.Load(j.Model, lm.Options{})
	if err != nil {
		return err
	}
	r.Warnings = model.Warnings()
	for _, in := range j.Inputs {
		prompt := model.Encode(in.Text)
		if in.Chat != nil {
			if prompt, err = model.Chat(in.Chat...); err != nil {
				return err
			}
		}
		opts, err := model.SearchOptions(prompt)
		if err != nil {
			return err
		}
		best, err := j.search(model.Scorer(), prompt, opts)
		if err != nil {
			return err
		}
		r.Outputs = append(r.Outputs, output{prompt, best.Tokens, model.Decode(best.Tokens), best.Score})
	}
	return nil
}

func (j job) search(scorer beam.Scorer, prompt []int, opts beam.Options) (beam.Hypothesis, error) {
	opts.Width, opts.MaxLen = cmp.Or(j.Width, opts.Width), cmp.Or(j.MaxLen, opts.MaxLen)
	result, err := beam.Search(context.Background(), scorer, prompt, opts)
	if err != nil || len(result.Hypotheses) == 0 {
		return beam.Hypothesis{}, cmp.Or(err, errors.New("no output"))
	}
	return result.Hypotheses[0], nil
}
