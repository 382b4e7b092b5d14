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
	Series: []Series{{Name: "ours", Y: []float64{1, 3, 2}}, {Name: "plain", X: []float64{0, 2}, Y: []float64{2, 2}, Baseline: true}},
}

func TestSVGHasOneLegend(t *testing.T) {
	path := filepath.Join(t.TempDir(), "figure.svg")
	if err := SaveFigure(path, chart, chart); err != nil {
		t.Fatal(err)
	}
	svg, _ := os.ReadFile(path)
	for label, want := range map[string]int{"By length": 2, "middling": 2, "ours": 1, "plain": 1} {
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
		"nan.svg":    {{Series: []Series{{Y: []float64{math.NaN()}}}}},
	} {
		if err := SaveFigure(filepath.Join(dir, name), charts...); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: error %v", name, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}
