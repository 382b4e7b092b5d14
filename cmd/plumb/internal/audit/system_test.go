package audit

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
	"github.com/plumb/plumb/extractive"
)

// outsideCommand returns a command line that runs TestSummarizerProcess in the given manner.
func outsideCommand(manner ...string) []string {
	return append([]string{"--", os.Args[0], "-test.run=^TestSummarizerProcess$", "summarizer"}, manner...)
}

// TestSummarizerProcess is the outside command of the tests below. It picks the lead, and goes wrong at the third document.
func TestSummarizerProcess(t *testing.T) {
	if flag.Arg(0) != "summarizer" {
		t.Skip("run by other tests")
	}
	manner := flag.Arg(1)
	if manner == "child" {
		for range 600 {
			_ = os.WriteFile(flag.Arg(2), []byte(time.Now().String()), 0o600)
			time.Sleep(20 * time.Millisecond)
		}
		os.Exit(0)
	}
	var held []string
	lines := bufio.NewScanner(os.Stdin)
	for n := 1; lines.Scan(); n++ {
		var c caseRecord
		if err := json.Unmarshal(lines.Bytes(), &c); err != nil {
			t.Fatal(err)
		}
		answer := fmt.Sprintf(`{"id": %q, "picks": [2, 0, 1]}`, c.ID)
		switch {
		case manner == "text":
			answer = fmt.Sprintf(`{"id": %q, "summary": %q}`, c.ID, strings.Join(c.Sentences[:3], " "))
		case manner == "batch":
			held = append(held, answer)
			continue
		case n != 3:
		case manner == "fail":
			fmt.Fprintln(os.Stderr, strings.Repeat("loading\n", 1000)+"ValueError: no such thing")
			os.Exit(3)
		case manner == "hang":
			_ = exec.CommandContext(t.Context(), os.Args[0], outsideCommand("child", flag.Arg(2))[2:]...).Run()
		case manner == "say":
			answer = strings.ReplaceAll(flag.Arg(2), "ID", c.ID)
		}
		fmt.Println(answer)
	}
	slices.Reverse(held)
	fmt.Println(strings.Join(held, "\n"))
	os.Exit(0)
}

func auditJSON(t *testing.T, args ...string) extractive.AuditReport {
	t.Helper()
	report := clitest.JSONLines[extractive.AuditReport](t, program.Run(t, "", append([]string{"audit", "-json"}, args...)...).Succeeds(t))[0]
	for i := range report.Trials {
		report.Trials[i].Written = 0
	}
	return report
}

func TestAuditOfACommandEqualsThatOfItsPolicy(t *testing.T) {
	data := clitest.TempFile(t, "data.jsonl", harbourRecords(60)) // more than a pipe holds
	want := auditJSON(t, "-policy", "lead", "-seed", "4", data)
	for _, manner := range []string{"picks", "text", "batch"} {
		if diff := cmp.Diff(want, auditJSON(t, append([]string{"-seed", "4", data}, outsideCommand(manner)...)...)); diff != "" {
			t.Errorf("%s:\n%s", manner, diff)
		}
	}
	if diff := cmp.Diff(want, auditJSON(t, "-policy", "lead", "-seed", "4", "--", data)); diff != "" {
		t.Errorf("with the file after --:\n%s", diff)
	}
}

func TestAuditReportsACommandThatGoesWrong(t *testing.T) {
	data := clitest.TempFile(t, "data.jsonl", harbourRecords(2))
	audit := func(manner ...string) clitest.Outcome {
		return program.Run(t, "", append([]string{"audit", data}, outsideCommand(manner...)...)...)
	}
	const third, record = `"1-reverse-`, "data.jsonl: line 1"
	audit("fail").Exits(t, cli.ExitFailure, "exit status 3", third, record, "ValueError: no such thing")
	for line, phrases := range map[string][]string{
		``:                                                      {"ended", "1 of the 10", third, record},
		`Loading the model`:                                     {"output: line 3", "Loading the model", "standard error for logs", third},
		`{"level": "info"}`:                                     {"line 3", `no field "id"`},
		`{"id": "7", "picks": [0]}`:                             {"line 3", `no document has the id "7"`},
		`{"id": "ID", "picks": [99]}`:                           {"pick 99 is out of range", third, record},
		`{"id": "ID", "picks": [1, 1]}`:                         {"twice", third},
		`{"id": "ID", "picks": [null]}`:                         {"whole numbers", third},
		`{"id": "ID", "summary": 1}`:                            {"want a string", third},
		`{"id": "ID", "text": "A ferry"}`:                       {"neither", third},
		`{"id": "ID", "error": "quota"}`:                        {"quota", third},
		`{"id": "ID", "summary": "", "error": "quota"}`:         {"quota", third},
		`{"id": "ID", "error": null}`:                           {"neither", third},
		`{"id": "ID", "picks": [0]} {"id": "ID", "picks": [0]}`: {"a second answer", third, record},
	} {
		audit("say", line).Exits(t, cli.ExitFailure, phrases...)
	}
	audit("say", `{"id": "ID", "summary": "Penguins adore algebra."}`).Exits(t, cli.ExitOK, "1 of the summaries' 1 sentences", "1 of the 10 answers")
	program.Run(t, "", "audit", data, "--", "no-such-summarizer").Exits(t, cli.ExitFailure, "cannot run", "no-such-summarizer")
}

