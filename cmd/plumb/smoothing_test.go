package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/seq2seq"
)

// smoothedModel was trained with alpha 0.1.
var smoothedModel = filepath.Join("..", "..", "examples", "debias", "model")

const captions = `A farmer leads two horses along a muddy path toward the barn.

Several students are painting a mural on the wall of their school.
A waiter carries a tray of drinks through a crowded restaurant.
Two fishermen mend their nets on a wooden pier at sunrise.
`

var (
	englishNumbers = []string{"one two", "three", "two three one", "three two"}
	germanNumbers  = []string{"eins zwei", "drei", "zwei drei eins", "drei zwei"}
)

func numberFiles(t *testing.T) (english, german string) {
	t.Helper()
	return tempFile(t, "numbers.en", strings.Join(englishNumbers, "\n")), tempFile(t, "numbers.de", strings.Join(germanNumbers, "\n"))
}

// The trainer and seq2seq share no layer, so equal losses check both, and the checkpoint between them.
func TestTrainedTranslatorLoadsWithTheSameLoss(t *testing.T) {
	english, german := numberFiles(t)
	dir := t.TempDir()
	run := runPlumb(t, "", "train", "translator", "-alpha=0", "-dim=16", "-feed-forward=16", "-epochs=10", "-rate=0.02", "-out", dir,
		english, german, english, german)
	run.succeeds(t)
	match := regexp.MustCompile(`epoch 10 of 10: .* validation (\S+)`).FindStringSubmatch(run.stderr)
	if match == nil {
		t.Fatalf("no last epoch in:\n%s", run.stderr)
	}

	model, err := seq2seq.Load(dir, seq2seq.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var loss, tokens float64
	for i, source := range englishNumbers {
		scorer, _ := model.Scorer(model.Encode(source))
		h, err := beam.Score(t.Context(), scorer, model.Prompt(), model.EncodeTarget(germanNumbers[i]), beam.Options{})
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
	english, german := numberFiles(t)
	train := func(args ...string) outcome {
		return runPlumb(t, "", slices.Concat([]string{"train", "translator", "-out", t.TempDir()}, args)...)
	}
	train(english, tempFile(t, "short.de", "eins zwei\ndrei\n")).fails(t, 1, "has 2 lines", "has 4")
	train(english).fails(t, 2, "want 2 files")
	train("-alpha=1", english, german).fails(t, 2, "alpha is 1")
}

func TestEstimate(t *testing.T) {
	got := jsonLines[estimateReport](t, runPlumb(t, captions, "estimate", "-model", smoothedModel, "-json").succeeds(t))[0]
	if math.Abs(got.Alpha-0.1) > 0.04 || math.Abs(got.Delta*float64(got.Vocab)/(20*got.Alpha)-1) > 0.05 || math.Abs(got.Penalty-math.Log(1-got.Alpha)) > 1e-9 {
		t.Fatalf("got %+v; want alpha near 0.1, its penalty, and delta 20 alpha/V", got)
	}
	text := runPlumb(t, captions, "estimate", "-model", smoothedModel).succeeds(t)
	if bound := fmt.Sprintf("length bound  %.0f ", *got.MaxLength); !strings.Contains(text, bound) {
		t.Errorf("%q is not in:\n%s", bound, text)
	}
	runPlumb(t, "\n", "estimate", "-model", smoothedModel).fails(t, 1, "no input")
	runPlumb(t, captions, "estimate", "-model", smoothedModel, "-inputs=0").fails(t, 2, "-inputs is 0")
}

func TestAutomaticDeltaIsTheEstimates(t *testing.T) {
	generate := func(delta string) string {
		return runPlumb(t, captions, "generate", "-model", smoothedModel, "-json", "-delta", delta).succeeds(t)
	}
	estimated := jsonLines[estimateReport](t, runPlumb(t, captions, "estimate", "-model", smoothedModel, "-json").succeeds(t))[0]
	if auto := generate("auto"); auto != generate(estimated.Setting.String()) || auto == generate("0") {
		t.Errorf("-delta auto gives\n%s\nwant what the estimated setting gives, and 0 does not", auto)
	}
}

func TestStudySmoothing(t *testing.T) {
	english, german := numberFiles(t)
	dir := t.TempDir()
	study := func(args ...string) outcome {
		return runPlumb(t, "", slices.Concat([]string{"study", "smoothing", "-model", smoothedModel, "-out", dir}, args, []string{english, german})...)
	}
	printed := study("-widths=1, 3", "-deltas=0,2/V", "-sample=2", "-tokenize=char", "-no-ls", smoothedModel).succeeds(t)
	for _, want := range []string{"2 of 4 test lines", "tok:char", "| No-LS | delta 0 | delta 2/V |", "the 3 best"} {
		if !strings.Contains(printed, want) {
			t.Errorf("%q is not in:\n%s", want, printed)
		}
	}
	if saved, err := os.ReadFile(filepath.Join(dir, "tables.md")); string(saved) != printed {
		t.Errorf("tables.md is not what was printed; error %v", err)
	}
	study("-deltas=3e-5").fails(t, 2, "multiple of 1/V")
	study("-widths=0").fails(t, 2, "want 1 to")
	study("-tokenize=words").fails(t, 2, "13a")
	study("-simulate=0.1", "-no-ls", smoothedModel).fails(t, 2, "excludes")
}
