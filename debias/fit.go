package debias

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/smoothing"
)

// These were chosen on validation text: see docs/papers.md.
const (
	// leastFitted is the estimate of alpha below which a model counts as unsmoothed.
	// One short input shows 0.015 or more of a model that was trained with 0.05.
	leastFitted = 0.01
	// floorsCut is how many times alpha/V is cut. A trained floor is uneven, and
	// reaches about that high; alpha/V itself leaves much of it standing.
	floorsCut = 20
	// rareToken bounds the delta for search where 1/V is less. A search does not miss tokens this unlikely.
	rareToken = 0.002
	// usualEnd is well above the end token's floor, and well below where it ends an output.
	usualEnd    = 0.01
	usualSample = 0.05
)

// Fit returns the Setting for a model from a few prompts, with no references; one
// short one will do. It decodes them greedily, as [smoothing.EstimateAlpha] does, and
// returns that estimate too. Equal rows give an equal Setting. A model that shows no
// smoothing gets the zero one, and one whose rows have no floor the zero Estimate as well.
//
//   - For search, delta is 20 times the floor alpha/V, which calibrates the model.
//     It is at most 1/V or 0.002, whichever is larger.
//   - An end token loses 0.01, or twice what it is given as a first token if that is
//     more. So that greedy outputs still end where they did, it loses at most half
//     of what it has there.
//   - For sampling, delta is 0.05, or a tenth of a typical row's top probability if that is less.
//
// For a model that gives only partial rows the error wraps [smoothing.ErrPartial].
func Fit(ctx context.Context, s beam.Scorer, prompts [][]int, opts beam.Options) (Setting, smoothing.Estimate, error) {
	if s == nil {
		return Setting{}, smoothing.Estimate{}, errors.New("debias: the Scorer is nil")
	}
	seen := survey{eos: opts.EOS, start: len(opts.Prefix), ending: 1}
	opts.Raw = false
	estimate, err := smoothing.EstimateAlpha(ctx, beam.Adjust(s, seen.read), prompts, opts)
	if errors.Is(err, smoothing.ErrNoFloor) {
		return Setting{}, estimate, nil
	}
	if err != nil || estimate.Alpha < leastFitted {
		return Setting{}, estimate, err
	}
	blind := 1 / float64(estimate.Vocab)
	search := min(floorsCut*estimate.Alpha*blind, max(blind, rareToken))
	slices.Sort(seen.tops)
	return Setting{
		search: rounded(search),
		sample: rounded(max(search, min(usualSample, seen.tops[len(seen.tops)/2]/10))),
		end:    rounded(max(search, min(max(usualEnd, 2*seen.empty), seen.ending/2))),
	}, estimate, nil
}

// A survey notes what the rows of greedy outputs show beside their floor.
type survey struct {
	eos   []int
	start int // the length of the forced prefix

	tops   []float64 // each row's highest probability
	empty  float64   // the most that an end token has at the start, where it is not the likeliest
	ending float64   // the least that one has where it is
}

func (s *survey) read(r beam.Row, logProbs []float32) error {
	top, end := float64(slices.Max(logProbs)), math.Inf(-1)
	for _, token := range s.eos {
		if token >= 0 && token < len(logProbs) { // the search reports any other
			end = max(end, float64(logProbs[token]))
		}
	}
	s.tops = append(s.tops, math.Exp(top))
	if end == top {
		s.ending = min(s.ending, math.Exp(end))
	} else if len(r.Output()) == s.start {
		s.empty = max(s.empty, math.Exp(end))
	}
	return nil
}

// rounded keeps two digits, which is all that a fit can know.
func rounded(delta float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(delta, 'g', 2, 64), 64) // what was just written parses
	return short
}
