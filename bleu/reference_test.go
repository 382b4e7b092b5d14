package bleu_test

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/plumb/plumb/bleu"
)

var casesFile = flag.String("cases", "testdata/reference.jsonl",
	"SacreBLEU's figures, from scripts/parity/parity_metrics.py")

// A casesLine either starts a suite, with Pairs, or is a run of SacreBLEU over them.
type casesLine struct {
	Name  string
	Pairs []casePair

	BLEU      *caseOptions
	ChrF      *bleu.ChrFOptions
	Signature string
	Want      [][]float64 // by pair
	Corpus    []float64
}

type casePair struct {
	Candidate  string
	References []string
}

type caseOptions struct {
	bleu.Options
	Tokenize, Smooth string
}

func (c caseOptions) resolve() bleu.Options {
	for c.Tokenizer <= bleu.TokenizeNone && c.Tokenizer.String() != c.Tokenize {
		c.Tokenizer++
	}
	for c.Smoothing <= bleu.SmoothNone && c.Smoothing.String() != c.Smooth {
		c.Smoothing++
	}
	return c.Options
}

func TestReferenceTool(t *testing.T) {
	f, err := os.Open(*casesFile)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var suite casesLine
	runs := 0
	for d := json.NewDecoder(f); d.More(); {
		var line casesLine
		if err := d.Decode(&line); err != nil {
			t.Fatal(err)
		}
		if line.Pairs != nil {
			suite = line
			continue
		}
		runs++
		t.Run(suite.Name+"/"+line.Name, func(t *testing.T) { checkRun(t, suite, line) })
	}
	if runs == 0 {
		t.Error("no cases")
	}
}

func checkRun(t *testing.T, suite, run casesLine) {
	largest := 0.0
	check := func(what any, got, want []float64) {
		for i := range want {
			d := math.Abs(got[i] - want[i])
			largest = max(largest, d)
			if !(d <= 1e-9) {
				t.Errorf("%q: got %v, want %v", what, got, want)
				return
			}
		}
	}

	var signature string
	if run.BLEU != nil {
		s := newScorer(t, run.BLEU.resolve())
		var total bleu.Stats
		for i, p := range suite.Pairs {
			check(p, figuresOf(s.Score(p.Candidate, p.References...)), run.Want[i])
			total.Add(s.Stats(p.Candidate, p.References...))
		}
		check("corpus", figuresOf(s.Corpus(total)), run.Corpus)
		signature = s.Signature(total)
	} else {
		c := newChrF(t, *run.ChrF)
		var total bleu.ChrFStats
		for i, p := range suite.Pairs {
			check(p, []float64{c.Score(p.Candidate, p.References...)}, run.Want[i])
			total.Add(c.Stats(p.Candidate, p.References...))
		}
		check("corpus", []float64{c.Corpus(total)}, run.Corpus)
		signature = c.Signature(total)
	}

	got, _, _ := strings.Cut(signature, "|version:")
	want, _, _ := strings.Cut(run.Name+"|"+run.Signature, "|version:")
	if got != want {
		t.Errorf("signature %s, want %s", got, want)
	}
	t.Logf("%s, %s: %d pairs, largest difference %.2g", suite.Name, want, len(suite.Pairs), largest)
}

func figuresOf(s bleu.Score) []float64 {
	lengths := []float64{
		s.BLEU, s.BrevityPenalty, s.LengthRatio, float64(s.CandidateLength), float64(s.ReferenceLength),
	}
	return append(lengths, s.Precisions[:]...)
}
