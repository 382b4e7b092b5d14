package bootstrap

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestDrand48EqualsPerl(t *testing.T) {
	// perl -e 'srand 7; print int(rand 10), " " for 1..10'
	want := []int{2, 6, 2, 1, 4, 2, 1, 7, 0, 0}
	got := make([]int, 10)
	if Drand48(got, 0, 7); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func normalValues(r *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = r.NormFloat64()
	}
	return values
}

// With no true difference, a test at 10% should reject about 10% of samples, and
// the 90% interval should leave 0 out as often.
func TestErrorRatesAreAsStated(t *testing.T) {
	const samples = 400
	r := rand.New(rand.NewPCG(1, 2))
	rejected, missed := 0, 0
	for seed := range uint64(samples) {
		e, err := Mean(normalValues(r, 60), Options{Resamples: 199, Confidence: 0.9, Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		if e.P <= 0.1 {
			rejected++
		}
		if e.Low > 0 || e.High < 0 {
			missed++
		}
	}
	if min(rejected, missed) < 25 || max(rejected, missed) > 62 {
		t.Errorf("of %d samples, %d were rejected and %d missed; want about 40", samples, rejected, missed)
	}
}

func TestIntervalIsRepeatableAndOfNormalWidth(t *testing.T) {
	values := normalValues(rand.New(rand.NewPCG(3, 4)), 900)
	first, _ := Mean(values, Options{})
	again, _ := Mean(values, Options{})
	other, _ := Mean(values, Options{Seed: 1})
	if first != again || first == other {
		t.Errorf("seeds 0, 0 and 1 give %v, %v and %v", first, again, other)
	}
	if got, want := first.High-first.Low, 2*1.96/30; math.Abs(got/want-1) > 0.1 {
		t.Errorf("the interval is %v wide, want about %v", got, want)
	}
}

func TestBadOptions(t *testing.T) {
	for _, c := range []struct {
		opts  Options
		items []int
		want  string
	}{
		{Options{Resamples: 1}, []int{5}, "1 resamples"},
		{Options{Resamples: MaxResamples + 1}, []int{5}, "1000001 resamples"},
		{Options{Confidence: 95}, []int{5}, "confidence 95"},
		{Options{Confidence: math.NaN()}, []int{5}, "confidence NaN"},
		{Options{}, []int{5, 6}, "5 and 6 items"},
		{Options{}, []int{0}, "no items"},
	} {
		if _, err := c.opts.Resolve(c.items...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v with %v items: got %v, want an error with %q", c.opts, c.items, err, c.want)
		}
	}
}
