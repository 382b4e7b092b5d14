package seq2seq_test

import (
	"math"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/seq2seq"
)

// eager claims that rows are cheap, which they are not for so small a model.
type eager struct{ beam.Lookahead }

func (eager) CheapRows() int { return 8 }

func TestGuessedRowsChangeNoOutput(t *testing.T) {
	m := testkit.Must(seq2seq.Load("testdata/t5", seq2seq.Options{}))
	source := m.Encode("the wall")
	opts := beam.Options{Width: 1, MaxLen: 20}
	plain := testkit.Must(beam.Search(t.Context(), testkit.Must(m.Scorer(source)), m.Prompt(), opts))

	// The output so far is the best of sources for guesses, so have the model repeat itself.
	opts.Bias = map[int]float64{plain.Hypotheses[0].Tokens[0]: 3}
	want := testkit.Must(beam.Search(t.Context(), testkit.Must(m.Scorer(source)), m.Prompt(), opts))
	got := testkit.Must(beam.Search(t.Context(), eager{testkit.Must(m.Scorer(source)).(beam.Lookahead)}, m.Prompt(), opts))
	if !reflect.DeepEqual(got.Hypotheses, want.Hypotheses) || got.Steps >= want.Steps {
		t.Errorf("with guesses %+v, and without %+v", got, want)
	}
}

func TestBeamsEqualTransformers(t *testing.T) {
	eachOf(t, []string{"t5", "flan-t5", "mt5", "bart", "marian", "pegasus"}, seq2seq.Options{}, checkBeams)
}

func TestLanguagesEqualTransformers(t *testing.T) {
	eachOf(t, []string{"mbart", "mbart-50", "m2m-100", "nllb"}, seq2seq.Options{}, func(t *testing.T, m *seq2seq.Model, cases []expectation) {
		german, french := testkit.Must(m.Languages("en", "de")), testkit.Must(m.Languages("en-GB", "fr"))
		checkBeams(t, german, cases)
		if slices.Equal(append(german.Prompt(), german.SearchOptions().Prefix...), append(french.Prompt(), french.SearchOptions().Prefix...)) {
			t.Error("French and German start alike")
		}
		if target, prefix := german.EncodeTarget("Regen"), german.SearchOptions().Prefix; !slices.Equal(target[:len(prefix)], prefix) {
			t.Errorf("the target %v does not start with %v", target, prefix)
		}
		long, empty := german.Truncate(german.Encode(strings.Repeat("rain ", 200))), german.Encode("")
		if !slices.Contains(long, empty[0]) || !slices.Contains(long, empty[1]) {
			t.Errorf("a truncated source lacks one of %v", empty)
		}
		_, err := m.Languages("en", "tlh")
		testkit.WantError(t, err, `unknown target language "tlh"`, "fr")
		if warnings := m.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "Model.Languages") {
			t.Errorf("with no languages chosen, the warnings are %q", warnings)
		}
	})
	_, err := testkit.Must(seq2seq.Load("testdata/t5", seq2seq.Options{})).Languages("", "de")
	testkit.WantError(t, err, "no language tokens")
}

func checkBeams(t *testing.T, m *seq2seq.Model, cases []expectation) {
	if warnings := m.Warnings(); len(warnings) > 0 {
		t.Errorf("warnings: %q", warnings)
	}
	var sources [][]int
	for _, c := range cases {
		if sources = append(sources, c.SourceIDs); !slices.Equal(m.Encode(c.Source), c.SourceIDs) {
			t.Errorf("%q encodes as %v, want %v", c.Source, m.Encode(c.Source), c.SourceIDs)
		}
	}
	opts := m.SearchOptions()
	opts.NBest = opts.Width
	prompts := slices.Repeat([][]int{m.Prompt()}, len(cases))
	for i, result := range testkit.Must(beam.SearchBatch(t.Context(), testkit.Must(m.Scorer(sources...)), prompts, opts)) {
		if len(result.Hypotheses) != len(cases[i].Beams) {
			t.Fatalf("input %d: %d hypotheses, want %d", i, len(result.Hypotheses), len(cases[i].Beams))
		}
		for rank, want := range cases[i].Beams {
			got := result.Hypotheses[rank]
			if !slices.Equal(got.Tokens, want.Tokens) || !(math.Abs(got.Score-want.Score) < 1e-3) {
				t.Errorf("input %d, rank %d: %v at %g, want %v at %g", i, rank, got.Tokens, got.Score, want.Tokens, want.Score)
			}
			if text := m.Decode(got.Tokens); want.Text != "" && text != want.Text {
				t.Errorf("input %d, rank %d: %q, want %q", i, rank, text, want.Text)
			}
		}
	}
}

func TestExactAgreesWithAFreshScorer(t *testing.T) {
	eachFixture(t, seq2seq.Options{}, func(t *testing.T, m *seq2seq.Model, cases []expectation) {
		scorer := func() beam.Scorer { return testkit.Must(m.Scorer(cases[0].SourceIDs)) }
		opts := beam.Options{Width: 3, NBest: 3, MinLen: 2, MaxLen: 3, EOS: m.SearchOptions().EOS}
		exact := testkit.Must(beam.Exact(t.Context(), scorer(), m.Prompt(), opts))
		found := testkit.Must(beam.Search(t.Context(), scorer(), m.Prompt(), opts))
		if exact.Reason != beam.Proven || exact.Hypotheses[0].Score < found.Hypotheses[0].Score {
			t.Fatalf("%v with %+v, and the beam found %+v", exact.Reason, exact.Hypotheses[0], found.Hypotheses[0])
		}
		for _, h := range exact.Hypotheses {
			if want := testkit.Must(beam.Score(t.Context(), scorer(), m.Prompt(), h.Tokens, opts)); !(math.Abs(h.LogProb-want.LogProb) < 1e-5) {
				t.Errorf("%v has log-probability %g, want %g", h.Tokens, h.LogProb, want.LogProb)
			}
		}
	})
}

func TestWarmStepDoesNotAllocate(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes pools drop their items")
	}
	for _, precision := range []seq2seq.Precision{seq2seq.Full, seq2seq.Int8} {
		eachFixture(t, seq2seq.Options{Precision: precision}, func(t *testing.T, m *seq2seq.Model, cases []expectation) {
			scorer := testkit.Must(m.Scorer(cases[0].SourceIDs))
			rows := []beam.Row{{Tokens: append(m.Prompt(), 5, 6)}, {Tokens: append(m.Prompt(), 7, 8)}}
			step := func() {
				rows[0].Tokens[2] = 5 + (rows[0].Tokens[2]+1)%3
				testkit.Must(scorer.Score(t.Context(), rows))
			}
			for range 3 {
				step()
			}
			if n := testing.AllocsPerRun(10, step); n > 0 {
				t.Errorf("a step allocates %g times", n)
			}
		})
	}
}
