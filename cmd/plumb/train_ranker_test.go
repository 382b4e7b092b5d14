package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/extractive/anytext"
)

func TestTrainAnyText(t *testing.T) {
	out, corpus := filepath.Join(t.TempDir(), "model"), strings.Repeat(neuralCorpus, 10)
	// A finished run leaves nothing in the way of another.
	for _, flag := range []string{"-disguise", "-seed=2"} {
		if got := runPlumb(t, corpus, "train", "anytext", flag, "-out", out).succeeds(t); !strings.Contains(got, "Trained on 18 documents and skipped 10") {
			t.Errorf("output %q", got)
		}
		if _, err := os.Stat(out + ".checkpoint"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the checkpoint is left: %v", err)
		}
	}
	if _, err := anytext.Load(out); err != nil {
		t.Error(err)
	}
	runPlumb(t, neuralCorpus, "train", "anytext", "-out", out).fails(t, exitFailure, "20 are needed")
}
