package debias

import "github.com/plumb/plumb/smoothing"

const (
	// leastAlpha is half the weakest smoothing in common use, 0.05. An estimate
	// below it is the model's own uncertainty.
	leastAlpha = 0.025
	// floorsCut is how many times alpha/V is cut. A trained floor is uneven, and
	// reaches about that high; alpha/V itself leaves much of it standing.
	floorsCut = 20
)

// AutoDelta returns the delta for a model whose smoothing
// [smoothing.EstimateAlpha] has measured: 20 times the floor alpha/V, and at
// most 1/V, beyond which a token more likely than a blind guess would be cut. The
// usual alpha of 0.1 so gets 1/V, which the paper finds near the best at width 4.
//
// For an alpha under 0.025 it returns 0, which leaves the model alone. In a wide
// beam this delta still lets some outputs be empty; the Setting from [Fit] does not.
func AutoDelta(e smoothing.Estimate) float64 {
	if !(e.Alpha >= leastAlpha) || e.Vocab < 2 {
		return 0
	}
	return min(floorsCut*e.Alpha, 1) / float64(e.Vocab)
}
