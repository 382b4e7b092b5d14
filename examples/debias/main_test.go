package main

import (
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/internal/testkit"
)

func output(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	if err := run(t.Context(), &out, args); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTheRectifierHelps(t *testing.T) {
	if testing.Short() {
		t.Skip("16 searches at width 200")
	}
	out := output(t)
	_, last, _ := strings.Cut(out, "BLEU:")
	var plain, debiased float64
	if _, err := fmt.Sscanf(last, " plain %f, debiased %f", &plain, &debiased); err != nil || debiased < plain+5 {
		t.Errorf("want a gain of 5 BLEU; error %v in:\n%s", err, out)
	}
	for i, translation := range strings.Split(out, "debiased:  ")[1:] {
		translation, _, _ = strings.Cut(translation, "\n")
		_, reference, _ := strings.Cut(strings.Split(ownSentences, "\n")[i], " = ")
		if !strings.HasSuffix(translation, ".") || 2*len(translation) < len(reference) {
			t.Errorf("%q is cut off, beside %q", translation, reference)
		}
	}
}

func TestTheUsersSentences(t *testing.T) {
	if out := output(t, "A dog runs."); !strings.Contains(out, "debiased:  Ein Hund rennt.") || strings.Contains(out, "BLEU:") {
		t.Errorf("want a translation, and no BLEU without a reference:\n%s", out)
	}
	if out := output(t, "A dog runs. = Ein Hund rennt.", ""); !strings.Contains(out, "debiased 100.0") {
		t.Errorf("want the BLEU of the one sentence with a reference:\n%s", out)
	}
	if err := run(t.Context(), io.Discard, []string{strings.Repeat("dog ", 300)}); err == nil || !strings.Contains(err.Error(), "at most 256") {
		t.Errorf("error %v; want one that gives the limit", err)
	}
}

func TestTheModelIsUnder4MB(t *testing.T) {
	var size int
	err := fs.WalkDir(files, "model", func(path string, _ fs.DirEntry, err error) error {
		data, _ := files.ReadFile(path)
		size += len(data)
		return err
	})
	if err != nil || size >= 4e6 {
		t.Errorf("the model takes %d bytes; error %v", size, err)
	}
}

// The README teaches 10/V, so that must work on this model where the paper's 1/V does not.
func TestTheDeltaThatIsTaughtLeavesNoOutputEmpty(t *testing.T) {
	model := testkit.Must(loadModel())
	sentences := parse(strings.Split(strings.TrimSpace(ownSentences), "\n"))
	empty := func(perVocab float64) (count int) {
		rectifier := debias.New(perVocab / float64(model.VocabSize()))
		for _, s := range sentences {
			scorer := rectifier.Wrap(testkit.Must(model.Scorer(model.Encode(s.source))))
			opts := beam.Options{Width: 32, EOS: model.SearchOptions().EOS}
			result := testkit.Must(beam.Search(t.Context(), scorer, model.Prompt(), opts))
			if model.Decode(result.Hypotheses[0].Tokens) == "" {
				count++
			}
		}
		return count
	}
	if small, taught := empty(1), empty(10); small == 0 || taught > 0 {
		t.Errorf("%d outputs are empty at 1/V and %d at 10/V, want some and none", small, taught)
	}
}
