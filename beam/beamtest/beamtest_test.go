package beamtest_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/beamtest"
)

const vocab = 7

// A cached is a recurrent model with a cache, and perhaps one fault.
type cached struct {
	fault  string
	states []float64
	rows   []beam.Row
}

func next(state float64, token int) float64 { return math.Sin(3*state + float64(token) + 1) }

func (c *cached) state(i int, row beam.Row, rows []beam.Row) float64 {
	last := len(row.Tokens) - 1
	switch {
	case c.fault == "no reordering" && row.Parent >= 0 && i < len(c.states) && len(rows) == len(c.states):
		return next(c.states[i], row.Tokens[last])
	case c.fault == "-1 is the start" && row.Parent < 0 && c.states != nil:
		return next(float64(row.Input), row.Tokens[last])
	case c.fault == "kept tokens" && row.Parent >= 0:
		return next(fromTokens(c.rows[row.Parent]), row.Tokens[last])
	case row.Parent >= 0, c.fault == "-1 as an index" && c.states != nil:
		return next(c.states[row.Parent], row.Tokens[last])
	case c.fault == "one length":
		row.Tokens = row.Tokens[:min(last+1, len(rows[0].Tokens))]
	case c.fault == "first input":
		row.Input = rows[0].Input
	case c.fault == "changed tokens":
		row.Tokens[0]++
	}
	return fromTokens(row)
}

func fromTokens(row beam.Row) float64 {
	state := float64(row.Input)
	for _, token := range row.Tokens {
		state = next(state, token)
	}
	return state
}

func (c *cached) Score(_ context.Context, rows []beam.Row) (reply []float32, _ error) {
	var states []float64
	for i, row := range rows {
		states = append(states, c.state(i, row, rows))
		if c.fault == "shared state" && row.Parent >= 0 {
			c.states[row.Parent] = states[i]
		}
		for token := range vocab {
			reply = append(reply, float32(next(states[i], token)))
		}
	}
	c.states, c.rows = states, append(c.rows[:0], rows...)
	switch c.fault {
	case "NaN":
		reply[3] = float32(math.NaN())
	case "short reply":
		reply = reply[:min(len(reply), 2*vocab)]
	}
	return reply, nil
}

func check(ctx context.Context, fault string) error {
	newScorer := func() (beam.Scorer, error) { return &cached{fault: fault}, nil }
	return beamtest.TestScorer(ctx, newScorer, [][]int{{1}, {2}}, beamtest.Options{EOS: []int{0}})
}

func TestFaultsAreFound(t *testing.T) {
	if err := check(t.Context(), ""); err != nil {
		t.Errorf("a sound Scorer: %v", err)
	}
	for fault, want := range map[string]string{
		"no reordering":   "parents change order",
		"shared state":    "parents repeat",
		"-1 is the start": "some parents are -1",
		"-1 as an index":  "panicked",
		"kept tokens":     "from Tokens alone",
		"changed tokens":  "changed Tokens",
		"one length":      "differ in length",
		"first input":     "input 1",
		"NaN":             "token 3 has the value NaN",
		"short reply":     "14 values for 6 rows",
	} {
		if err := check(t.Context(), fault); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", fault, err, want)
		}
	}
}

func TestDeadEndsAreNoFault(t *testing.T) {
	for depth := range 9 {
		newScorer := func() (beam.Scorer, error) {
			return beam.Adjust(new(cached), func(r beam.Row, logProbs []float32) error {
				for token := range logProbs {
					if len(r.Tokens) >= depth+r.Input {
						logProbs[token] = float32(math.Inf(-1))
					}
				}
				return nil
			}), nil
		}
		if err := beamtest.TestScorer(t.Context(), newScorer, [][]int{{1}, {}}, beamtest.Options{}); err != nil {
			t.Errorf("dead ends at %d tokens: %v", depth, err)
		}
	}
}

// This Scorer keeps a state for each row, and forgets that rows change places.
func ExampleTestScorer() {
	newScorer := func() (beam.Scorer, error) { return &cached{fault: "no reordering"}, nil }
	err := beamtest.TestScorer(context.Background(), newScorer, [][]int{{1}}, beamtest.Options{})
	where, _, _ := strings.Cut(err.Error(), ": token")
	fmt.Println(where)
	// Output: beamtest: call 3, where parents change order: row 0 (input 0, parent 2, tokens [1 6 2 3])
}
