package study

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

var program = clitest.Program{Lead, Sampling, Smoothing}

func TestStudySmoothing(t *testing.T) {
	english, german := clitest.NumberFiles(t)
	dir := t.TempDir()
	study := func(args ...string) clitest.Outcome {
		return program.Run(t, "", slices.Concat([]string{"study", "smoothing", "-model", clitest.SmoothedModel,
			"-out", dir}, args, []string{english, german})...)
	}
	printed := study("-widths=1, 3", "-deltas=0,2/V", "-sample=2", "-tokenize=char", "-no-ls",
		clitest.SmoothedModel).Succeeds(t)
	for _, want := range []string{"2 of 4 test lines", "tok:char", "| No-LS | delta 0 | delta 2/V |", "the 3 best"} {
		if !strings.Contains(printed, want) {
			t.Errorf("%q is not in:\n%s", want, printed)
		}
	}
	if saved, err := os.ReadFile(filepath.Join(dir, "tables.md")); string(saved) != printed {
		t.Errorf("tables.md is not what was printed; error %v", err)
	}
	study("-deltas=3e-5").Exits(t, 2, "multiple of 1/V")
	study("-widths=0").Exits(t, 2, "want 1 to")
	study("-tokenize=words").Exits(t, 2, "13a")
	study("-simulate=0.1", "-no-ls", clitest.SmoothedModel).Exits(t, 2, "excludes")
}
