package seq2seq_test

import (
	"encoding/json"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/seq2seq"
	"github.com/plumb/plumb/seq2seq/hub"
)

// With the safe stop this caption goes on for a hundred tokens of junk.
func TestPublishedT5SmallStopsUnderALengthPenalty(t *testing.T) {
	testkit.Published(t)
	dir := testkit.Must(hub.Download(t.Context(), "google-t5/t5-small", hub.Options{}))
	m := testkit.Must(seq2seq.Load(dir, seq2seq.Options{}))
	scorer := testkit.Must(m.Scorer(m.Encode("translate English to German: A boat race is taking place with people watching.")))
	result := testkit.Must(beam.Search(t.Context(), scorer, m.Prompt(), beam.Options{EOS: []int{1}, LengthPenalty: 1}))
	if got := result.Hypotheses[0].Tokens; len(got) != 16 {
		t.Errorf("got %d tokens, want transformers' 16: %q", len(got), m.Decode(got))
	}
}

func TestPublishedT5SmallHasNoCheapRowsBesideOtherCallers(t *testing.T) {
	testkit.Published(t)
	dir := testkit.Must(hub.Download(t.Context(), "google-t5/t5-small", hub.Options{}))
	m := testkit.Must(seq2seq.Load(dir, seq2seq.Options{}))
	step := func() beam.Lookahead {
		scorer := testkit.Must(m.Scorer(m.Encode("The wall.")))
		testkit.Must(scorer.Score(t.Context(), []beam.Row{{Parent: -1, Tokens: m.Prompt()}}))
		return scorer.(beam.Lookahead)
	}
	first := step()
	alone := first.CheapRows()
	for range 7 {
		step()
	}
	if busy := first.CheapRows(); alone < 2 || busy > 1 {
		t.Errorf("%d rows are cheap alone and %d beside seven callers, want several and at most 1", alone, busy)
	}
}

// The cases run at the same time, so that they share passes.
func TestPublishedT5SmallEqualsTransformers(t *testing.T) {
	testkit.Published(t)
	var cases []struct {
		Source, Text string
		Width        int
		Tokens       []int
	}
	if err := json.Unmarshal(testkit.Must(os.ReadFile("testdata/t5-small.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%d cases, %v", len(cases), err)
	}
	m := testkit.Must(seq2seq.Load(testkit.Must(hub.Download(t.Context(), "google-t5/t5-small", hub.Options{})), seq2seq.Options{}))
	if warnings := m.Warnings(); len(warnings) > 0 {
		t.Errorf("warnings: %q", warnings)
	}
	var wg sync.WaitGroup
	for _, c := range cases {
		wg.Go(func() {
			opts := m.SearchOptions()
			opts.Width, opts.MaxLen = c.Width, 60
			got := testkit.Must(beam.Search(t.Context(), testkit.Must(m.Scorer(m.Encode(c.Source))), m.Prompt(), opts)).Hypotheses[0].Tokens
			if !slices.Equal(got, c.Tokens) || m.Decode(got) != c.Text {
				t.Errorf("%q at width %d: %v %q, want %v %q", c.Source, c.Width, got, m.Decode(got), c.Tokens, c.Text)
			}
		})
	}
	wg.Wait()
}
