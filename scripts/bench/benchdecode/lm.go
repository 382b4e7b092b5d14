package main

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/lm"
)

// continueAll runs a decoder-only model on the first PromptLen tokens of each text.
// With a MaxLen of 0 it gives the perplexity of those tokens instead.
func (j job) continueAll() (r reply) {
	var opts lm.Options
	if j.Int8 {
		opts.Precision = lm.Int8
	}
	start := time.Now()
	model, err := lm.Load(j.Model, opts)
	check(err)
	r.LoadSeconds = time.Since(start).Seconds()
	for _, text := range j.Texts {
		r.Sources = append(r.Sources, model.Encode(text)[:j.PromptLen])
	}
	if j.MaxLen == 0 {
		r.Perplexity = perplexity(model, r.Sources)
		return r
	}

	_, err = beam.Search(context.Background(), model.Scorer(), model.Encode("Warm up."), beam.Options{Width: j.Width, MaxLen: 3})
	check(err)
	for _, prompt := range r.Sources {
		var read time.Duration
		inner, start := model.Scorer(), time.Now()
		result, err := beam.Search(context.Background(), beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
			logits, err := inner.Score(ctx, rows)
			if read == 0 {
				read = time.Since(start)
			}
			return logits, err
		}), prompt, beam.Options{Width: j.Width, MaxLen: j.MaxLen})
		check(err)
		r.Seconds, r.PromptSeconds = append(r.Seconds, time.Since(start).Seconds()), append(r.PromptSeconds, read.Seconds())
		r.Outputs = append(r.Outputs, result.Hypotheses[0].Tokens)
	}
	return r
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
