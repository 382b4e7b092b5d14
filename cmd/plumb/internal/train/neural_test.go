package train

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
	"github.com/plumb/plumb/extractive/banditsum"
	"github.com/plumb/plumb/extractive/rnes"
)

func trainTiny(t *testing.T, model, out string, flags ...string) clitest.Outcome {
	t.Helper()
	return program.Run(t, clitest.TinyCorpus, append([]string{"train", model, "-hidden", "4", "-embedding-size", "2", "-out", out}, flags...)...)
}

func TestTrainNeural(t *testing.T) {
	validation, vectors := clitest.TempFile(t, "val.jsonl", clitest.TinyCorpus), clitest.TempFile(t, "glove.txt", "sales 1 2\nfix 3 4\n")
	for model, load := range map[string]func(string) error{
		"banditsum": func(path string) error { _, err := banditsum.Load(path); return err },
		"rnes":      func(path string) error { _, err := rnes.Load(path); return err },
	} {
		out := filepath.Join(t.TempDir(), "model")
		run := trainTiny(t, model, out, "-validation", validation, "-vectors", vectors)
		if got := run.Succeeds(t); !strings.Contains(got, "after 12 documents") {
			t.Errorf("%s: output %q", model, got)
		}
		run.Exits(t, cli.ExitOK, "vectors for 2 words", "skipped 1 of 3", "12 of 12 documents", "lead overlap")
		if err := load(out); err != nil {
			t.Error(err)
		}
	}
}

func TestTrainNeuralFromAnEncoder(t *testing.T) {
	for _, model := range []string{"banditsum", "rnes"} {
		with, without := filepath.Join(t.TempDir(), "model"), filepath.Join(t.TempDir(), "model")
		trainTiny(t, model, with, "-vectors", clitest.TinyEncoder, "-embedding-size", "200").Exits(t, cli.ExitFailure, "fewer than the embedding size")
		trainTiny(t, model, with, "-vectors", "glove.6B.txt").Exits(t, cli.ExitFailure, "stat glove.6B.txt")
		trainTiny(t, model, with, "-vectors", clitest.TinyEncoder).Succeeds(t)
		trainTiny(t, model, without).Succeeds(t)
		a, _ := os.ReadFile(with)
		if b, _ := os.ReadFile(without); string(a) == string(b) {
			t.Errorf("%s: the vectors changed nothing", model)
		}
	}
}

func TestTrainNeuralResumes(t *testing.T) {
	staged, whole := filepath.Join(t.TempDir(), "model"), filepath.Join(t.TempDir(), "model")
	trainTiny(t, "banditsum", staged, "-schedule", "random:1").Succeeds(t)
	trainTiny(t, "banditsum", staged, "-loss", "entropy").Exits(t, cli.ExitFailure, "another run", "loss kl", "loss entropy")
	for _, out := range []string{staged, whole} {
		trainTiny(t, "banditsum", out, "-schedule", "random:1,original:20").Succeeds(t)
	}
	a, _ := os.ReadFile(staged)
	if b, _ := os.ReadFile(whole); len(a) == 0 || string(a) != string(b) {
		t.Error("the resumed run gave another model")
	}
}

func TestTrainNeuralSaysThatACheckpointOverridesVectors(t *testing.T) {
	out := filepath.Join(t.TempDir(), "model")
	for i, values := range []string{"1 2", "3 4"} {
		run := trainTiny(t, "banditsum", out, "-vectors", clitest.TempFile(t, "words.txt", "sales "+values+"\n"), "-schedule", fmt.Sprint("original:", i+1))
		if run.Succeeds(t); strings.Contains(run.Stderr, "-vectors has no effect") != (i > 0) {
			t.Errorf("run %d printed %q", i, run.Stderr)
		}
	}
}

func TestTrainNeuralRefuses(t *testing.T) {
	out := filepath.Join(t.TempDir(), "model")
	trainTiny(t, "banditsum", "").Exits(t, cli.ExitUsage, "-out is required")
	trainTiny(t, "banditsum", t.TempDir()).Exits(t, cli.ExitUsage, "is a folder")
	trainTiny(t, "banditsum", out, "-loss", "l2").Exits(t, cli.ExitUsage, "kl, entropy or none")
	trainTiny(t, "banditsum", out, "-beta", "0").Exits(t, cli.ExitUsage, "-beta is 0")
	trainTiny(t, "banditsum", out, "-schedule", "sideways:2").Exits(t, cli.ExitUsage, "sideways")
	trainTiny(t, "rnes", out, "-highlights-field", "abstract").Exits(t, cli.ExitFailure, "abstract", "-highlights-field")
	trainTiny(t, "rnes", out, "-vectors", clitest.TempFile(t, "wide.txt", "sales 1 2 3\n")).Exits(t, cli.ExitFailure, "wide.txt", "embedding size is 2")
	trainTiny(t, "rnes", out, "-n", "9").Exits(t, cli.ExitFailure, "no sample can be used")
	// A run that never started does not stand in the way of the next.
	trainTiny(t, "rnes", out).Succeeds(t)
}

func TestAForgottenOutputNameCostsNoInput(t *testing.T) {
	for _, command := range []string{"summarize -html", "train news -out", "train banditsum -out", "train rnes -out"} {
		first, second := clitest.TempFile(t, "1.jsonl", clitest.TinyCorpus), clitest.TempFile(t, "2.jsonl", clitest.TinyCorpus)
		program.Run(t, "", append(strings.Fields(command), first, second)...).Exits(t, cli.ExitUsage, "would replace", first)
		if clitest.FileText(t, first) != clitest.TinyCorpus {
			t.Errorf("%s changed its first file", command)
		}
	}
}

func TestResumingNamesTheFlagThatChanged(t *testing.T) {
	out := filepath.Join(t.TempDir(), "model")
	trainTiny(t, "banditsum", out).Succeeds(t)
	trainTiny(t, "banditsum", out, "-hidden", "6").Exits(t, cli.ExitFailure, "-hidden 4", "-hidden 6")
	trainTiny(t, "rnes", out).Exits(t, cli.ExitFailure, "BanditSum", "RNES")
}
