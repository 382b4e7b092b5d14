package extractive_test

import (
	"context"
	"slices"
	"testing"

	"github.com/plumb/plumb/extractive"
)

func TestAPolicysPanicReachesTheCallerOfEvaluate(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	broken := extractive.PolicyFunc(func(context.Context, extractive.Document) ([]float32, error) { panic("broken") })
	samples := slices.Repeat([]extractive.Sample{{Document: extractive.Split("It rained. We left.")}}, 9)
	_, _ = extractive.Evaluate(t.Context(), broken, samples, extractive.EvalOptions{Workers: 3})
}
