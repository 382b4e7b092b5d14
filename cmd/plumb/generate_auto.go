package main

import (
	"context"
	"errors"

	"github.com/plumb/plumb/seq2seq"
)

// estimateDelta returns the model's smoothing weight, and the delta that undoes it.
func estimateDelta(context.Context, *seq2seq.Model, [][]int) (alpha, delta float64, err error) {
	return 0, 0, errors.ErrUnsupported
}
