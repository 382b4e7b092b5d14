package report

import (
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	table := Table{Title: "Scores", Header: []string{"model", "δ", "BLEU"}, Note: "Higher is better."}
	table.Add("a|b", "0.1", "7.25")
	table.Add("baseline")
	const want = `## Scores

| model    |   δ | BLEU |
| -------- | --: | ---: |
| a\|b     | 0.1 | 7.25 |
| baseline |     |      |

Higher is better.
`
	path := filepath.Join(t.TempDir(), "tables.md")
	if err := SaveTables(path, table, table); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != want+"\n"+want {
		t.Errorf("got\n%s\nwant twice\n%s", got, want)
	}
}

var chart = Chart{
	Title: "By length", XLabel: "words", YLabel: "BLEU", Categories: []string{"short", "middling", "long"},
	Series: []Series{{Name: "ours", Y: []float64{1, 3, 2}},
		{Name: "plain", X: []float64{0, 2}, Y: []float64{2, 2}, Baseline: true}},
}

func TestSVGHasOneLegend(t *testing.T) {
	path := filepath.Join(t.TempDir(), "figure.svg")
	if err := SaveFigure(path, chart, chart,
		Chart{Bars: true, Series: []Series{{Name: "theirs", Y: []float64{1}}}}); err != nil {
		t.Fatal(err)
	}
	svg, _ := os.ReadFile(path)
	for label, want := range map[string]int{"By length": 2, "middling": 2, "ours": 1, "plain": 1, "theirs": 1} {
		if got := strings.Count(string(svg), ">"+label+"<"); got != want {
			t.Errorf("%q appears %d times, want %d", label, got, want)
		}
	}
}

func TestPNG(t *testing.T) {
	path := filepath.Join(t.TempDir(), "figure.PNG")
	if err := SaveFigure(path, chart); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := png.Decode(file); err != nil {
		t.Error(err)
	}
}

func TestBadFigureWritesNothing(t *testing.T) {
	dir := t.TempDir()
	for name, charts := range map[string][]Chart{
		"format.gif": {chart},
		"empty.svg":  nil,
		"uneven.svg": {{Series: []Series{{X: []float64{1}, Y: []float64{1, 2}}}}},
		"ends.svg":   {{Series: []Series{{Y: []float64{1, 2}, Low: []float64{0}, High: []float64{2}}}}},
		"nan-end.svg": {{Bars: true,
			Series: []Series{{Y: []float64{1}, Low: []float64{0}, High: []float64{math.NaN()}}}}},
		"nan.svg": {{Series: []Series{{Y: []float64{math.NaN()}}}}},
	} {
		if err := SaveFigure(filepath.Join(dir, name), charts...); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: error %v", name, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestTicksAreRound(t *testing.T) {
	for want, span := range map[string][2]float64{
		"0 5 10 15 20 25 30":                  {1, 30},
		"0 20 40 60 80 100":                   {0, 100.00000000001},
		"-0.2 -0.1 0.0 0.1 0.2 0.3":           {-0.17, 0.3},
		"31.0 31.5 32.0 32.5 33.0":            {31.07, 32.9},
		"0.0 0.2 0.4 0.6 0.8 1.0":             {0, 0},
		"90 95 100 105 110":                   {100, 100},
		"10000 20000 30000 40000 50000 60000": {13000, 58000},
	} {
		from, to, ticks := roundAxis(span[0], span[1])
		var labels []string
		for _, tick := range ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want || from > span[0] || to < span[1] {
			t.Errorf("%v: got %s, on an axis from %v to %v; want %s", span, got, from, to, want)
		}
	}
}

func TestAxisHoldsBarsAndIntervals(t *testing.T) {
	c := Chart{Categories: []string{"a", "b"},
		Series: []Series{{Y: []float64{31, 33}, Low: []float64{30, 32}, High: []float64{32, 38}}}}
	for bars, want := range map[bool][2]float64{false: {30, 38}, true: {0, 40}} {
		c.Bars = bars
		p, err := c.plot(newLegend())
		if err != nil {
			t.Fatal(err)
		}
		if got := [2]float64{p.Y.Min, p.Y.Max}; got != want {
			t.Errorf("with Bars %v, the axis spans %v, want %v", bars, got, want)
		}
	}
}
