package rouge_test

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"strings"
	"testing"
	"unicode"

	"github.com/plumb/plumb/rouge"
)

var casesFile = flag.String("cases", "testdata/reference.jsonl",
	"the tools' figures, from scripts/parity/parity_metrics.py")

// A casesLine either starts a suite, with Pairs, or is a tool's run over them.
type casesLine struct {
	Name  string
	Pairs []casePair

	Options  caseOptions
	Metrics  []string
	Want     []figures // by pair
	Interval []figures // low, mid and high
}

type casePair struct {
	Candidate  string
	References []string
}

// figures holds precision, recall and F for each metric of a run.
type figures [][3]float64

type caseOptions struct {
	rouge.Options
	rouge.Bootstrap
	Profile, Combine string
	SMART            bool
}

var metricsByName = map[string]rouge.Metric{
	"rouge1": rouge.Rouge1, "rouge2": rouge.Rouge2, "rouge3": rouge.Rouge3, "rouge4": rouge.Rouge4,
	"rouge7": rouge.RougeN, "rougeL": rouge.RougeL, "rougeLsum": rouge.RougeLsum,
	"rougeW": rouge.RougeW, "rougeS": rouge.RougeS, "rougeSU": rouge.RougeSU,
}

func (run *casesLine) options() rouge.Options {
	o := run.Options.Options
	o.Profile = map[string]rouge.Profile{"google": rouge.Google, "perl": rouge.Perl}[run.Options.Profile]
	if run.Options.Combine == rouge.BestRecall.String() {
		o.Combine = rouge.BestRecall
	}
	if run.Options.SMART {
		o.StopWords = rouge.SMARTStopWords()
	}
	for _, name := range run.Metrics {
		o.Metrics |= metricsByName[name]
	}
	if o.Metrics&rouge.RougeN != 0 {
		o.Order = 7
	}
	return o
}

// distance returns the largest difference between got and want, and its metric.
func (run *casesLine) distance(got rouge.Scores, want figures) (largest float64, metric string) {
	for i, name := range run.Metrics {
		s := got.Get(metricsByName[name])
		for j, figure := range [...]float64{s.Precision, s.Recall, s.F} {
			if d := math.Abs(figure - want[i][j]); d > largest || math.IsNaN(d) {
				largest, metric = d, name
			}
		}
	}
	return largest, metric
}

func TestReferenceTools(t *testing.T) {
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
		t.Run(suite.Name+"/"+line.Name, func(t *testing.T) { checkRun(t, suite, &line) })
	}
	if runs == 0 {
		t.Error("no cases")
	}
}

func checkRun(t *testing.T, suite casesLine, run *casesLine) {
	const tolerance = 1e-9
	opts := run.options()
	s := newScorer(t, opts)
	opts.Profile = rouge.Unicode
	universal := newScorer(t, opts)

	items, largest := make([]rouge.Scores, len(suite.Pairs)), 0.0
	for i, p := range suite.Pairs {
		items[i] = s.Score(p.Candidate, p.References...)
		d, metric := run.distance(items[i], run.Want[i])
		largest = max(largest, d)
		if !(d <= tolerance) {
			t.Errorf("%q: %s is %v; want, of %v, %v", p, metric, items[i].Get(metricsByName[metric]), run.Metrics,
				run.Want[i])
		}
		if run.Options.Profile == "google" && isASCII(p.Candidate+strings.Join(p.References, "")) {
			if got := universal.Score(p.Candidate, p.References...); got != items[i] {
				t.Errorf("%q: Unicode gives %v, and Google %v", p, got, items[i])
			}
		}
	}
	t.Logf("%s, %s: %d pairs, largest difference %.2g", suite.Name, run.Name, len(items), largest)

	if run.Interval == nil {
		return
	}
	interval, err := s.Interval(items, run.Options.Bootstrap)
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range []rouge.Scores{interval.Low, interval.Mid, interval.High} {
		if d, metric := run.distance(got, run.Interval[i]); !(d <= tolerance) {
			t.Errorf("figure %d of the interval of %s is off by %g", i+1, metric, d)
		}
	}
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}
