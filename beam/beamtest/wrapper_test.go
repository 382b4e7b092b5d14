package beamtest_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/beamtest"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/smoothing"
)

type wrapperFunc func(ctx context.Context, s beam.Scorer, rows []beam.Row) ([]float32, error)

func (f wrapperFunc) wrap(s beam.Scorer) beam.Scorer {
	return beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) { return f(ctx, s, rows) })
}

func TestSoundWrappersPass(t *testing.T) {
	for name, wrap := range map[string]func(beam.Scorer) beam.Scorer{
		"rectifier": debias.New(1e-3).Wrap,
		"smoothing": smoothing.Scheme{Alpha: 0.1}.Wrap,
		"fusion":    func(s beam.Scorer) beam.Scorer { return beam.Fusion(beam.Member{Scorer: s, Weight: 1}) },
		"a bias": func(s beam.Scorer) beam.Scorer {
			return beam.Adjust(s, func(r beam.Row, logProbs []float32) error { logProbs[r.Tokens[len(r.Tokens)-1]+2] -= 2; return nil })
		},
		"a row at a time": wrapperFunc(func(ctx context.Context, s beam.Scorer, rows []beam.Row) (all []float32, _ error) {
			for i := range rows {
				reply, err := s.Score(ctx, rows[i:i+1])
				if all = append(all, reply...); err != nil {
					return nil, err
				}
			}
			return all, nil
		}).wrap,
	} {
		if err := beamtest.TestWrapper(t.Context(), wrap, 100, beamtest.Options{}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFaultyWrappersFail(t *testing.T) {
	for want, f := range map[string]wrapperFunc{
		"pass on its context": func(_ context.Context, s beam.Scorer, rows []beam.Row) ([]float32, error) {
			return s.Score(t.Context(), rows)
		},
		"not build them anew": func(ctx context.Context, s beam.Scorer, rows []beam.Row) ([]float32, error) {
			return s.Score(ctx, []beam.Row{{Parent: -1, Tokens: rows[0].Tokens}})
		},
		"wrote to the reply": func(ctx context.Context, s beam.Scorer, rows []beam.Row) ([]float32, error) {
			reply, err := s.Score(ctx, rows)
			reply[2]--
			return reply, err
		},
		"after [], token": func(ctx context.Context, s beam.Scorer, rows []beam.Row) ([]float32, error) {
			reply, err := s.Score(ctx, rows)
			reply = slices.Clone(reply)
			for i := range reply {
				reply[i] += 0.2
			}
			return reply, err
		},
		"reorder rows": func(ctx context.Context, s beam.Scorer, rows []beam.Row) ([]float32, error) {
			reply, err := s.Score(ctx, slices.Concat(rows[1:], rows[:1]))
			return slices.Concat(reply[len(reply)-100:], reply[:len(reply)-100]), err
		},
	} {
		if err := beamtest.TestWrapper(t.Context(), f.wrap, 100, beamtest.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
