package seq2seq_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/seq2seq"
)

// expectation is what transformers gave for one source; see scripts/fixtures/make_fixtures.py.
type expectation struct {
	Source    string
	SourceIDs []int `json:"source_ids"`
	TargetIDs []int `json:"target_ids"`
	Logits    [][]float32
	Beams     []struct {
		Tokens []int
		Score  float64
		Text   string
	}
}

func eachFixture(t *testing.T, opts seq2seq.Options, test func(t *testing.T, m *seq2seq.Model, cases []expectation)) {
	eachOf(t, []string{"t5", "flan-t5", "bart", "marian"}, opts, test)
}

func eachOf(t *testing.T, names []string, opts seq2seq.Options, test func(t *testing.T, m *seq2seq.Model, cases []expectation)) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join("testdata", name)
			var cases []expectation
			if err := json.Unmarshal(testkit.Must(os.ReadFile(filepath.Join(dir, "expected.json"))), &cases); err != nil || len(cases) == 0 {
				t.Fatalf("%d cases, %v", len(cases), err)
			}
			test(t, testkit.Must(seq2seq.Load(dir, opts)), cases)
		})
	}
}

// logitErrors feeds a target token by token, and returns the largest and the relative root-mean-square error.
func logitErrors(t *testing.T, m *seq2seq.Model, c expectation) (largest, relative float64) {
	scorer := testkit.Must(m.Scorer(c.SourceIDs))
	tokens := append(m.Prompt(), c.TargetIDs...)
	var squares, sizes float64
	for i, want := range c.Logits {
		got := testkit.Must(scorer.Score(t.Context(), []beam.Row{{Parent: min(i, 1) - 1, Tokens: tokens[:i+1]}}))
		if len(got) != len(want) || len(got) != m.VocabSize() {
			t.Fatalf("%d logits, want %d", len(got), len(want))
		}
		for j := range want {
			d := float64(got[j] - want[j])
			largest, squares, sizes = max(largest, math.Abs(d)), squares+d*d, sizes+float64(want[j]*want[j])
		}
	}
	return largest, math.Sqrt(squares / sizes)
}

func TestLogitsEqualTransformers(t *testing.T) {
	eachFixture(t, seq2seq.Options{}, func(t *testing.T, m *seq2seq.Model, cases []expectation) {
		for _, c := range cases {
			if got := m.Encode(c.Source); !slices.Equal(got, c.SourceIDs) {
				t.Errorf("%q encodes as %v, want %v", c.Source, got, c.SourceIDs)
			}
			if largest, _ := logitErrors(t, m, c); !(largest < 2e-4) {
				t.Errorf("%q: a logit is off by %g", c.Source, largest)
			}
		}
	})
}

func TestInt8StaysClose(t *testing.T) {
	eachFixture(t, seq2seq.Options{Precision: seq2seq.Int8}, func(t *testing.T, m *seq2seq.Model, cases []expectation) {
		for _, c := range cases {
			if _, relative := logitErrors(t, m, c); !(relative > 1e-4 && relative < 0.15) {
				t.Errorf("%q: relative error %g, want that of 8 bits", c.Source, relative)
			}
		}
	})
}

// wander returns the next rows of an erratic search: parents repeat, change
// order, vanish, are -1 or lie, and rows jump back or ahead.
func wander(rng *rand.Rand, m *seq2seq.Model, inputs int, last []beam.Row) []beam.Row {
	rows := make([]beam.Row, 1+rng.IntN(6))
	for i := range rows {
		row := beam.Row{Input: rng.IntN(inputs), Parent: -1, Tokens: m.Prompt()}
		if len(last) > 0 && rng.IntN(10) > 0 {
			parent := rng.IntN(len(last))
			row = beam.Row{Input: last[parent].Input, Parent: parent, Tokens: slices.Clone(last[parent].Tokens)}
		}
		if rng.IntN(6) == 0 || len(row.Tokens) > 20 {
			row.Parent, row.Tokens = rng.IntN(9)-1, row.Tokens[:1+rng.IntN(min(len(row.Tokens), 20))]
		}
		for range []int{0, 1, 1, 1, 1, 3}[rng.IntN(6)] {
			row.Tokens = append(row.Tokens, 5+rng.IntN(3))
		}
		rows[i] = row
	}
	slices.SortStableFunc(rows, func(a, b beam.Row) int { return a.Input - b.Input })
	return rows
}

func TestCacheAndBatchChangeNothing(t *testing.T) {
	for _, precision := range []seq2seq.Precision{seq2seq.Full, seq2seq.Int8} {
		eachFixture(t, seq2seq.Options{Precision: precision}, func(t *testing.T, m *seq2seq.Model, cases []expectation) {
			sources := [][]int{cases[0].SourceIDs, cases[1].SourceIDs}
			cached, rng := testkit.Must(m.Scorer(sources...)), rand.New(rand.NewPCG(3, 4))
			var rows []beam.Row
			for step := range 40 {
				rows = wander(rng, m, len(sources), rows)
				got := testkit.Must(cached.Score(t.Context(), rows))
				for i, row := range rows {
					want := testkit.Must(testkit.Must(m.Scorer(sources[row.Input])).Score(t.Context(), []beam.Row{{Parent: -1, Tokens: row.Tokens}}))
					if !slices.Equal(got[i*len(want):][:len(want)], want) {
						t.Fatalf("step %d, row %+v differs from a fresh Scorer's", step, row)
					}
				}
			}
		})
	}
}

