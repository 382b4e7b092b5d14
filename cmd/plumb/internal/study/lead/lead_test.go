package lead

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/shuffle"
)

// corpus returns documents of six sentences whose reference is the first three.
func corpus(n int, seed uint64) []extractive.Sample {
	rng := rand.New(rand.NewPCG(seed, 0))
	samples := make([]extractive.Sample, n)
	for i := range samples {
		var sentences []string
		for _, k := range rng.Perm(6) {
			sentences = append(sentences, fmt.Sprintf("a%d b%[1]d", k))
		}
		samples[i] = extractive.Sample{Document: extractive.FromSentences(sentences),
			Reference: strings.Join(sentences[:3], "\n")}
	}
	return samples
}

var tinyData = Data{Train: corpus(4, 1), Validation: corpus(2, 2), Test: corpus(3, 3)}

func tinyConfig(dir string, progress func(int)) Config {
	c := Default()
	c.Hidden, c.EmbeddingSize, c.Seeds, c.Dir = 2, 2, 2, dir
	c.Progress, c.Logf = progress, func(string, ...any) {}
	return c
}

func TestStudyResumes(t *testing.T) {
	var documents atomic.Int64
	c := tinyConfig(t.TempDir(), func(n int) { documents.Add(int64(n)) })
	c.Jobs = 4
	want, err := Run(t.Context(), tinyData, c)
	if err != nil {
		t.Fatal(err)
	}
	if got := int(documents.Load()); got != 12*4 || got != c.Documents(tinyData) {
		t.Errorf("progress reached %d of %d, want 48", got, c.Documents(tinyData))
	}
	if row := want[0].Rows[0]; row[1] != "100.00" || row[3] != "0.00" {
		t.Errorf("Lead-3 in Table 2: %q, want all in the original order and nothing in reverse", row)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	steps := 0
	c = tinyConfig(t.TempDir(), func(n int) {
		if steps += n; steps == 11 { // within the second stage of the third run
			cancel()
		}
	})
	if _, err := Run(ctx, tinyData, c); !errors.Is(err, context.Canceled) {
		t.Fatalf("error %v, want a cancellation", err)
	}
	got, err := Run(t.Context(), tinyData, c)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatalf("after resuming: %v\n%s", err, diff)
	}

	c.Logf = func(format string, args ...any) { t.Errorf("a finished study did work: "+format, args...) }
	if _, err := Run(t.Context(), tinyData, c); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{TablesFile, FigureFile, "rnes-pretrain-1.model", "banditsum-kl-2.model"} {
		if _, err := os.Stat(filepath.Join(c.Dir, name)); err != nil {
			t.Error(err)
		}
	}
	c.Rate *= 2
	if _, err := Run(t.Context(), tinyData, c); err == nil || !strings.Contains(err.Error(), "Rate") {
		t.Errorf("with another rate in the same folder: %v", err)
	}
}

func TestSplitKeepsSelectionOutOfTraining(t *testing.T) {
	data := Data{Train: corpus(40, 1), Validation: corpus(3, 2)}
	train, selection := split(data)
	if diff := cmp.Diff(slices.Concat(data.Train, data.Validation),
		slices.Concat(train, selection)); len(train) != 38 || diff != "" {
		t.Errorf("%d to train on\n%s", len(train), diff)
	}
}

// constant scores each of three documents the same in every metric.
func constant(overlap float64, scores ...float64) measurement {
	return measurement{
		Perturbed: []float64{0.3268, 0.2281, 0.1794, 0.2767, 0.2768}, // the paper's Lead-3
		Test:      testScores{scores, scores, scores, overlap},
	}
}

func TestTables(t *testing.T) {
	r := &results{
		baselines: baselines{constant(1, 0.3, 0.2, 0.1), constant(0.2, 0.5, 0.5, 0.5), [3][]int{{0}, {1}, {2}}},
		bySystem:  map[*system][]measurement{},
	}
	for _, run := range (Config{Seeds: 2}).plan() {
		m := constant(0.8, 0.3, 0.3, 0.3)
		if gain := 0.02 * float64(run.seed); run.system == withKL {
			m = constant(0.6, 0.3+gain, 0.3+gain, 0.3+gain)
		}
		r.bySystem[run.system] = append(r.bySystem[run.system], m)
	}
	tables, err := r.tables()
	if err != nil {
		t.Fatal(err)
	}
	text := strings.Join(strings.Fields(report.Markdown(tables...)), " ")
	for _, row := range []string{
		"| Lead-3 | 32.68 | 22.81 | 17.94 | 27.67 | 27.68 | 25.76 | 5.00 |",
		"| BanditSum+KL | 33.00 | 33.00 | 33.00 | 33.00 | +13.00 | 60.0% | +3.00 (+3.00, +3.00) | <0.001 |",
		"| BanditSum+KL | 32.00, 60% | 34.00, 60% | 2.00 |",
		"| Lead-3 | 30.00 | 20.00 | 10.00 |",
	} {
		if !strings.Contains(text, row) {
			t.Errorf("no row %s in\n%s", row, report.Markdown(tables...))
		}
	}
}

func TestStagesTakeAsManyStepsAsOneRun(t *testing.T) {
	for _, s := range tested {
		for epochs := 1; epochs <= 4; epochs++ {
			stages, steps := s.stages(corpus(5, 1), epochs), 0
			for _, st := range stages {
				steps += st.epochs * len(st.samples)
			}
			first, last := stages[0], stages[len(stages)-1]
			if steps != 5*epochs || (first.perturbation == shuffle.Random) != s.pretrain || first.supervised != s.rnes {
				t.Errorf("%s, %d epochs: %d steps, starting with %v", s.name, epochs, steps, first.perturbation)
			}
			if last.supervised || last.perturbation != shuffle.Original {
				t.Errorf("%s does not end with reinforcement on the originals", s.name)
			}
		}
	}
}

func TestStoredScores(t *testing.T) {
	got, err := cached("testdata/v1.scores", "key", func() (measurement, error) {
		return measurement{}, errors.New("not found")
	})
	if diff := cmp.Diff(constant(0.5, 0.3, 0.2, 0.1), got); err != nil || diff != "" {
		t.Errorf("error %v\n%s", err, diff)
	}
}
