package study

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

func TestStudyLead(t *testing.T) {
	data, dir := clitest.TempFile(t, "data.jsonl", clitest.TinyCorpus), filepath.Join(t.TempDir(), "new")
	args := []string{"study", "lead", "-hidden", "2", "-seeds", "1", "-epochs", "2", "-jobs", "4", "-out", dir,
		"-validation", data, "-test", data}
	got := program.Run(t, clitest.TinyCorpus, args...).Succeeds(t)
	if saved, _ := os.ReadFile(filepath.Join(dir, "tables.md")); got != string(saved) ||
		!strings.Contains(got, "Table 4") {
		t.Errorf("printed\n%s\nsaved\n%s", got, saved)
	}
	program.Run(t, clitest.TinyCorpus, append(args, "-curve", "3")...).Exits(t, cli.ExitFailure, "curve", "3")
	more := []string{"-out", t.TempDir(), "-no-perturbed", "-curve", "2", "-vectors", clitest.TinyEncoder,
		"-embedding-size", "2"}
	if got := program.Run(t, clitest.TinyCorpus, append(args, more...)...).Succeeds(t); !strings.Contains(got,
		"The learning curve") || strings.Contains(got, "\n| reverse") {
		t.Errorf("printed\n%s", got)
	}
	program.Run(t, "", append(args, "-epochs", "0")...).Exits(t, cli.ExitUsage, "epoch")
	program.Run(t, "", "study", "lead", "-out", dir).Exits(t, cli.ExitUsage, "-test")
}