// Inputs that join a batch take over the storage of those that left, which may then come back.
func TestRefillingChangesNothing(t *testing.T) {
	eachFixture(t, seq2seq.Options{}, func(t *testing.T, m *seq2seq.Model, cases []expectation) {
		var sources [][]int
		for i := range 24 {
			ids := cases[i%2].SourceIDs
			sources = append(sources, ids[i%len(ids):])
		}
		prompts := slices.Repeat([][]int{m.Prompt()}, len(sources))
		opts := beam.Options{Width: 2, PerInput: func(i int, o *beam.Options) { o.MaxLen = 1 + i*5%7 }}
		want := testkit.Must(beam.SearchBatch(t.Context(), testkit.Must(m.Scorer(sources...)), prompts, opts))
		scorer := testkit.Must(m.Scorer(sources...))
		for _, opts.MaxRows = range []int{6, 0} {
			if got := testkit.Must(beam.SearchBatch(t.Context(), scorer, prompts, opts)); !reflect.DeepEqual(got, want) {
				t.Errorf("with MaxRows %d: got %+v, want %+v", opts.MaxRows, got, want)
			}
		}
	})
}

// expiring is cancelled after its Err has been read a number of times.
type expiring struct {
	context.Context
	left int
}

func (c *expiring) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestScorerWorksAfterCancellation(t *testing.T) {
	eachFixture(t, seq2seq.Options{}, func(t *testing.T, m *seq2seq.Model, cases []expectation) {
		rows := []beam.Row{{Parent: -1, Tokens: append(m.Prompt(), 5, 6)}}
		want := testkit.Must(testkit.Must(m.Scorer(cases[0].SourceIDs)).Score(t.Context(), rows))
		for checks := 0; ; checks++ {
			scorer := testkit.Must(m.Scorer(cases[0].SourceIDs))
			_, err := scorer.Score(&expiring{t.Context(), checks}, rows)
			if err == nil && checks > 1 {
				break
			}
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("after %d checks: %v", checks, err)
			}
			if !slices.Equal(testkit.Must(scorer.Score(t.Context(), rows)), want) {
				t.Fatalf("cancelling after %d checks spoils the cache", checks)
			}
		}
	})
}

func TestGoroutinesShareAModel(t *testing.T) {
	m := testkit.Must(seq2seq.Load("testdata/bart", seq2seq.Options{}))
	score := func() []float32 {
		return testkit.Must(testkit.Must(m.Scorer(m.Encode("the harbour"))).Score(t.Context(), []beam.Row{{Parent: -1, Tokens: append(m.Prompt(), 7, 8)}}))
	}
	procs := runtime.GOMAXPROCS(1)
	want := score()
	runtime.GOMAXPROCS(max(procs, 4))
	defer runtime.GOMAXPROCS(procs)
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			for range 30 {
				if !slices.Equal(score(), want) {
					t.Error("logits depend on other goroutines")
				}
			}
		})
	}
	wg.Wait()
}

func TestBadTokens(t *testing.T) {
	m := testkit.Must(seq2seq.Load("testdata/t5", seq2seq.Options{}))
	long := append(slices.Repeat([]int{5}, 599), 1)
	for phrase, sources := range map[string][][]int{
		"the source has 600 tokens, and the model takes at most 512": {long},
		"source 1 has no tokens":                                     {{1}, {}},
		"has token -1, outside the vocabulary":                       {{-1}},
		"has token 1000000, outside the vocabulary":                  {{1000000}},
	} {
		_, err := m.Scorer(sources...)
		testkit.WantError(t, err, phrase)
	}
	if cut := m.Truncate(long); !slices.Equal(cut, long[600-512:]) || long[511] != 5 {
		t.Errorf("Truncate gives %d tokens ending in %d", len(cut), cut[len(cut)-1])
	}

	scorer := testkit.Must(m.Scorer(m.Truncate(long)))
	for phrase, row := range map[string]beam.Row{
		"row 0 is for input 1, but there are 1": {Input: 1, Tokens: m.Prompt()},
		"row 0 has no tokens":                   {},
		"row 0 has token 1000000":               {Tokens: []int{0, 1000000}},
	} {
		_, err := scorer.Score(t.Context(), []beam.Row{row})
		testkit.WantError(t, err, phrase)
	}
	if logits, err := scorer.Score(t.Context(), nil); len(logits) > 0 || err != nil {
		t.Errorf("no rows give %d logits, %v", len(logits), err)
	}

	bart := testkit.Must(seq2seq.Load("testdata/bart", seq2seq.Options{}))
	_, err := testkit.Must(bart.Scorer([]int{0, 2})).Score(t.Context(), []beam.Row{{Parent: -1, Tokens: make([]int, 2000)}})
	testkit.WantError(t, err, "row 0 has 2000 tokens, and the model takes at most")
}
