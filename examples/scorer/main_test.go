package main

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/beamtest"
)

func Example() {
	if err := run(context.Background(), os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output:
	// The text has 74 tokens, and smoothing allows 68.
	// delta 0.00000: "\n"
	// delta 0.00078: "a plumb line hangs from its hook, showing every mason what stands upright\n"
}

func TestScorerKeepsTheContract(t *testing.T) {
	m, err := train(text)
	if err != nil {
		t.Fatal(err)
	}
	newScorer := func() (beam.Scorer, error) { return m.scorer(), nil }
	if err := beamtest.TestScorer(t.Context(), newScorer, [][]int{{}, {'a', ' '}}, beamtest.Options{}); err != nil {
		t.Fatal(err)
	}
}
