package smoothing

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/cmd/plumb/internal/translator"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/seq2seq"
	"github.com/plumb/plumb/smoothing"
)

var update = flag.Bool("update", false, "rewrite the saved results in testdata")

// numbers returns n lines of English number words, with the same in German. Every fourth says
// only "many", for one of so many translations that a smoothed model prefers the empty one.
func numbers(n int, seed uint64) (pairs []Pair) {
	english, german := strings.Fields("one two three four five six"), strings.Fields("eins zwei drei vier fünf sechs")
	rng := rand.New(rand.NewPCG(seed, 0))
	for line := range n {
		var source, reference []string
		for _, i := range rng.Perm(len(english))[:1+rng.IntN(2)] {
			source, reference = append(source, english[i]), append(reference, german[i])
		}
		if line%4 == 3 {
			source, reference = []string{"many"}, nil
			for range 5 {
				reference = append(reference, german[rng.IntN(len(german))])
			}
		}
		pairs = append(pairs, Pair{strings.Join(source, " "), strings.Join(reference, " ")})
	}
	return pairs
}

func loadModel(t testing.TB, name string) *seq2seq.Model {
	t.Helper()
	model, err := seq2seq.Load(name, seq2seq.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// trainModel returns a translator of numbers that is smoothed by 0.1.
func trainModel(t *testing.T) *seq2seq.Model {
	t.Helper()
	var text translator.Corpus
	for _, p := range numbers(150, 1) {
		text.Sources, text.Targets = append(text.Sources, p.Source), append(text.Targets, p.Reference)
	}
	opts, dir := translator.DefaultOptions(), t.TempDir()
	opts.Shape = translator.Shape{Layers: 1, Width: 16, Heads: 1, FeedForward: 16}
	opts.Pieces, opts.Epochs, opts.Batch, opts.Warmup, opts.Rate = 36, 15, 50, 10, 0.02
	trainer, err := translator.Open(t.Context(), dir, text, translator.Corpus{},
		smoothing.Scheme{Alpha: opts.Alpha}.Loss, opts)
	if err == nil {
		err = trainer.Run(t.Context(), func(translator.Progress) {})
	}
	if err != nil {
		t.Fatal(err)
	}
	return loadModel(t, dir)
}

func smallConfig(t *testing.T, model *seq2seq.Model) Config {
	return Config{Dir: t.TempDir(), Model: model, Test: numbers(10, 2), Widths: []int{6, 2}, Deltas: []float64{1}}
}

func mustRun(t *testing.T, c Config) []report.Table {
	t.Helper()
	tables, err := Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return tables
}

func tableNamed(t *testing.T, tables []report.Table, title string) report.Table {
	t.Helper()
	i := slices.IndexFunc(tables, func(table report.Table) bool { return strings.HasPrefix(table.Title, title) })
	if i < 0 {
		t.Fatalf("no table is called %q", title)
	}
	return tables[i]
}

func testExactLater(t *testing.T, c Config) {
	c.NoExact = true
	without := mustRun(t, c)
	c.NoExact = false
	with := mustRun(t, c)
	c.Dir = t.TempDir()
	if atOnce := mustRun(t, c); len(without) != len(with)-1 || report.Markdown(with...) != report.Markdown(atOnce...) {
		t.Errorf("%d tables without exact search, and then\n%s\nwant\n%s", len(without), report.Markdown(with...),
			report.Markdown(atOnce...))
	}
}

func testLeavesOut(t *testing.T, c Config) {
	c.Validation, c.ROUGE = numbers(3, 3), true
	all := mustRun(t, c)
	c.Dir, c.NoLists = t.TempDir(), true
	few := mustRun(t, c)
	if got, want := tableNamed(t, few, "Table 1:"), tableNamed(t, all, "Table 1:"); len(few) != len(all)-5 ||
		!reflect.DeepEqual(got, want) {
		t.Errorf("with no lists, %d of %d tables and %v; want %v", len(few), len(all), got, want)
	}
	rows := tableNamed(t, few, "ROUGE").Rows
	own := rows[len(rows)-1]
	same := func(row []string) bool { return slices.Equal(row, own) }
	if own[0] != string(checkpoint) || own[6] == "0.0" || !slices.ContainsFunc(tableNamed(t, all, "ROUGE").Rows, same) {
		t.Errorf("with no lists, ROUGE ends in %v; want the checkpoint's settings, as the whole study has them", own)
	}
}

func TestStudy(t *testing.T) {
	model := trainModel(t)
	for name, test := range map[string]func(*testing.T, Config){
		"agrees with direct searches":          testAgreesWithDirectSearches,
		"resumes":                              testResumes,
		"chooses on validation text":           testChoosesOnValidation,
		"simulation has the model as is":       testSimulation,
		"adds exact search later":              testExactLater,
		"sampling agrees with direct searches": testSampling,
		"confidence is the model's":            testConfidence,
		"leaves out the lists":                 testLeavesOut,
		"refuses":                              testRefuses,
	} {
		t.Run(name, func(t *testing.T) { test(t, smallConfig(t, model)) })
	}
}

// The study shares rows between searches, and spares most exact ones. Here each is run on its own.
func testAgreesWithDirectSearches(t *testing.T, c Config) {
	c.Simulate = 0.7
	tables, anyEmpty := mustRun(t, c), false
	for column, delta := range []float64{0, 1} {
		var outputs strings.Builder
		var mass, found, empty float64
		for _, p := range c.Test {
			search := func(f func(context.Context, beam.Scorer, []int, beam.Options) (beam.Result, error), width,
				n int) []beam.Hypothesis {
				source := c.Model.Encode(p.Source)
				scorer, _ := c.Model.Scorer(source)
				scorer = smoothing.Scheme{Alpha: c.Simulate}.Wrap(scorer)
				opts := beam.Options{Width: width, NBest: n, MaxLen: 2*len(source) + 10,
					EOS: c.Model.SearchOptions().EOS}
				result, err := f(t.Context(), debias.New(delta/float64(c.Model.VocabSize())).Wrap(scorer),
					c.Model.Prompt(), opts)
				if err != nil {
					t.Fatal(err)
				}
				return result.Hypotheses
			}
			fmt.Fprintln(&outputs, c.Model.Decode(search(beam.Search, 6, 1)[0].Tokens))
			for _, h := range search(beam.Search, 6, 6) {
				if !h.Finished {
					continue
				}
				mass += math.Exp(h.LogProb)
				if c.Model.Decode(h.Tokens) == p.Reference {
					found++
				}
			}
			if len(search(beam.Exact, 6, 1)[0].Tokens) == 1 {
				empty++
			}
		}
		n := float64(len(c.Test))
		calibration := tableNamed(t, tables, "Table 2").Rows
		got := []string{calibration[0][2+column], calibration[1][2+column],
			tableNamed(t, tables, "Exact").Rows[0][2+column]}
		if want := []string{fraction(mass / n), fraction(found / n), percent(empty / n)}; !slices.Equal(got, want) {
			t.Errorf("delta %v/V: the mass, references found and empty outputs are %v; want %v", delta, got, want)
		}
		saved, err := os.ReadFile(filepath.Join(c.Dir, "outputs",
			fmt.Sprintf("simulation-0.7_width6_delta%g_list.txt", delta)))
		if string(saved) != outputs.String() {
			t.Errorf("delta %v/V: the outputs are %q, error %v; want %q", delta, saved, err, outputs.String())
		}
		anyEmpty = anyEmpty || empty > 0
	}
	if !anyEmpty {
		t.Error("no likeliest output is empty, so exact search went untested")
	}
}

func testResumes(t *testing.T, c Config) {
	want := report.Markdown(mustRun(t, c)...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c.Dir = t.TempDir()
	c.Progress = func(_ string, done, _ int) {
		if done == 4 {
			cancel()
		}
	}
	if _, err := Run(ctx, c); !errors.Is(err, context.Canceled) {
		t.Fatalf("error %v; want a cancelled run", err)
	}
	saved, err := loadResults(c.Dir)
	if err != nil || len(saved.Outcomes) != 4 {
		t.Fatalf("saved %+v, error %v; want 4 sentences", saved, err)
	}
	if got := report.Markdown(mustRun(t, c)...); got != want {
		t.Errorf("the resumed study gives\n%s\nwant\n%s", got, want)
	}

	// A saved outcome is used, and not searched for again.
	saved.Outcomes[c.sentences(c.Test)[0].key]["model_width2_delta0_plain"] = outcome{Text: "planted"}
	if err := saved.save(c.Dir); err != nil {
		t.Fatal(err)
	}
	mustRun(t, c)
	if got, _ := os.ReadFile(filepath.Join(c.Dir, "outputs", "model_width2_delta0_plain.txt")); !bytes.HasPrefix(got,
		[]byte("planted\n")) {
		t.Errorf("the outputs are %q; want the saved one first", got)
	}
}

func testChoosesOnValidation(t *testing.T, c Config) {
	c.Validation, c.Sample, c.ROUGE = numbers(6, 3), 5, true
	first := mustRun(t, c)
	c.Test = numbers(3, 4)
	second := mustRun(t, c)
	const title = "Remedies: BLEU on the validation"
	if a, b := report.Markdown(tableNamed(t, first, title)), report.Markdown(tableNamed(t, second, title)); a != b {
		t.Errorf("the choice depends on the test set:\n%s\n%s", a, b)
	}
	if rows := tableNamed(t, first, "Remedies: BLEU on the test").Rows; len(rows) != 3*(len(families)+1) {
		t.Errorf("the remedies are %v; want each family and the checkpoint's settings, at three deltas", rows)
	}
	if rows := tableNamed(t, first, "ROUGE").Rows; len(rows) != 13 || rows[0][3] == "0.0" {
		t.Errorf("ROUGE is %v; want 13 rows of scores", rows)
	}
}

func testSimulation(t *testing.T, c Config) {
	asIs := tableNamed(t, mustRun(t, c), "Table 2").Rows[0][1]
	c.Simulate = 0.3
	if masses := tableNamed(t, mustRun(t, c), "Table 2").Rows[0]; masses[1] != asIs || masses[2] >= asIs {
		t.Errorf("the masses are %v; want %s for No-LS, and less when smoothed", masses, asIs)
	}
}

func testRefuses(t *testing.T, started Config) {
	started.Sample = 1
	mustRun(t, started)
	for want, change := range map[string]func(*Config){
		"another checkpoint":  func(c *Config) { c.Model = loadModel(t, "../../../../../seq2seq/testdata/marian") },
		"no line with both":   func(c *Config) { c.Test = []Pair{{"one", " "}, {"", "eins"}} },
		"want 1 to 1000":      func(c *Config) { c.Widths = []int{4, 1001} },
		"at least one width":  func(c *Config) { c.Widths = nil },
		"delta 100/V is not":  func(c *Config) { c.Deltas = []float64{100} },
		"to simulate is NaN":  func(c *Config) { c.Simulate = math.NaN() },
		"no unsmoothed model": func(c *Config) { c.Simulate, c.Unsmoothed = 0.1, c.Model },
	} {
		c := started
		change(&c)
		if _, err := Run(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v; want one with %q", err, want)
		}
	}
}

func TestSplitByLength(t *testing.T) {
	var sentences []sentence
	for _, length := range []int{9, 1, 3, 3, 3, 3, 2, 20, 3, 7} {
		sentences = append(sentences, sentence{key: strings.Repeat("x", length)})
	}
	names, buckets := splitByLength(sentences, func(s sentence) int { return len(s.key) })
	var got []string
	for i, name := range names {
		got = append(got, fmt.Sprint(name, ": ", len(buckets[i])))
	}
	if want := []string{"1–2: 2", "3–3: 5", "4–7: 1", "8–20: 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestReadsEachVersion(t *testing.T) {
	x, how := Config{}.sentences([]Pair{{"one", "eins"}})[0], setting{&system{name: "model"}, 200, 0.5,
		remedy{rewarded, 1.5}}
	first := outcome{Text: "eins", Unfinished: true, Mass: 0.25, HasReference: true}
	second := outcome{Texts: []string{"eins", ""}, Guesses: []guess{{0.5, true}}}
	if *update {
		r := newResults()
		r.claim("model", 12.5, false)
		r.put(x, how, second)
		if err := errors.Join(os.MkdirAll("testdata/version3", 0o777), r.save("testdata/version3")); err != nil {
			t.Fatal(err)
		}
	}
	for dir, want := range map[string]outcome{"testdata": first, "testdata/version2": second, "testdata/version3": second} {
		r, err := loadResults(dir)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := r.get(x, how); !reflect.DeepEqual(got, want) || r.claim("model", 12.52, false) ||
			!r.claim("model", 12.5001, false) {
			t.Errorf("%s: read %+v; want %+v, under the fingerprint 12.5", dir, r, want)
		}
		// A study in int8 goes on although that now rounds differently, and is then held to today's fingerprint.
		r = testkit.Must(loadResults(dir))
		early := dir != "testdata/version3"
		if r.claim("model", 13, true) || r.claim("model", 12.52, true) != early || r.claim("model", 12.54, true) {
			t.Errorf("%s: in int8 the fingerprints are %+v", dir, r.Fingerprints)
		}
	}
}

func FuzzParseResults(f *testing.F) {
	f.Add([]byte(`{"fingerprints":{"model":1},"outcomes":{"a":{"b":{"text":"c"}},"d":null}}`))
	f.Add([]byte(`null`))
	f.Fuzz(func(t *testing.T, section []byte) {
		var data bytes.Buffer
		if err := resultsFormat.Write(&data, store.Bytes("results", section)); err != nil {
			t.Skip()
		}
		file, err := resultsFormat.Parse(data.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		r, err := parseResults(file)
		if err != nil {
			return
		}
		x, how := sentence{key: "d"}, setting{system: &system{}}
		r.claim("new", 1, false)
		r.put(x, how, outcome{Text: "kept"})
		if got, _ := r.get(x, how); got.Text != "kept" {
			t.Errorf("read back %+v", got)
		}
	})
}
