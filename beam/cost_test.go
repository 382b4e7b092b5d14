package beam_test

import (
	"reflect"
	"runtime"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
)

func TestWarmStepsDoNotAllocate(t *testing.T) {
	allowed := []int{1, 2, 3, 5, 8, 13}
	for name, opts := range map[string]beam.Options{
		"plain":      {},
		"constraint": {NoRepeat: 3, RepetitionPenalty: 1.2, Banned: [][]int{{1, 2}}, Bias: map[int]float64{4: 1}},
		"allow":      {Allow: func(_ beam.Row, dst []int) []int { return append(dst, allowed...) }},
		"mask":       {Constraint: &fixedMask{[]uint64{0xf0f0, 0, 7}}, Renormalize: true, Done: func(beam.Row) bool { return false }},
		"groups":     {Groups: 2, Diversity: 1},
		"sampling":   {NBest: 4, Sampling: &beam.Sampling{Distinct: true, TopK: 9}},
		"stream":     {Stream: func(int, []int) {}},
	} {
		scorer := debias.New(1.0 / 200).Wrap(noise(4, 200, 2))
		allocations := func(steps int) float64 {
			opts.MaxLen = steps
			return testing.AllocsPerRun(2, func() {
				if result, err := beam.Search(t.Context(), scorer, nil, opts); err != nil || result.Steps != steps {
					t.Fatal(name, result.Steps, err)
				}
			})
		}
		if short, long := allocations(40), allocations(240); long > short+2 {
			t.Errorf("%s: %v allocations in 40 steps, and %v in 240", name, short, long)
		}
	}
}

func TestBytesGrowWithTheLength(t *testing.T) {
	scorer := noise(4, 64, 2)
	bytes := func(steps int) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		result, err := beam.Search(t.Context(), scorer, nil, beam.Options{MaxLen: steps, NoRepeat: 4, RepetitionPenalty: 1.1})
		runtime.ReadMemStats(&after)
		if err != nil || result.Steps != steps {
			t.Fatal(result.Steps, err)
		}
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	if ratio := bytes(10000) / bytes(1000); ratio > 12 {
		t.Errorf("ten times the steps take %.1f times the bytes", ratio)
	}
}

// Long outputs fill the n-gram tables. The largest settings reserve nothing, so that these have to grow.
func TestStorageGrowsOnDemand(t *testing.T) {
	p := problem{model: randomModel{seed: 3, vocab: 12, spread: 2}, prompt: []int{1, 2}}
	p.opts = beam.Options{Width: 3, NBest: 3, MaxLen: 90, NoRepeat: 2, RepetitionPenalty: 1.5}
	got, err := beam.Search(t.Context(), p.model.fused(t), p.prompt, p.opts)
	p.expect(t, got, err, p.plainSearch())

	p.opts = beam.Options{Width: 1 << 20, MaxLen: 1 << 30, EOS: []int{0}, NoRepeat: 2, RepetitionPenalty: 1.5}
	p.model.vocab, p.opts.MinLen = 3, 3
	got, err = beam.Search(t.Context(), p.model.fused(t), p.prompt, p.opts)
	p.expect(t, got, err, best(p.enumerate(beam.Hypothesis{}), 1))
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var results []beam.Result
	for _, threads := range []int{1, 4} {
		runtime.GOMAXPROCS(threads)
		result, err := beam.Search(t.Context(), debias.New(1e-3).Wrap(noise(50, 4000, 2)), nil, beam.Options{Width: 50, NBest: 50, MaxLen: 4, NoRepeat: 1})
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, result)
	}
	if !reflect.DeepEqual(results[0], results[1]) {
		t.Errorf("one thread gave %v, and four %v", results[0], results[1])
	}
}
