package extractive

import (
	"cmp"
	"context"
	"slices"

	"github.com/plumb/plumb/rouge"
)

// Strata are the paper's D_early, D_med and D_late: indices of the samples whose
// references draw on the earliest, the middling and the latest sentences.
type Strata struct {
	Early, Median, Late []int
}

// Stratify ranks samples by the mean index of the sentences that their
// references draw on, and returns the first, middle and last size of them, or
// thirds if there are too few. The paper's size is 100.
//
// The paper does not say how a reference becomes indices. Here each of its first 100
// lines in turn claims the unclaimed sentence with the best reward against that line.
// A sample in which no line matches anything is left out.
func Stratify(samples []Sample, size int) Strata {
	strata, _ := stratify(context.Background(), samples, size, paperScorer()) // fails only if cancelled
	return strata
}

func stratify(ctx context.Context, samples []Sample, size int, scorer *rouge.Scorer) (Strata, error) {
	var ranked []int
	depths := make([]float64, len(samples))
	for i, s := range samples {
		sources := sourceSentences(ctx, s, scorer)
		if err := ctx.Err(); err != nil {
			return Strata{}, err
		}
		if len(sources) > 0 {
			for _, index := range sources {
				depths[i] += float64(index)
			}
			depths[i] /= float64(len(sources))
			ranked = append(ranked, i)
		}
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(depths[a], depths[b]) })
	size = max(0, min(size, len(ranked)/3))
	from := func(start int) []int { return slices.Clone(ranked[start : start+size]) }
	return Strata{Early: from(0), Median: from((len(ranked) - size) / 2), Late: from(len(ranked) - size)}, nil
}

// maxClaims is how many lines of a reference claim a sentence, since each reads the whole document.
const maxClaims = 100

func sourceSentences(ctx context.Context, s Sample, scorer *rouge.Scorer) []int {
	var sources []int
	for k, line := range FromLines(s.Reference).Sentences {
		if k == maxClaims || ctx.Err() != nil {
			break
		}
		scored := prepareWith(scorer, Sample{Document: s.Document, Reference: line.Text})
		best, bestReward := 0, 0.0
		for i := range scored.Len() {
			if r := scored.MeanF(i); r > bestReward && !slices.Contains(sources, i) {
				best, bestReward = i, r
			}
		}
		if bestReward > 0 {
			sources = append(sources, best)
		}
	}
	return sources
}
