package smoothing

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/compute/logits"
	"github.com/plumb/plumb/internal/compute/vec"
)

// ErrPartial reports rows that list only the likeliest tokens, and so hide the floor.
var ErrPartial = errors.New("the model lists only its likeliest tokens, and smoothing shows in the others")

// ErrNoFloor reports rows in which every possible token is as likely as the rest.
var ErrNoFloor = errors.New("smoothing: the model's rows show no floor to estimate alpha from: " +
	"no token is less likely than a blind guess")

// An Estimate is the label smoothing that shows in a model's output.
type Estimate struct {
	Alpha     float64 // the median of the rows' estimates, in [0, 1)
	Low, High float64 // their quartiles, which say how even the floor is
	Vocab     int     // values in a row
	Rows      int     // rows read; a hundred or two are enough
}

// EstimateAlpha reads from a model's rows the alpha that it was trained with.
// It needs no references: it decodes each prompt greedily, as
// [beam.SearchBatch] would under opts at width 1. s must not be rectified. A
// [beam.Partial] Scorer is asked for whole rows; if it gives less, the error wraps [ErrPartial].
//
// By Eq. 2 a token that cannot follow has probability alpha/V, and most tokens
// cannot. A real model's floor is uneven, but training holds its sum to alpha. So
// a row's estimate is V times the mean probability of the tokens on its floor:
// those below both a blind guess, 1/V, and 20 times the row's median. The second
// limit leaves out the long tail of a model that is merely unsure.
//
// Tokens at -Inf count as outside the vocabulary. The estimate runs low on
// inputs that are easier than usual, and when alpha is so large that much of the
// floor rises above 1/V.
func EstimateAlpha(ctx context.Context, s beam.Scorer, prompts [][]int, opts beam.Options) (Estimate, error) {
	if s == nil {
		return Estimate{}, errors.New("smoothing: the Scorer is nil")
	}
	if len(prompts) == 0 {
		return Estimate{}, errors.New("smoothing: no input to estimate alpha from")
	}
	reader := floorReader{inner: s}
	if _, err := beam.SearchBatch(ctx, &reader, prompts, greedy(opts)); err != nil {
		return Estimate{}, fmt.Errorf("smoothing: estimating alpha: %w", err)
	}
	n := len(reader.alphas)
	if n == 0 {
		return Estimate{}, ErrNoFloor
	}
	slices.Sort(reader.alphas)
	return Estimate{
		Alpha: reader.alphas[n/2],
		Low:   reader.alphas[n/4],
		High:  reader.alphas[3*n/4],
		Vocab: len(reader.probs),
		Rows:  n,
	}, nil
}

// greedy keeps the options that say what an output may be, and drops those that say how to search.
func greedy(opts beam.Options) beam.Options {
	opts.Width, opts.NBest = 1, 1
	opts.Stop, opts.Patience = beam.StopEarly, 0
	opts.Groups, opts.Diversity = 0, 0
	opts.Sampling = nil
	opts.Stream = nil
	if perInput := opts.PerInput; perInput != nil {
		opts.PerInput = func(input int, o *beam.Options) {
			perInput(input, o)
			*o = greedy(*o)
		}
	}
	return opts
}

const (
	floorSpread  = 20   // how far above its median a trained floor reaches
	medianSample = 1024 // about how many tokens of a row give its median
)

// A floorReader passes rows through, and notes the alpha that each one shows.
type floorReader struct {
	inner         beam.Scorer
	call          logits.Call
	probs, sample []float32
	alphas        []float64
}

func (r *floorReader) Score(ctx context.Context, rows []beam.Row) ([]float32, error) {
	ctx = r.call.Open(ctx)
	r.call.Whole = true
	reply, err := r.inner.Score(ctx, rows)
	if err != nil || len(reply) == 0 || len(reply)%len(rows) != 0 {
		return reply, err // the search reports a malformed reply
	}
	vocab := len(reply) / len(rows)
	r.probs = slices.Grow(r.probs[:0], vocab)[:vocab]
	for i := range rows {
		values := reply[i*vocab:][:vocab]
		if r.call.Tail(i, len(rows), values).Count > 0 {
			return nil, ErrPartial
		}
		if alpha, ok := r.rowAlpha(values); ok {
			r.alphas = append(r.alphas, alpha)
		}
	}
	return reply, nil
}

// rowAlpha returns one row's estimate, if it has a floor.
func (r *floorReader) rowAlpha(values []float32) (float64, bool) {
	vec.Softmax(r.probs, values)
	possible := r.probs[:0]
	for token, p := range r.probs {
		if !math.IsInf(float64(values[token]), -1) {
			possible = append(possible, p)
		}
	}
	if len(possible) == 0 {
		return 0, false
	}
	const rounding = 1e-4 // keeps a flat row from passing for a floor
	limit := min((1-rounding)/float32(len(possible)), floorSpread*r.median(possible))
	sum, count := 0.0, 0
	for _, p := range possible {
		if p <= limit {
			sum += float64(p)
			count++
		}
	}
	return float64(len(possible)) * sum / float64(count), count > 0
}

func (r *floorReader) median(probs []float32) float32 {
	r.sample = r.sample[:0]
	for i := 0; i < len(probs); i += 1 + len(probs)/medianSample {
		r.sample = append(r.sample, probs[i])
	}
	slices.Sort(r.sample)
	return r.sample[len(r.sample)/2]
}
