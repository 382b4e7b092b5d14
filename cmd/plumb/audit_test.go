package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/extractive"
)

func TestAuditPrintsAndDraws(t *testing.T) {
	figure := filepath.Join(t.TempDir(), "audit.svg")
	out := runPlumb(t, ferryRecords(t, 6), "audit", "-policy", "lead", "-figure", figure).succeeds(t)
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
	if svg := fileText(t, figure); !strings.Contains(svg, "oracle") || !strings.Contains(svg, "mean ROUGE F") {
		t.Error("the figure lacks the oracle or the quality")
	}
}

func TestAuditOfPlainTexts(t *testing.T) {
	o := runPlumb(t, germanText, "audit", "-policy", "news", "-json", ferryPath, "-", tempFile(t, "empty.txt", ""))
	got := jsonLines[extractive.AuditReport](t, o.succeeds(t))[0]
	if got.Documents != 2 || got.References != 0 || len(got.Trials) != 5 || got.Trials[0].Quality != nil {
		t.Errorf("got %+v", got)
	}
	o.fails(t, exitOK, "any-text model", "1 empty")
}

func TestAuditRefuses(t *testing.T) {
	runPlumb(t, "One.", "audit", "-figure", "audit.gif").fails(t, exitUsage, ".svg or .png")
	runPlumb(t, "", "audit", tempFile(t, "none.jsonl", "")).fails(t, exitFailure, "no documents")
	runPlumb(t, `{"article": "One."}`, "audit", "-highlights-field", "abstract").fails(t, exitFailure, "abstract")
}
