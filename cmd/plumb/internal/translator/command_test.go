package translator

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
	"github.com/plumb/plumb/seq2seq"
)

var program = clitest.Program{Command}

// The trainer and seq2seq share no layer, so equal losses check both, and the checkpoint between them.
func TestTrainedTranslatorLoadsWithTheSameLoss(t *testing.T) {
	english, german := clitest.NumberFiles(t)
	dir := t.TempDir()
	run := program.Run(t, "", "train", "translator", "-alpha=0", "-dim=16", "-feed-forward=16", "-epochs=10",
		"-rate=0.02", "-out", dir,
		english, german, english, german)
	run.Succeeds(t)
	match := regexp.MustCompile(`epoch 10 of 10: .* validation (\S+)`).FindStringSubmatch(run.Stderr)
	if match == nil {
		t.Fatalf("no last epoch in:\n%s", run.Stderr)
	}

	model, err := seq2seq.Load(dir, seq2seq.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var loss, tokens float64
	for i, source := range clitest.EnglishNumbers {
		scorer, _ := model.Scorer(model.Encode(source))
		h, err := beam.Score(t.Context(), scorer, model.Prompt(), model.EncodeTarget(clitest.GermanNumbers[i]), beam.Options{})
		if err != nil {
			t.Fatal(err)
		}
		loss, tokens = loss-h.LogProb, tokens+float64(len(h.Tokens))
	}
	if want, _ := strconv.ParseFloat(match[1], 64); math.Abs(loss/tokens-want) > 0.003 {
		t.Errorf("the loss is %v when loaded, and %v in training", loss/tokens, want)
	}
}

func TestTrainTranslatorRefuses(t *testing.T) {
	english, german := clitest.NumberFiles(t)
	train := func(args ...string) clitest.Outcome {
		return program.Run(t, "", slices.Concat([]string{"train", "translator", "-out", t.TempDir()}, args)...)
	}
	train(english, clitest.TempFile(t, "short.de", "eins zwei\ndrei\n")).Exits(t, 1, "has 2 lines", "has 4")
	train(english).Exits(t, 2, "want 2 files")
	train("-alpha=1", english, german).Exits(t, 2, "alpha is 1")
}