func TestAuditStopsACommandThatHangsAndItsChildren(t *testing.T) {
	data, pulse := clitest.TempFile(t, "data.jsonl", harbourRecords(1)), filepath.Join(t.TempDir(), "pulse")
	// On a busy machine the command may be stopped before it has a child.
	for timeout := 500 * time.Millisecond; timeout < time.Minute; timeout *= 3 {
		o := program.Run(t, "", append([]string{"audit", "-timeout", timeout.String(), data}, outsideCommand("hang", pulse)...)...)
		if _, err := os.Stat(pulse); err != nil {
			continue
		}
		o.Exits(t, cli.ExitFailure, "no answer for", `"1-reverse-`, "data.jsonl: line 1")
		time.Sleep(100 * time.Millisecond)
		last := clitest.FileText(t, pulse)
		if time.Sleep(200 * time.Millisecond); clitest.FileText(t, pulse) != last {
			t.Error("the command's child lives on")
		}
		return
	}
	t.Fatal("the command never started its child")
}

func TestAuditExportsAndImports(t *testing.T) {
	data, exported := clitest.TempFile(t, "data.jsonl", harbourRecords(3)), filepath.Join(t.TempDir(), "cases.jsonl")
	program.Run(t, "", "audit", "-export", exported, data).Succeeds(t)
	program.Run(t, "", "audit", "-export", exported, data).Succeeds(t)
	text := program.Run(t, "", "summarize", "-json", "-lines", "-policy", "lead", exported).Succeeds(t)
	answers := clitest.TempFile(t, "answers.jsonl", "\uFEFF"+strings.ReplaceAll(text, "}\n", "}\r\n"))
	if diff := cmp.Diff(auditJSON(t, "-policy", "lead", data), auditJSON(t, "-import", answers, data)); diff != "" {
		t.Error(diff)
	}

	other := clitest.TempFile(t, "other.jsonl", strings.ReplaceAll(harbourRecords(3), "Pier", "Quay"))
	program.Run(t, "", "audit", "-import", answers, other).Exits(t, cli.ExitFailure, "answers.jsonl: line 1", "other documents")
	program.Run(t, "", "audit", "-import", answers, "-seed", "1", data).Exits(t, cli.ExitFailure, "answers.jsonl: line 2", "-seed")
	_, rest, _ := strings.Cut(text, "\n")
	program.Run(t, rest, "audit", "-import", "-", data).Exits(t, cli.ExitFailure, "1 of the 15", `"1-original-`)
	program.Run(t, "", "audit", "-export", answers, data).Exits(t, cli.ExitUsage, "would replace")
	program.Run(t, "", "audit", "-export", data, data).Exits(t, cli.ExitUsage, "also an input")
}

func TestAuditGoesOnFromSavedAnswers(t *testing.T) {
	data, saved := clitest.TempFile(t, "data.jsonl", harbourRecords(1)), filepath.Join(t.TempDir(), "saved.jsonl")
	audit := func(path, manner string) clitest.Outcome {
		return program.Run(t, "", append([]string{"audit", "-save", path, data}, outsideCommand(manner)...)...)
	}
	audit(saved, "fail").Exits(t, cli.ExitFailure, "keeps 2 answers")
	audit(saved, "fail").Exits(t, cli.ExitFailure, "has 2 of the 5", "keeps 4 answers")
	audit(saved, "text").Exits(t, cli.ExitFailure, "is from", "another file")
	audit(saved, "fail").Succeeds(t)
	if diff := cmp.Diff(auditJSON(t, "-policy", "lead", data), auditJSON(t, "-import", saved, data)); diff != "" {
		t.Error(diff)
	}
	audit(clitest.TempFile(t, "notes.jsonl", harbourRecords(1)), "picks").Exits(t, cli.ExitFailure, "not an answer that -save wrote")
}

