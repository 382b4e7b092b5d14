package main

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/grammar"
	"github.com/plumb/plumb/lm"
)

// runDecoderOnly answers or continues each text. With a MaxLen of 0 it gives the perplexity of the prompts instead.
func (j job) runDecoderOnly() (r reply) {
	var opts lm.Options
	if j.Int8 {
		opts.Precision = lm.Int8
	}
	start := time.Now()
	model, err := lm.Load(j.Model, opts)
	check(err)
	r.LoadSeconds = time.Since(start).Seconds()
	for _, text := range j.Texts {
		r.Sources = append(r.Sources, j.prompt(model, text))
	}
	if j.MaxLen == 0 {
		r.Perplexity = perplexity(model, r.Sources)
		return r
	}

	warmUp := beam.Options{Width: j.Width, MaxLen: 3}
	_, err = beam.Search(context.Background(), model.Scorer(), model.Encode("Warm up."), warmUp)
	check(err)
	search := j.searchOptions(model, r.Sources[0])
	for _, prompt := range r.Sources {
		var read time.Duration
		scorer, start := model.Scorer(), time.Now()
		if !j.Chat {
			scorer = timeFirstCall(scorer, &read)
		}
		result, err := beam.Search(context.Background(), scorer, prompt, search)
		check(err)
		r.Seconds = append(r.Seconds, time.Since(start).Seconds())
		r.PromptSeconds = append(r.PromptSeconds, read.Seconds())
		r.Outputs = append(r.Outputs, result.Hypotheses[0].Tokens)
		r.Calls += result.Steps
		r.Rows += result.Rows
	}
	return r
}

func (j job) prompt(model *lm.Model, text string) []int {
	if !j.Chat {
		return model.Encode(text)[:j.PromptLen]
	}
	prompt, err := model.Chat(lm.Message{Role: "user", Content: text})
	check(err)
	return prompt
}

// searchOptions let an answer end, and run a continuation to MaxLen.
func (j job) searchOptions(model *lm.Model, prompt []int) beam.Options {
	opts := beam.Options{Width: j.Width, MaxLen: j.MaxLen}
	if j.Chat {
		own, err := model.SearchOptions(prompt)
		check(err)
		opts.EOS = own.EOS
	}
	if j.Schema != "" {
		vocabulary, err := grammar.NewVocabulary(model.TokenBytes(), grammar.VocabularyOptions{EOS: opts.EOS})
		check(err)
		schema, err := grammar.Schema(vocabulary, []byte(j.Schema))
		check(err)
		opts.Constraint = schema.Constraint()
	}
	return opts
}

// timeFirstCall notes how long the prompt takes to read. The Scorer that it returns is given
// no guessed rows, so what is timed after that is the model's steps, whatever the text.
func timeFirstCall(inner beam.Scorer, first *time.Duration) beam.Scorer {
	return beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
		start := time.Now()
		logits, err := inner.Score(ctx, rows)
		if *first == 0 {
			*first = time.Since(start)
		}
		return logits, err
	})
}

func perplexity(model *lm.Model, texts [][]int) float64 {
	var logProb, tokens float64
	for batch := range slices.Chunk(texts, 32) {
		var first, rest [][]int
		for _, text := range batch {
			first, rest = append(first, text[:1]), append(rest, text[1:])
		}
		scored, err := beam.ScoreBatch(context.Background(), model.Scorer(), first, rest, beam.Options{})
		check(err)
		for _, h := range scored {
			logProb, tokens = logProb+h.LogProb, tokens+float64(len(h.Tokens))
		}
	}
	return math.Exp(-logProb / tokens)
}
