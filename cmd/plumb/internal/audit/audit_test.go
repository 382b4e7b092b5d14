package audit

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
	"github.com/plumb/plumb/cmd/plumb/internal/generate"
	"github.com/plumb/plumb/cmd/plumb/internal/summarize"
	"github.com/plumb/plumb/extractive"
)

var program = clitest.Program{Command, summarize.Command, generate.Command}

func TestAuditPrintsAndDraws(t *testing.T) {
	figure := filepath.Join(t.TempDir(), "audit.svg")
	out := program.Run(t, clitest.FerryRecords(t, 6), "audit", "-policy", "lead", "-figure", figure).Succeeds(t)
	out = strings.Join(strings.Fields(out), " ")
	for _, want := range []string{
		"| reverse | 100.0 [100.0, 100.0] | 100.0 [100.0, 100.0] |",
		"| 33.3 [33.3, 33.3] | | insert-lead3 |",
		"| policy | 33.3 | 33.3 | 33.3 | 0.0 |", "| oracle |", "+0.00 [+0.00, +0.00]", "| late (2) |",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("the audit lacks %q:\n%s", want, out)
		}
	}
	if svg := clitest.FileText(t, figure); !strings.Contains(svg, "oracle") || !strings.Contains(svg, "mean ROUGE F") {
		t.Error("the figure lacks the oracle or the quality")
	}
}

func TestAuditOfPlainTexts(t *testing.T) {
	o := program.Run(t, "Die Fähre bleibt ab Oktober geschlossen. Die Reparatur kostet vier Millionen. Die Fähre braucht eine Reparatur.", "audit", "-policy", "news", "-json", clitest.Ferry, "-", clitest.TempFile(t, "empty.txt", ""))
	got := clitest.JSONLines[extractive.AuditReport](t, o.Succeeds(t))[0]
	if got.Documents != 2 || got.References != 0 || len(got.Trials) != 5 || got.Trials[0].Quality != nil {
		t.Errorf("got %+v", got)
	}
	o.Exits(t, cli.ExitOK, "any-text model", "1 empty")
}

func TestAuditRefuses(t *testing.T) {
	program.Run(t, "One.", "audit", "-figure", "audit.gif").Exits(t, cli.ExitUsage, ".svg or .png")
	program.Run(t, "", "audit", clitest.TempFile(t, "none.jsonl", "")).Exits(t, cli.ExitFailure, "no documents")
	program.Run(t, `{"article": "One."}`, "audit", "-highlights-field", "abstract").Exits(t, cli.ExitFailure, "abstract")
}

func TestAuditWarnsOnceOfAReferenceThatItCannotScore(t *testing.T) {
	const chinese = `{"article": "渡轮停运。维修很贵。岛民担心。学校放假。", "highlights": "岛民担心。"}` + "\n"
	for args, want := range map[string]int{
		"audit -policy lead":          1,
		"audit -policy lead -unicode": 0,
		"summarize -policy oracle":    1,
		"summarize -policy lead":      0,
	} {
		run := program.Run(t, chinese+chinese, strings.Fields(args)...)
		run.Succeeds(t)
		if got := strings.Count(run.Stderr, "-unicode"); got != want {
			t.Errorf("%s: %d warnings, want %d: %q", args, got, want, run.Stderr)
		}
	}
}
