// Package bootstrap estimates how much a corpus's score owes to the choice of
// its items, by drawing them again with replacement. Every result is a function
// of the items and the Options alone.
package bootstrap

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// MaxResamples is the limit on Options.Resamples.
const MaxResamples = 1_000_000

// Options are the settings of a bootstrap. The zero value works.
type Options struct {
	Resamples  int     // 0 means 1000
	Confidence float64 // 0 means 0.95
	Seed       uint64
}

// Resolve returns o with its defaults filled in, or says what is wrong with it
// or with the numbers of items of the systems that are to be resampled together.
func (o Options) Resolve(items ...int) (Options, error) {
	o.Resamples = cmp.Or(o.Resamples, 1000)
	o.Confidence = cmp.Or(o.Confidence, 0.95)
	if o.Resamples < 2 || o.Resamples > MaxResamples {
		return o, fmt.Errorf("%d resamples: want 2 to %d", o.Resamples, MaxResamples)
	}
	if !(o.Confidence > 0 && o.Confidence < 1) {
		return o, fmt.Errorf("confidence %v: want a fraction between 0 and 1, such as 0.95", o.Confidence)
	}
	for _, n := range items {
		if n != items[0] {
			return o, fmt.Errorf("the systems have %d and %d items: want the same items", items[0], n)
		}
	}
	if slices.Contains(items, 0) {
		return o, errors.New("no items to resample")
	}
	return o, nil
}

// A Sampler fills picks with the items of one resample: indices below len(picks).
type Sampler func(picks []int, seed uint64, resample int)

// PCG is the Sampler to use unless another tool's draws must be matched.
func PCG(picks []int, seed uint64, resample int) {
	// The golden ratio spreads neighbouring resamples over the generator's states.
	r := rand.New(rand.NewPCG(seed, uint64(resample+1)*0x9e3779b97f4a7c15))
	for i := range picks {
		picks[i] = r.IntN(len(picks))
	}
}

// Drand48 is the Sampler of ROUGE-1.5.5, when the seed is 0: Perl's rand, seeded
// with the number of the resample.
func Drand48(picks []int, seed uint64, resample int) {
	const modulus = 1 << 48
	state := (seed*MaxResamples+uint64(resample))<<16 + 0x330e
	for i := range picks {
		state = (state*0x5deece66d + 11) % modulus
		picks[i] = int(float64(state) / modulus * float64(len(picks)))
	}
}

// Sums calls visit with the column sums of each resample of a table, which holds
// a row of width values for each item. The options must be resolved.
func Sums(table []float64, width int, o Options, sample Sampler, visit func(sums []float64)) {
	picks := make([]int, len(table)/width)
	sums := make([]float64, width)
	for resample := range o.Resamples {
		sample(picks, o.Seed, resample)
		clear(sums)
		for _, item := range picks {
			for i, value := range table[item*width:][:width] {
				sums[i] += value
			}
		}
		visit(sums)
	}
}

// Means returns, for each column of such a table, its mean in each resample.
func Means(table []float64, width int, o Options, sample Sampler) [][]float64 {
	means := make([][]float64, width)
	items := float64(len(table) / width)
	Sums(table, width, o, sample, func(sums []float64) {
		for i, sum := range sums {
			means[i] = append(means[i], sum/items)
		}
	})
	return means
}

// An Estimate is a figure with its uncertainty.
type Estimate struct {
	Value     float64
	Low, High float64 // the percentile interval
	P         float64 // the two-sided p-value against a true value of 0
}

// Summarize returns the Estimate of a figure from its value in each resample,
// and sorts those. P is the share of resamples that stray from the figure at
// least as far as 0 does, counting the original sample as one that does.
func Summarize(value float64, resampled []float64, confidence float64) Estimate {
	slices.Sort(resampled)
	strays := 1
	for _, v := range resampled {
		if math.Abs(v-value) >= math.Abs(value) {
			strays++
		}
	}
	return Estimate{
		Value: value,
		Low:   Quantile(resampled, (1-confidence)/2),
		High:  Quantile(resampled, (1+confidence)/2),
		P:     float64(strays) / float64(len(resampled)+1),
	}
}

// Quantile interpolates in sorted values as NumPy does: 0 is the first, 1 the last.
func Quantile(sorted []float64, q float64) float64 {
	whole, fraction := math.Modf(q * float64(len(sorted)-1))
	return Interpolate(sorted, int(whole), fraction)
}

// Interpolate returns the point that lies a fraction of the way from sorted[i]
// to the next value, if there is one.
func Interpolate(sorted []float64, i int, fraction float64) float64 {
	next := sorted[min(i+1, len(sorted)-1)]
	return sorted[i] + float64((next-sorted[i])*fraction) // the conversion forbids fusing
}

// Mean estimates the mean of values. For a paired test between two systems, pass
// their difference on each item.
func Mean(values []float64, o Options) (Estimate, error) {
	o, err := o.Resolve(len(values))
	if err != nil {
		return Estimate{}, err
	}
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	resampled := Means(values, 1, o, PCG)[0]
	return Summarize(sum/float64(len(values)), resampled, o.Confidence), nil
}
