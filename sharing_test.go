package plumb

import (
	"context"
	"slices"
	"testing"

	"github.com/plumb/plumb/internal/backend"
	"github.com/plumb/plumb/internal/model/kvcache"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/testkit"
)

// A sharingSpy notes what each of a model's Scorers may share.
type sharingSpy struct {
	backend.Model
	last kvcache.Sharing
}

func (s *sharingSpy) Begin(inputs [][]int, f tokenizer.Frame, sharing kvcache.Sharing) (backend.Session, error) {
	s.last = sharing
	return s.Model.Begin(inputs, f, sharing)
}

func TestCallsShareOnlyWhatWasGivenToOpen(t *testing.T) {
	ctx := context.Background()
	g := testkit.Must(Open(ctx, "lm/testdata/gpt2", Prefix("The mason checks: "), MaxLen(2)))
	public := testkit.Must(g.model.Encode(ctx, "The mason checks: ", tokenizer.Options{}))
	spy := &sharingSpy{Model: g.model}
	g.model = spy

	testkit.Must(g.Generate(ctx, "the wall", Prefix("A secret: ")))
	if !slices.Equal(spy.last.Common, public) || spy.last.Key != "" {
		t.Errorf("a call shares %+v, want only %v", spy.last, public)
	}
	testkit.Must(g.Generate(ctx, "the wall", CacheKey("a")))
	if spy.last.Key != "a" {
		t.Errorf("a call with a key shares %+v", spy.last)
	}
	var keys []string
	for range 2 {
		for r, err := range g.GenerateAll(ctx, slices.Values([]string{"the wall"})) {
			testkit.Must(r, err)
		}
		keys = append(keys, spy.last.Key)
	}
	if keys[0] == keys[1] {
		t.Errorf("two calls of many texts have the key %q", keys[0])
	}
}
