package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestAForgottenOutputNameCostsNoInput(t *testing.T) {
	for _, command := range []string{"summarize -html", "train news -out", "train banditsum -out", "train rnes -out"} {
		first, second := tempFile(t, "1.jsonl", neuralCorpus), tempFile(t, "2.jsonl", neuralCorpus)
		runPlumb(t, "", append(strings.Fields(command), first, second)...).fails(t, exitUsage, "would replace", first)
		if fileText(t, first) != neuralCorpus {
			t.Errorf("%s changed its first file", command)
		}
	}
}

func TestAnEarlierPageIsReplaced(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.html")
	for _, text := range []string{"The first run.", "The second run."} {
		runPlumb(t, text, "summarize", "-html", page).succeeds(t)
		if !strings.Contains(fileText(t, page), text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func TestDoubtfulInputIsWarnedOfOnce(t *testing.T) {
	const chinese = `{"article": "渡轮停运。维修很贵。岛民担心。学校放假。", "highlights": "岛民担心。"}` + "\n"
	long := `"` + strings.Repeat("The ferry is late. ", 60) + `"`
	ids := func(field string, ids ...string) string {
		var text strings.Builder
		for _, id := range ids {
			fmt.Fprintf(&text, "{\"id\": %s, %q: \"a b\"}\n", id, field)
		}
		return tempFile(t, field+".jsonl", text.String())
	}
	for _, c := range []struct {
		args           []string
		stdin, warning string
	}{
		{[]string{"audit", "-policy", "lead"}, chinese + chinese, "-unicode"},
		{[]string{"audit", "-policy", "lead", "-unicode"}, chinese, ""},
		{[]string{"summarize", "-policy", "oracle"}, chinese + chinese, "-unicode"},
		{[]string{"summarize", "-policy", "lead"}, chinese, ""},
		{[]string{"summarize", "-policy", "lead"}, `{"article": [` + long + "," + long + "]}", "a record of its own"},
		{[]string{"summarize", "-policy", "lead"}, `{"article": ["One.", "Two."]}`, ""},
		{[]string{"summarize", "-policy", "lead", tempFile(t, "a.CSV", "id,article\n1,One.\n")}, "", "CSV syntax"},
		{[]string{"generate", "-model", checkpointDir("t5"), "-max-len", "2", tempFile(t, "a.jsonl", `{"a": 1}`)}, "", "JSONL syntax"},
		{[]string{"rouge"}, `{"candidate": ["a", "b"], "reference": ["a", "c"]}`, "2 pairs"},
		{[]string{"rouge"}, strings.Repeat(`{"candidate": ["a", "b"], "reference": ["a", "c"]}`, 2), ""},
		{[]string{"bleu", ids("candidate", "1", "2"), ids("reference", "2", "1")}, "", "not by id"},
		{[]string{"bleu", ids("candidate", "1", "2"), ids("reference", `"1"`, `"2"`)}, "", ""},
	} {
		run := runPlumb(t, c.stdin, c.args...)
		run.succeeds(t)
		if c.warning == "" && run.stderr != "" || c.warning != "" && strings.Count(run.stderr, c.warning) != 1 {
			t.Errorf("%v: want %q once on standard error, got %q", c.args, c.warning, run.stderr)
		}
	}
}

func TestGenerateSaysWhatEndedAnOutput(t *testing.T) {
	generateWith(t, "t5", gateLine, "-force-end", "-min-len", "3", "-max-len", "3").fails(t, exitOK, "1 of 1 outputs reached the limit of 3 tokens")
	run := generateWith(t, "t5", gateLine, "-min-len", "9", "-max-calls", "3")
	if run.fails(t, exitOK, "3 calls"); strings.Contains(run.stderr, "-max-len") {
		t.Errorf("the length limit is blamed: %s", run.stderr)
	}
}

func TestAShortListIsPaddedOnlyInText(t *testing.T) {
	choices := tempFile(t, "choices", "the\nwe\n")
	if got := generateJSON(t, "t5", gateLine+"\n\n"+gateLine, "-width 3 -n-best 3 -choices", choices); len(got) != 2+1+2 {
		t.Errorf("got %+v, want two records a line and one for the empty line", got)
	}
	text := generateWith(t, "t5", gateLine, "-width", "3", "-n-best", "3", "-choices", choices).succeeds(t)
	if strings.Count(text, "\n") != 3 {
		t.Errorf("got %q, want three lines", text)
	}
}

func TestResumingNamesTheFlagThatChanged(t *testing.T) {
	out := filepath.Join(t.TempDir(), "model")
	trainTiny(t, "banditsum", out).succeeds(t)
	trainTiny(t, "banditsum", out, "-hidden", "6").fails(t, exitFailure, "-hidden 4", "-hidden 6")
	trainTiny(t, "rnes", out).fails(t, exitFailure, "BanditSum", "RNES")
}
