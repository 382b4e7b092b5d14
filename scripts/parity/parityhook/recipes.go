package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
)

var never = float32(math.Inf(-1))

// recipes are named after the peers' settings.
var recipes = map[string]func(*job){
	"": func(*job) {},

	"encoder_repetition_penalty": func(j *job) {
		favoured := slices.Compact(slices.Sorted(slices.Values(j.source)))
		j.adjust(func(_ beam.Row, logProbs []float32) {
			for _, token := range favoured {
				logProbs[token] /= float32(j.Numbers[0])
			}
		})
	},
	"exponential_decay_length_penalty": func(j *job) {
		start, factor, end := j.Numbers[0], j.Numbers[1], j.opts.EOS[0]
		j.adjust(func(r beam.Row, logProbs []float32) {
			if past := float64(len(r.Output())) - start; past > 0 {
				logProbs[end] *= float32(max(0, 2-math.Pow(factor, past)))
			}
		})
	},
	"prefix_bias_beta": func(j *job) {
		beta := j.Numbers[0]
		j.adjust(func(r beam.Row, logProbs []float32) {
			if at := len(r.Output()); at < len(j.Tokens) && slices.Equal(r.Output(), j.Tokens[:at]) {
				for token := range logProbs {
					logProbs[token] += float32(math.Log1p(-beta))
				}
				next := &logProbs[j.Tokens[at]]
				*next = float32(min(0, math.Log(math.Exp(float64(*next))+beta)))
			}
		})
	},

	"epsilon_cutoff": func(j *job) {
		j.truncate(func(probs []float64, _ float64) func(float64) bool { return atLeast(j.Numbers[1], probs) })
	},
	"eta_cutoff": func(j *job) {
		j.truncate(func(probs []float64, entropy float64) func(float64) bool {
			return atLeast(min(j.Numbers[1], math.Sqrt(j.Numbers[1])*math.Exp(-entropy)), probs)
		})
	},
	"typical_p": func(j *job) {
		j.truncate(func(probs []float64, entropy float64) func(float64) bool {
			distance := func(p float64) float64 { return math.Abs(-math.Log(p) - entropy) }
			sorted := slices.SortedFunc(slices.Values(probs), func(p, q float64) int { return cmp.Compare(distance(p), distance(q)) })
			last := 0
			for mass := sorted[0]; mass < j.Numbers[1]; mass += sorted[last] {
				last++
			}
			return func(p float64) bool { return distance(p) <= distance(sorted[last]) }
		})
	},

	"stop_strings": func(j *job) {
		j.opts.Done = func(r beam.Row) bool { return strings.Contains(j.decode(r.Output()), j.Text) }
	},
	"use_vmap": func(j *job) {
		j.opts.Allow = func(_ beam.Row, dst []int) []int { return append(dst, j.Tokens...) }
	},
	"guidance_scale": func(j *job) {
		bare := j.newScorer()
		unconditioned := beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
			rows = slices.Clone(rows)
			for i := range rows {
				rows[i].Tokens = rows[i].Tokens[len(j.prompt)-1:]
			}
			return bare.Score(ctx, rows)
		})
		j.scorer = beam.Fusion(beam.Member{Scorer: j.scorer, Weight: j.Numbers[0]}, beam.Member{Scorer: unconditioned, Weight: 1 - j.Numbers[0]})
	},

	// The time is up once the first token is chosen.
	"max_time": func(j *job) {
		j.search = func(ctx context.Context, s beam.Scorer, prompt []int, opts beam.Options) (beam.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			opts.Stream = func(int, []int) { cancel() }
			result, err := beam.Search(ctx, s, prompt, opts)
			if errors.Is(err, context.Canceled) {
				return result, nil
			}
			return result, err
		}
	},
	// What was streamed stands in for the result's tokens.
	"streamer": func(j *job) {
		j.search = func(ctx context.Context, s beam.Scorer, prompt []int, opts beam.Options) (beam.Result, error) {
			var streamed []int
			opts.Stream = func(_ int, tokens []int) { streamed = append(streamed, tokens...) }
			result, err := beam.Search(ctx, s, prompt, opts)
			if err == nil {
				result.Hypotheses[0].Tokens = streamed
			}
			return result, err
		}
	},
	"return_alternatives": func(j *job) {
		j.search = func(ctx context.Context, s beam.Scorer, prompt []int, opts beam.Options) (beam.Result, error) {
			first := opts
			first.MaxLen = len(opts.Prefix) + 1
			result, err := beam.Search(ctx, s, prompt, first)
			for i := 0; err == nil && i < len(result.Hypotheses); i++ {
				var rest beam.Result
				opts.Width, opts.NBest, opts.Prefix = 1, 1, result.Hypotheses[i].Tokens
				if rest, err = beam.Search(ctx, s, prompt, opts); err == nil {
					result.Hypotheses[i] = rest.Hypotheses[0]
				}
			}
			return result, err
		}
	},
}

// adjust changes the rows and has the search take them as they are.
func (j *job) adjust(change func(r beam.Row, logProbs []float32)) {
	j.opts.Raw = true
	j.scorer = beam.Adjust(j.scorer, func(r beam.Row, logProbs []float32) error {
		change(r, logProbs)
		return nil
	})
}

// atLeast keeps the probabilities from a floor up, and the highest in any case.
func atLeast(floor float64, probs []float64) func(float64) bool {
	floor = min(floor, slices.Max(probs))
	return func(p float64) bool { return p >= floor }
}

// truncate applies the temperature in Numbers[0], and then keeps the tokens that pass a rule.
func (j *job) truncate(rule func(probs []float64, entropy float64) (keeps func(p float64) bool)) {
	j.adjust(func(_ beam.Row, logProbs []float32) {
		probs, sum, entropy := make([]float64, len(logProbs)), 0.0, 0.0
		for i := range logProbs {
			logProbs[i] /= float32(j.Numbers[0])
			probs[i] = math.Exp(float64(logProbs[i]))
			sum += probs[i]
		}
		for i := range probs {
			if probs[i] /= sum; probs[i] > 0 {
				entropy -= probs[i] * math.Log(probs[i])
			}
		}
		keeps := rule(probs, entropy)
		for i, p := range probs {
			if !keeps(p) {
				logProbs[i] = never
			}
		}
	})
}
