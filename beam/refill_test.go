package beam_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/plumb/plumb/beam"
)

func TestMaxRowsChangesNoResult(t *testing.T) {
	joinedLate := 0
	for seed := range seeds(200) {
		p := randomProblem(seed, 6, 8)
		prompts := [][]int{p.prompt, {1}, {1, 1}, nil, {1, 1, 1}}
		want, wantErr := beam.SearchBatch(t.Context(), p.model.unfused(t), prompts, p.opts)

		p.opts.MaxRows = 1 + int(seed%3)*p.opts.Width
		inner := p.model.unfused(t)
		got, err := beam.SearchBatch(t.Context(), beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
			if len(rows) > max(p.opts.MaxRows, p.opts.Width) {
				t.Errorf("%v: a call has %d rows", p, len(rows))
			}
			if rows[0].Parent >= 0 && rows[len(rows)-1].Parent < 0 {
				joinedLate++
			}
			return inner.Score(ctx, rows)
		}), prompts, p.opts)
		if !reflect.DeepEqual(got, want) || (err == nil) != (wantErr == nil) {
			t.Fatalf("%v: got %+v, %v; want %+v, %v", p, got, err, want, wantErr)
		}
	}
	if joinedLate == 0 {
		t.Error("no prompt ever joined a batch that was under way")
	}
}

func TestCancellingReachesThePromptsThatWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts := beam.Options{Width: 1, MaxRows: 1, Stream: func(int, []int) { cancel() }}
	results, err := beam.SearchBatch(ctx, table(0, -1), [][]int{nil, nil}, opts)
	if !errors.Is(err, context.Canceled) || len(results[0].Hypotheses) != 1 || results[1].Reason != beam.Canceled || results[1].Steps != 0 {
		t.Errorf("got %+v, %v", results, err)
	}
}

func TestALatePromptHasItsTokensChecked(t *testing.T) {
	_, err := beam.SearchBatch(t.Context(), table(0, -1), [][]int{nil, nil}, beam.Options{MaxLen: 2, MaxRows: 1, PerInput: func(i int, o *beam.Options) {
		o.Prefix = []int{2 * i}
	}})
	if err == nil {
		t.Error("token 2 is outside the vocabulary")
	}
}