func TestAuditAddsToSavedAnswersThatAnEditorSavedAnew(t *testing.T) {
	data := clitest.TempFile(t, "data.jsonl", harbourRecords(1))
	audit := func(path string) clitest.Outcome {
		return program.Run(t, "", append([]string{"audit", "-save", path, data}, outsideCommand("fail")...)...)
	}
	saved := filepath.Join(t.TempDir(), "saved.jsonl")
	audit(saved).Exits(t, cli.ExitFailure, "keeps 2 answers")
	answers := clitest.FileText(t, saved)

	unended := clitest.TempFile(t, "unended.jsonl", strings.TrimSpace(answers))
	audit(unended).Exits(t, cli.ExitFailure, "keeps 4 answers")
	if got := clitest.JSONLines[savedAnswer](t, clitest.FileText(t, unended)); len(got) != 4 {
		t.Errorf("got %d lines, want 4", len(got))
	}

	utf16 := "\xff\xfe" + strings.Join(strings.Split(answers, ""), "\x00") + "\x00"
	wide := clitest.TempFile(t, "wide.jsonl", utf16)
	audit(wide).Exits(t, cli.ExitFailure, "wide.jsonl is compressed or is not UTF-8")
	if clitest.FileText(t, wide) != utf16 {
		t.Error("UTF-8 was added to a file in UTF-16")
	}
}

func TestAuditPutsTheDocumentsToAModel(t *testing.T) {
	const model = clitest.SmoothedModel
	data, saved := clitest.TempFile(t, "data.txt", "Boston Baseball Team.\nA dog runs."), filepath.Join(t.TempDir(), "saved.jsonl")
	program.Run(t, "", "audit", "-model", model, "-width", "1", "-max-len", "12", "-save", saved, data)
	var texts []string
	for _, c := range clitest.JSONLines[caseRecord](t, program.Run(t, "", "audit", "-export", "-", data).Succeeds(t)) {
		texts = append(texts, strings.Join(c.Sentences, " "))
	}
	want := program.Run(t, strings.Join(texts, "\n"), "generate", "-model", model, "-width", "1", "-max-len", "12").Succeeds(t)
	var got strings.Builder
	for _, answer := range clitest.JSONLines[savedAnswer](t, clitest.FileText(t, saved)) {
		got.WriteString(answer.Summary + "\n")
	}
	if got.String() != want {
		t.Errorf("the model answered\n%swant\n%s", &got, want)
	}
	long := clitest.TempFile(t, "long.txt", strings.Repeat("a dog runs ", 800))
	program.Run(t, "", "audit", "-model", model, long).Exits(t, cli.ExitFailure, `"1-original-`, "long.txt", "-truncate")
}

func TestAuditRefusesFlagsThatMeanNothing(t *testing.T) {
	for phrase, args := range map[string]string{
		"-policy does not go with a command": "-policy lead data -- cat",
		"-import does not go with -export":   "-import a -export b",
		"-width needs -model":                "-width 2",
		"-timeout needs a command":           "-timeout 1s",
		"-save needs a command":              "-save a",
		"-free-length is only":               "-free-length -import a",
		"-figure does not go":                "-figure a.svg -export a",
		"want a command":                     "data --",
	} {
		program.Run(t, "", strings.Fields("audit "+args)...).Exits(t, cli.ExitUsage, phrase)
	}
}

// harbourRecords returns n records that share no sentence, since the lead would pass over an inserted twin.
func harbourRecords(n int) string {
	var records strings.Builder
	for d := range n {
		var sentences []string
		for i := range 8 {
			sentences = append(sentences, fmt.Sprintf("Pier %d took in %d boats last week.", d+1, 100+i))
		}
		fmt.Fprintf(&records, `{"article": %q, "highlights": %q}`+"\n", strings.Join(sentences, " "), sentences[d%8])
	}
	return records.String()
}
