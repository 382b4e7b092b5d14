package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestStudyLead(t *testing.T) {
	data, dir := tempFile(t, "data.jsonl", neuralCorpus), filepath.Join(t.TempDir(), "new")
	args := []string{"study", "lead", "-hidden", "2", "-seeds", "1", "-epochs", "2", "-jobs", "4", "-out", dir, "-validation", data, "-test", data}
	got := runPlumb(t, neuralCorpus, args...).succeeds(t)
	if saved, _ := os.ReadFile(filepath.Join(dir, "tables.md")); got != string(saved) || !strings.Contains(got, "Table 4") {
		t.Errorf("printed\n%s\nsaved\n%s", got, saved)
	}
	runPlumb(t, neuralCorpus, append(args, "-curve", "3")...).fails(t, exitFailure, "ends by itself at all 3")
	more := []string{"-out", t.TempDir(), "-no-perturbed", "-curve", "2", "-vectors", tinyEncoder, "-embedding-size", "2"}
	if got := runPlumb(t, neuralCorpus, append(args, more...)...).succeeds(t); !strings.Contains(got, "The learning curve") || strings.Contains(got, "\n| reverse") {
		t.Errorf("printed\n%s", got)
	}
	runPlumb(t, "", append(args, "-epochs", "0")...).fails(t, exitUsage, "at least 1")
	runPlumb(t, "", "study", "lead", "-out", dir).fails(t, exitUsage, "-test")
}
