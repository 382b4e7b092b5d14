package debias

import (
	"context"
	"strconv"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/smoothing"
)

// Fit returns the Setting for a model, from a few prompts and no references. It
// decodes them greedily under opts. An unsmoothed model gets the zero Setting.
// For a model that gives only partial rows the error wraps [smoothing.ErrPartial].
func Fit(ctx context.Context, s beam.Scorer, prompts [][]int, opts beam.Options) (Setting, error) {
	estimate, err := smoothing.EstimateAlpha(ctx, s, prompts, opts)
	delta := AutoDelta(estimate)
	if err != nil || delta == 0 {
		return Setting{}, err
	}
	return Setting{search: rounded(delta), sample: 0.02, end: 0.01}, nil
}

// rounded keeps two digits, which is all that a fit can know.
func rounded(delta float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(delta, 'g', 2, 64), 64) // what was just written parses
	return short
}
