package smoothing

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/debias"
)

// The study runs all of a source's trials as one batch. Here one is run on its own.
func testSampling(t *testing.T, c Config) {
	rivals, err := ParseRivals("top-k=1/30,delta=0.05")
	c.Validation, c.Fitted = numbers(8, 3), new(debias.Setting)
	if err != nil || c.Fitted.UnmarshalText([]byte("search=0.01,sample=0.05")) != nil {
		t.Fatal(err)
	}
	sampling := Sampling{Draws: 8, PlainDraws: 2, Rivals: rivals}
	tables, err := RunSampling(t.Context(), c, sampling)
	if err != nil {
		t.Fatal(err)
	}
	if text := report.Markdown(tableNamed(t, tables, "Sampling: the test")); strings.Count(text,
		"consensus of 8, top-k") != 1 {
		t.Errorf("want the one top-k that validation chose:\n%s", text)
	}
	saved, _ := loadResults(c.Dir)
	for _, x := range c.sentences(c.Test) {
		fitted := trial{remedy{method: drawFitted}, 8, "sample=0.05,end=0.05"}
		opts := c.Model.SearchOptions()
		opts.NBest, opts.Sampling = 8, fitted.sampling(x)
		scorer, _ := c.Model.Scorer(c.Model.Encode(x.Source))
		result, err := beam.Search(t.Context(), c.Fitted.Wrap(scorer, opts), c.Model.Prompt(), opts)
		got, _ := saved.get(x, fitted)
		if err != nil || !slices.EqualFunc(got.Texts, result.Hypotheses,
			func(text string, h beam.Hypothesis) bool { return text == tidy(c.Model.Decode(h.Tokens)) }) {
			t.Errorf("%q: the study drew %q, and a search %v; error %v", x.Source, got.Texts, result.Hypotheses, err)
		}

		scored, _ := beam.Score(t.Context(), scorer, c.Model.Prompt(), c.Model.EncodeTarget(x.Reference),
			beam.Options{})
		followed, _ := saved.get(x, trial{remedy: remedy{method: followPlain}})
		if !slices.EqualFunc(followed.Guesses, scored.TokenLogProbs, func(g guess, logProb float64) bool {
			return g.Right == (float64(g.Confidence) < math.Exp(logProb)+1e-5)
		}) {
			t.Errorf("%q: the guesses are %v, and the reference has %v", x.Source, followed.Guesses,
				scored.TokenLogProbs)
		}
	}
	c.ROUGE = true
	tables, err = RunSampling(t.Context(), c, sampling)
	if err != nil || !strings.Contains(report.Markdown(tables...), "Lsum") {
		t.Errorf("as summaries, got %v and %v", tables, err)
	}
}

func testConfidence(t *testing.T, c Config) {
	c.NoExact = true
	mustRun(t, c)
	saved, _ := loadResults(c.Dir)
	right := 0
	for _, x := range c.sentences(c.Test) {
		o, _ := saved.get(x, setting{&system{name: "model"}, 2, 0, remedy{method: confident}})
		if !o.Guesses[0].Right {
			continue
		}
		right++
		scorer, _ := c.Model.Scorer(c.Model.Encode(x.Source))
		h, _ := beam.Score(t.Context(), scorer, c.Model.Prompt(), c.Model.EncodeTarget(x.Reference), beam.Options{})
		product := math.Exp(h.TokenLogProbs[len(h.Tokens)-1]) // the end token is in no word
		for _, word := range o.Guesses[1:] {
			product *= float64(word.Confidence)
		}
		if want := math.Exp(h.LogProb); len(o.Guesses) != 1+len(strings.Fields(x.Reference)) ||
			math.Abs(product-want)+math.Abs(float64(o.Guesses[0].Confidence)-want) > 1e-4 {
			t.Errorf("%q has the guesses %v, and the probability %v", x.Reference, o.Guesses, want)
		}
	}
	if right == 0 {
		t.Error("no output is its reference")
	}
}

func TestCalibrationError(t *testing.T) {
	// The gaps are 0.25 in a bin of two and 0 in a bin of one.
	got := calibrationCells([]guess{{0.25, true}, {0.25, false}, {1, true}})
	if want := []string{"0.500", "0.667", "0.167"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzParseRivals(f *testing.F) {
	for _, list := range []string{DefaultRivals, "none", "top-k=0.5", "top-p=2", "typical=1", "delta="} {
		f.Add(list)
	}
	f.Fuzz(func(t *testing.T, list string) {
		rivals, _ := ParseRivals(list)
		for _, r := range rivals {
			if err := (beam.Options{Sampling: trial{remedy: remedy(r)}.sampling(sentence{})}).Validate(); err != nil ||
				!(r.strength > 0) {
				t.Errorf("%q gave %v: %v", list, r, err)
			}
		}
	})
}
