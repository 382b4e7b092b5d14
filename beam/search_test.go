package beam_test

import (
	"context"
	"encoding/binary"
	"math"
	"reflect"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
)

// wide holds every prefix of the small problems.
const wide = 5000

func TestSearchEqualsPlainSearch(t *testing.T) {
	for seed := range seeds(1200) {
		p := randomProblem(seed, 9, 9)
		if seed%40 == 0 {
			p = randomProblem(seed, 300, 6) // several blocks to a row
		}
		p.opts.Stop = beam.StopSafe
		if seed%2 == 1 {
			p.opts.Stop = beam.StopRule(1 + seed/2%5)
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
	for seed := range seeds(400) {
		p := randomProblem(seed, 4, 5)
		p.opts.Width = wide
		got, err := beam.Search(t.Context(), p.model.fused(t), p.prompt, p.opts)
		p.expect(t, got, err, best(p.enumerate(beam.Hypothesis{}), p.opts.NBest))
	}
}

func TestExactEqualsEnumeration(t *testing.T) {
	for seed := range seeds(500) {
		p := randomProblem(seed, 4, 6)
		p.opts.Stop = beam.StopRule(seed % 6)
		got, err := beam.Exact(t.Context(), p.model.fused(t), p.prompt, p.opts)
		p.expect(t, got, err, best(p.enumerate(beam.Hypothesis{}), p.opts.NBest))
		if got.Reason != beam.Proven {
			t.Fatalf("%v: stopped as %v", p, got.Reason)
		}
	}
}

func TestBatchEqualsOneAtATime(t *testing.T) {
	prompts := [][]int{{1}, {}, {1, 1, 1}, {1}, {0, 1}}
	for seed := range seeds(150) {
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

func TestTiesGoToTheLowerRowThenToken(t *testing.T) {
	row := make([]float32, 200)
	for token := range row {
		if token%63 != 1 {
			row[token] = -50
		}
	}
	got, err := beam.Search(t.Context(), table(row...), nil, beam.Options{Width: 6, NBest: 6, MaxLen: 2})
	for i, want := range [][]int{{1, 1}, {1, 64}, {1, 127}, {1, 190}, {64, 1}, {64, 64}} {
		if err != nil || !reflect.DeepEqual(got.Hypotheses[i].Tokens, want) {
			t.Fatalf("got %v and %v, want %v in place %d", got, err, want, i)
		}
	}
}

func TestReasonsAndWork(t *testing.T) {
	for _, c := range []struct {
		opts beam.Options
		want beam.Result
	}{
		{beam.Options{EOS: []int{1}}, beam.Result{Reason: beam.Settled, Steps: 1, Rows: 1}},
		{beam.Options{MaxLen: 4}, beam.Result{Reason: beam.ReachedMaxLen, Steps: 4, Rows: 1 + 3 + 4 + 4}},
		{beam.Options{EOS: []int{0, 1, 2}, NBest: 4}, beam.Result{Reason: beam.Exhausted, Steps: 1, Rows: 1}},
		{beam.Options{EOS: []int{2}, MaxLen: 2}, beam.Result{Reason: beam.ReachedMaxLen, Steps: 2, Rows: 2}},
		{beam.Options{MaxCalls: 2}, beam.Result{Reason: beam.OutOfCalls, Steps: 2, Rows: 4}},
	} {
		got, err := beam.Search(t.Context(), table(0, 1, 0.5), nil, c.opts)
		if got.Hypotheses = nil; err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%+v: got %+v and %v, want %+v", c.opts, got, err, c.want)
		}
	}
}

// FuzzSearch gives every kind of search rows of any bits.
func FuzzSearch(f *testing.F) {
	for seed := range uint64(12) {
		f.Add(seed, []byte("\x00\x00\x80\xff\x00\x00\x80\xbf\xff\xff\x7f\x7f\x01\x00\x00\x80\xff\xff\x7f\xff\x00\x00\x20\x41\x00\x00\x00\x00"), seed%4 == 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, data []byte, raw bool) {
		p, search := anyStrategy(seed)
		p.opts.Raw = raw
		if len(data) < 4 {
			return
		}
		scorer := beam.ScorerFunc(func(_ context.Context, rows []beam.Row) (reply []float32, _ error) {
			for _, row := range rows {
				at := 0
				for _, token := range row.Tokens {
					at = (3*at + token + 1) % len(data)
				}
				for token := range p.model.vocab {
					reply = append(reply, math.Float32frombits(binary.LittleEndian.Uint32(data[(at+token)%(len(data)/4)*4:])))
				}
			}
			return reply, nil
		})
		fused := debias.New(p.model.delta).Wrap(scorer)
		for _, s := range []beam.Scorer{fused, beam.ScorerFunc(fused.Score)} {
			result, err := search(t.Context(), s, p.prompt, p.opts)
			if err == nil && len(result.Hypotheses) == 0 {
				t.Fatalf("%v: no error and no hypothesis", p)
			}
			for _, h := range result.Hypotheses {
				scored, err := beam.Score(t.Context(), s, p.prompt, h.Tokens, p.opts)
				if err != nil || math.IsInf(h.Score, 0) || math.IsNaN(h.Score) || !reflect.DeepEqual(h, scored) {
					t.Fatalf("%v:\n found %v\nscored %v, %v", p, h, scored, err)
				}
			}
		}
	})
}
