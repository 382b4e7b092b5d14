package beam_test

import (
	"reflect"
	"testing"

	"github.com/plumb/plumb/beam"
)

// wide holds every prefix of the small problems.
const wide = 5000

func TestSearchEqualsPlainSearch(t *testing.T) {
	for seed := range uint64(1200) {
		p := randomProblem(seed, 9, 9)
		if seed%40 == 0 {
			p = randomProblem(seed, 300, 6) // several blocks to a row
		}
		if seed%2 == 1 {
			p.opts.Stop = beam.StopRule(seed / 2 % 5)
		}
		if seed%3 == 0 && (p.opts.Stop == beam.StopEarly || p.opts.Stop == beam.StopCTranslate2) {
			p.opts.Patience = 2
		}
		want := p.plainSearch()
		fused, err := beam.Search(t.Context(), p.model.fused(t), p.prompt, p.opts)
		p.expect(t, fused, err, want)
		unfused, err := beam.Search(t.Context(), p.model.unfused(t), p.prompt, p.opts)
		p.expect(t, unfused, err, want)
		if fused.Unrectified != unfused.Unrectified {
			t.Fatalf("%v: %d rows unrectified when fused, %d when not", p, fused.Unrectified, unfused.Unrectified)
		}
	}
}

func TestWideSearchEqualsEnumeration(t *testing.T) {
	for seed := range uint64(400) {
		p := randomProblem(seed, 4, 5)
		p.opts.Width = wide
		got, err := beam.Search(t.Context(), p.model.fused(t), p.prompt, p.opts)
		p.expect(t, got, err, best(p.enumerate(beam.Hypothesis{}), p.opts.NBest))
	}
}

func TestExactEqualsEnumeration(t *testing.T) {
	for seed := range uint64(500) {
		p := randomProblem(seed, 4, 6)
		p.opts.Stop = beam.StopRule(seed % 5)
		got, err := beam.Exact(t.Context(), p.model.fused(t), p.prompt, p.opts)
		p.expect(t, got, err, best(p.enumerate(beam.Hypothesis{}), p.opts.NBest))
		if got.Reason != beam.Proven {
			t.Fatalf("%v: stopped as %v", p, got.Reason)
		}
	}
}

func TestBatchEqualsOneAtATime(t *testing.T) {
	prompts := [][]int{{1}, {}, {1, 1, 1}, {1}, {0, 1}}
	for seed := range uint64(150) {
		p := randomProblem(seed, 6, 6)
		one, batch := beam.Search, beam.SearchBatch
		switch seed % 5 {
		case 1:
			one, batch = beam.Exact, beam.ExactBatch
		case 2:
			p.opts.Sampling = &beam.Sampling{Seed: seed, Distinct: seed%2 == 0}
		case 3:
			p.opts.Width, p.opts.Groups, p.opts.Diversity = 2*p.opts.Width, 2, 1
		case 4:
			p.opts.EOS, p.opts.Required = []int{0}, [][]int{{1}}
		}
		got, batchErr := batch(t.Context(), p.model.fused(t), prompts, p.opts)
		failed := false
		for i, prompt := range prompts {
			want, err := one(t.Context(), p.model.fused(t), prompt, p.opts)
			if failed = failed || err != nil; !reflect.DeepEqual(got[i], want) {
				t.Fatalf("%v: input %d:\n got %v\nwant %v", p, i, got[i], want)
			}
		}
		if failed != (batchErr != nil) {
			t.Fatalf("%v: the batch gave the error %v", p, batchErr)
		}
	}
}
