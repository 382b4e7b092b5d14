package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/extractive/banditsum"
	"github.com/plumb/plumb/extractive/rnes"
)

const neuralCorpus = `{"article": "We met at noon. Lunch was late. It rained. Sales rose.", "highlights": "Sales rose."}
{"article": "We ran tests. The fix holds. Logs are kept. All went home.", "highlights": "The fix holds."}
{"article": "Too short.", "highlights": "Short."}
`

func trainTiny(t *testing.T, model, out string, flags ...string) outcome {
	t.Helper()
	return runPlumb(t, neuralCorpus, append([]string{"train", model, "-hidden", "4", "-embedding-size", "2", "-out", out}, flags...)...)
}

func TestTrainNeural(t *testing.T) {
	validation, vectors := tempFile(t, "val.jsonl", neuralCorpus), tempFile(t, "glove.txt", "sales 1 2\nfix 3 4\n")
	for model, load := range map[string]func(string) error{
		"banditsum": func(path string) error { _, err := banditsum.Load(path); return err },
		"rnes":      func(path string) error { _, err := rnes.Load(path); return err },
	} {
		out := filepath.Join(t.TempDir(), "model")
		run := trainTiny(t, model, out, "-validation", validation, "-vectors", vectors)
		if got := run.succeeds(t); !strings.Contains(got, "after 12 documents") {
			t.Errorf("%s: output %q", model, got)
		}
		run.fails(t, exitOK, "vectors for 2 words", "skipped 1 of 3", "12 of 12 documents", "lead overlap")
		if err := load(out); err != nil {
			t.Error(err)
		}
	}
}

const tinyEncoder = "../../extractive/embed/testdata/older"

func TestTrainNeuralFromAnEncoder(t *testing.T) {
	for _, model := range []string{"banditsum", "rnes"} {
		with, without := filepath.Join(t.TempDir(), "model"), filepath.Join(t.TempDir(), "model")
		trainTiny(t, model, with, "-vectors", tinyEncoder, "-embedding-size", "200").fails(t, exitFailure, "fewer than the embedding size")
		trainTiny(t, model, with, "-vectors", "glove.6B.txt").fails(t, exitFailure, "stat glove.6B.txt")
		trainTiny(t, model, with, "-vectors", tinyEncoder).succeeds(t)
		trainTiny(t, model, without).succeeds(t)
		a, _ := os.ReadFile(with)
		if b, _ := os.ReadFile(without); string(a) == string(b) {
			t.Errorf("%s: the vectors changed nothing", model)
		}
	}
}

func TestTrainNeuralResumes(t *testing.T) {
	staged, whole := filepath.Join(t.TempDir(), "model"), filepath.Join(t.TempDir(), "model")
	trainTiny(t, "banditsum", staged, "-schedule", "random:1").succeeds(t)
	trainTiny(t, "banditsum", staged, "-loss", "entropy").fails(t, exitFailure, "another run", "loss kl", "loss entropy")
	for _, out := range []string{staged, whole} {
		trainTiny(t, "banditsum", out, "-schedule", "random:1,original:20").succeeds(t)
	}
	a, _ := os.ReadFile(staged)
	if b, _ := os.ReadFile(whole); len(a) == 0 || string(a) != string(b) {
		t.Error("the resumed run gave another model")
	}
}

func TestTrainNeuralSaysThatACheckpointOverridesVectors(t *testing.T) {
	out := filepath.Join(t.TempDir(), "model")
	for i, values := range []string{"1 2", "3 4"} {
		run := trainTiny(t, "banditsum", out, "-vectors", tempFile(t, "words.txt", "sales "+values+"\n"), "-schedule", fmt.Sprint("original:", i+1))
		if run.succeeds(t); strings.Contains(run.stderr, "-vectors has no effect") != (i > 0) {
			t.Errorf("run %d printed %q", i, run.stderr)
		}
	}
}

func TestTrainNeuralRefuses(t *testing.T) {
	out := filepath.Join(t.TempDir(), "model")
	trainTiny(t, "banditsum", "").fails(t, exitUsage, "-out is required")
	trainTiny(t, "banditsum", t.TempDir()).fails(t, exitUsage, "is a folder")
	trainTiny(t, "banditsum", out, "-loss", "l2").fails(t, exitUsage, "kl, entropy or none")
	trainTiny(t, "banditsum", out, "-beta", "0").fails(t, exitUsage, "-beta is 0")
	trainTiny(t, "banditsum", out, "-schedule", "sideways:2").fails(t, exitUsage, "sideways")
	trainTiny(t, "rnes", out, "-highlights-field", "abstract").fails(t, exitFailure, "abstract", "-highlights-field")
	trainTiny(t, "rnes", out, "-vectors", tempFile(t, "wide.txt", "sales 1 2 3\n")).fails(t, exitFailure, "wide.txt", "embedding size is 2")
	trainTiny(t, "rnes", out, "-n", "9").fails(t, exitFailure, "no sample can be used")
	// A run that never started does not stand in the way of the next.
	trainTiny(t, "rnes", out).succeeds(t)
}
