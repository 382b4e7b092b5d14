package beam_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/plumb/plumb/beam"
)

// probedProblem returns a wide search in which nothing rewards length.
func probedProblem(seed uint64) problem {
	p := randomProblem(seed, 60, 7)
	p.model.spread = 2
	o := &p.opts
	o.MinLen = o.MaxLen / 2
	o.Width, o.NBest, o.Stop = 64, 1+int(seed%2), beam.StopSafe
	o.LengthPenalty, o.GNMTPenalty, o.WordReward = min(0, o.LengthPenalty), 0, min(0, o.WordReward)
	o.Bias, o.SequenceBias = nil, nil
	return p
}

// countingStarts counts the calls that ask for the prompt alone.
func countingStarts(s beam.Scorer, starts *int) beam.Scorer {
	return beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
		if rows[0].Parent < 0 {
			*starts++
		}
		return s.Score(ctx, rows)
	})
}

func TestProbedSearchEqualsPlainSearch(t *testing.T) {
	probed, saved := 0, 0
	for seed := range seeds(200) {
		p := probedProblem(seed)
		starts := 0
		got, err := beam.Search(t.Context(), countingStarts(p.model.fused(t), &starts), p.prompt, p.opts)
		if seed%8 == 0 { // the reference is slow
			p.expect(t, got, err, p.plainSearch())
		}

		p.opts.MaxCalls = 1000 // which turns the probe off
		plain, _ := beam.Search(t.Context(), p.model.unfused(t), p.prompt, p.opts)
		if !reflect.DeepEqual(got.Hypotheses, plain.Hypotheses) {
			t.Fatalf("%v:\n got %v\nwant %v", p, got, plain)
		}
		if starts > 1 {
			probed++
		}
		saved += plain.Rows - got.Rows
	}
	if probed < int(seeds(40)) || saved <= 0 {
		t.Errorf("%d searches had a probe, which saved %d rows", probed, saved)
	}
}

// crowded is a model whose best output, 1 1 0, a wide beam loses at the second token.
// The probe keeps it, since the token 3 that crowds it out is not among its best two.
func crowded() beam.Scorer {
	const vocab = 100
	return beam.ScorerFunc(func(_ context.Context, rows []beam.Row) (reply []float32, _ error) {
		for _, r := range rows {
			row := slices.Repeat([]float32{never}, vocab)
			switch {
			case len(r.Tokens) == 0:
				row = slices.Repeat([]float32{-30}, vocab)
				row[0] = never
				row[1], row[2], row[3] = -1, -1.1, -1.2
			case len(r.Tokens) == 1 && r.Tokens[0] == 3:
				row = slices.Repeat([]float32{-1}, vocab)
				row[0] = never
			case len(r.Tokens) == 1:
				row[1] = -2
			case r.Tokens[0] == 3:
				row[0] = -9
			default:
				row[0] = 0
			}
			reply = append(reply, row...)
		}
		return reply, nil
	})
}

func TestAWideBeamThatEndsBelowItsProbeSearchesAgain(t *testing.T) {
	starts := 0
	got, err := beam.Search(t.Context(), countingStarts(crowded(), &starts), nil, beam.Options{Width: 64, EOS: []int{0}, Raw: true})
	if err != nil || starts != 3 || !slices.Equal(got.Hypotheses[0].Tokens, []int{3, 1, 0}) {
		t.Errorf("got %v and %v in %d searches, want the wide beam's 3 1 0 in 3", got, err, starts)
	}
}

func TestCancellingAWideBeamKeepsWhatItsProbeFound(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	starts := 0
	inner := countingStarts(crowded(), &starts)
	scorer := beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
		reply, err := inner.Score(ctx, rows)
		if starts == 2 {
			cancel()
			return nil, ctx.Err()
		}
		return reply, err
	})
	got, err := beam.Search(ctx, scorer, nil, beam.Options{Width: 64, EOS: []int{0}, Raw: true})
	if !errors.Is(err, context.Canceled) || len(got.Hypotheses) != 1 || !slices.Equal(got.Hypotheses[0].Tokens, []int{1, 1, 0}) {
		t.Errorf("got %v and %v, want 1 1 0", got, err)
	}
}
