package summarize

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

var program = clitest.Program{Command}

const (
	ferryNews  = "The ferry between Port Ellery and Skarra Island will close"
	germanText = "Die Fähre bleibt ab Oktober geschlossen. Die Reparatur kostet vier Millionen. Die Fähre braucht eine Reparatur."
)

func TestSummarizeAText(t *testing.T) {
	out := program.Run(t, "", "summarize", clitest.Ferry).Succeeds(t)
	if strings.Count(out, "\n") != 3 || !strings.HasPrefix(out, ferryNews) {
		t.Errorf("got:\n%s", out)
	}
	if both := program.Run(t, clitest.FileText(t, clitest.Ferry), "summarize", clitest.Ferry, "-").Succeeds(t); both != out+"\n"+out {
		t.Errorf("a file and standard input:\n%s", both)
	}
	if short := program.Run(t, "", "summarize", "-words", "40", clitest.Ferry).Succeeds(t); short == "" || len(strings.Fields(short)) > 40 {
		t.Errorf("within 40 words:\n%s", short)
	}
	program.Run(t, "", "summarize", "-words", "2", clitest.Ferry).Exits(t, cli.ExitOK, "no sentence fits")
	if empty := program.Run(t, " \n", "summarize").Succeeds(t); empty != "" {
		t.Errorf("an empty text gives %q", empty)
	}
}

func TestSummarizeRecords(t *testing.T) {
	const records = `{"id": 7, "article": "One way or other. Two way or other. Three dogs.\nFour eggs.", "highlights": "Three dogs."}
{"article": ["One. Still one.", "", "Two."], "highlights": ["Two."]}
{"article": "", "highlights": "None."}`
	for flags, want := range map[string]string{
		"-policy lead -n 2":                 "[[0 1] [0 2] []]",
		"-policy lead -n 2 -block-trigrams": "[[0 2] [0 2] []]",
		"-policy lead -lines":               "[[0 1] [0 2] []]",
		"-policy oracle -free-length":       "[[2] [2] []]",
		"-policy textrank -n 9":             "[[0 1 2 3] [0 2] []]",
		"-n 9":                              "[[0 1 2 3] [0 2] []]",
	} {
		lines := clitest.JSONLines[summarized](t, program.Run(t, records, strings.Fields("summarize -json "+flags)...).Succeeds(t))
		var indices [][]int
		for _, line := range lines {
			indices = append(indices, line.Indices)
		}
		if got := fmt.Sprint(indices); got != want || string(lines[0].ID) != "7" || lines[1].ID != nil {
			t.Errorf("%s: indices %s, want %s; ids %s and %s", flags, got, want, lines[0].ID, lines[1].ID)
		}
	}
}

func TestSummarizeReadsATablesRowsAsRecords(t *testing.T) {
	summarize := func(name, content string) string {
		file := clitest.TempFile(t, name, content)
		return program.Run(t, "", "summarize", "-policy", "lead", "-n", "1", "-article-field", "body", file).Succeeds(t)
	}
	want := summarize("news.jsonl", `{"body": "The ferry is late, again. Fog came."}
{"body": "It rains. We wait."}`)
	if !strings.Contains(want, "late, again.") || !strings.Contains(want, "It rains.") || strings.Contains(want, "Fog") {
		t.Fatalf("the records give %q", want)
	}
	for name, content := range map[string]string{
		"news.csv": "desk,body\r\nsea,\"The ferry is late, again. Fog came.\"\r\nsky,It rains. We wait.\r\n",
		"news.tsv": "body\tdesk\nThe ferry is late, again. Fog came.\tsea\nIt rains. We wait.\tsky\n",
	} {
		if got := summarize(name, content); got != want {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}

func TestSummarizeReplacesAPageOnlyByACompleteOne(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.html")
	program.Run(t, "Earlier.", "summarize", "-html", page).Succeeds(t)
	o := program.Run(t, `{"article": "Kept."}`+"\n"+`{"text": "Lost."}`, "summarize", "-html", page)
	o.Exits(t, cli.ExitFailure, "standard input: line 2", "-article-field", "was not written")
	if o.Stdout != "Kept.\n\n" {
		t.Errorf("printed %q", o.Stdout)
	}
	program.Run(t, "", "summarize", "-html", page, page).Exits(t, cli.ExitUsage, "page.html")

	var stderr strings.Builder
	closed, pipe := io.Pipe()
	_ = closed.Close()
	status := cli.Execute(t.Context(), program, []string{"summarize", "-html", page}, strings.NewReader(clitest.FerryRecords(t, 3)), pipe, &stderr)
	if status == cli.ExitOK || !strings.Contains(clitest.FileText(t, page), "Earlier.") {
		t.Errorf("exit status %d, and the page has become:\n%s", status, clitest.FileText(t, page))
	}
}

func TestSummarizeRefusesNoLanguage(t *testing.T) {
	for flags, warns := range map[string]bool{"": false, "-language de": false, "-policy news": true} {
		o := program.Run(t, germanText, strings.Fields("summarize -json -n 1 "+flags)...)
		got := clitest.JSONLines[summarized](t, o.Succeeds(t))[0]
		if got.Policy != "anytext" || got.LeadEnough != nil || len(got.Indices) != 1 || strings.Contains(o.Stderr, "language") != warns {
			t.Errorf("%s: got %+v, and %q", flags, got, o.Stderr)
		}
	}
}

func TestSummarizeGivesOffsetsIntoTheFile(t *testing.T) {
	const text, want = " \r\nCafés open at nine.\r\n\r\nThe ferry is free.\r\n", "The ferry is free."
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	encode := func(e encoding.Encoding, text string) string {
		encoded, err := e.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	inKOI8 := encode(charmap.KOI8R, "Мост закрыт. ") + want
	for name, c := range map[string]struct{ content, spelled string }{
		"plain.txt":  {text, want},
		"marked.txt": {"\uFEFF" + text, want},
		"wide.txt":   {encode(utf16, "\uFEFF"+text), encode(utf16, want)},
		"a.md":       {"\uFEFF# Café\r\n\r\nThe *ferry* is\r\nfree.\r\n", "The *ferry* is\r\nfree."},
		"a.HTML":     {"<nav>A ferry.</nav><p>Cafés open at nine, and close at six. " + strings.Repeat("Prices are as they were last year. ", 9) + "The <b>ferry</b> is&#32;free.", "The <b>ferry</b> is&#32;free."},
		"a.eml":      {"From: a@example.com\r\nContent-Type: text/plain; charset=koi8-r\r\n\r\n" + inKOI8, inKOI8}, // a decoded part has only its own offsets
	} {
		got := clitest.JSONLines[summarized](t, program.Run(t, "", "summarize", "-json", "-query", "ferry", clitest.TempFile(t, name, c.content)).Succeeds(t))[0]
		if len(got.Sentences) != 1 || got.Sentences[0].Text != want || c.content[got.Sentences[0].Start:got.Sentences[0].End] != c.spelled {
			t.Errorf("%s: got %+v", name, got.Sentences)
		}
	}
	record, _ := json.Marshal(map[string]string{"article": text, "query": "ferry"})
	if got := clitest.JSONLines[summarized](t, program.Run(t, string(record), "summarize", "-json").Succeeds(t))[0].Sentences[0]; text[got.Start:got.End] != want {
		t.Errorf("in a record: got %+v", got)
	}
}

func TestSummarizeSeveralSources(t *testing.T) {
	const first, second = "The bridge will close in May.", "A free ferry will replace the bridge."
	a, b := clitest.TempFile(t, "a.txt", first), clitest.TempFile(t, "b.md", "# Ferry\n\n"+second)
	if out, want := program.Run(t, "", "summarize", "-together", a, b).Succeeds(t), first+" ["+a+"]\n"+second+" ["+b+"]\n"; out != want {
		t.Errorf("got:\n%swant:\n%s", out, want)
	}
	record := fmt.Sprintf(`{"articles": [%q, "", %q], "query": "ferry"}`, first, second)
	got := clitest.JSONLines[summarized](t, program.Run(t, record, "summarize", "-json").Succeeds(t))[0]
	if len(got.Sentences) != 1 || *got.Sentences[0].Source != 2 || got.Summary != second || got.Policy != "query" {
		t.Errorf("got %+v", got)
	}
	program.Run(t, record+`{"article": "Other."}`, "summarize", "-together").Exits(t, cli.ExitFailure, "its query is not")
}

func TestSummarizeSaysWhyItIsEmpty(t *testing.T) {
	for phrase, args := range map[string][]string{
		"no article":      {"-format", "html"},
		"matches":         {"-format", "text", "-query", "volcano"},
		"in 3 characters": {"-format", "text", "-chars", "3"},
	} {
		o := program.Run(t, `<nav><a href="/">Home</a></nav>`, append([]string{"summarize"}, args...)...)
		if o.Exits(t, cli.ExitOK, phrase); o.Stdout != "" {
			t.Errorf("%v: printed %q", args, o.Stdout)
		}
	}
}

func TestSummarizeWithAnEncoder(t *testing.T) {
	const encoder = clitest.Root + "extractive/embed/testdata/older"
	o := program.Run(t, "", "summarize", "-embed", encoder, "-query", "ferry", clitest.Ferry)
	if o.Exits(t, cli.ExitOK, "reads only the start"); o.Stdout == "" {
		t.Error("there is no summary")
	}
	program.Run(t, "", "summarize", "-embed", "./absent", clitest.Ferry).Exits(t, cli.ExitFailure, "no folder")
}

func TestSummarizeShowsAffinities(t *testing.T) {
	const hostile = `Two </li><script>alert("x")</script> & ` + "\x1b[2J."
	path, page := clitest.TempFile(t, "a&b.txt", "One.\n"+hostile), filepath.Join(t.TempDir(), "page.html")
	out := program.Run(t, "", "summarize", "-policy", "lead", "-n", "1", "-lines", "-affinities", "-html", page, path).Succeeds(t)
	if want := "*   0 1.00 ████████ One.\n    1 0.50 ████     " + strings.ReplaceAll(hostile, "\x1b", " ") + "\n"; out != want {
		t.Errorf("got:\n%swant:\n%s", out, want)
	}
	html := clitest.FileText(t, page)
	for _, want := range []string{`class="picked" style="--shade: 1.00"`, "&lt;/li&gt;&lt;script&gt;", "a&amp;b.txt"} {
		if !strings.Contains(html, want) || strings.Contains(html, "<script") {
			t.Errorf("the page lacks %s, or has a script:\n%s", want, html)
		}
	}
	got := clitest.JSONLines[summarized](t, program.Run(t, "", "summarize", "-json", "-affinities", clitest.Ferry).Succeeds(t))[0]
	if len(got.Affinities) != 14 || got.LeadEnough == nil {
		t.Errorf("got %+v", got)
	}
}

func TestSummarizeLoadsEachKindOfModel(t *testing.T) {
	for _, kind := range []string{"news", "anytext", "banditsum", "rnes"} {
		path := filepath.Join(clitest.Root, "extractive", kind, "testdata", "v1.model")
		out := program.Run(t, "wb wc\nnotably wd\nwe wf", "summarize", "-lines", "-n", "1", "-policy", path).Succeeds(t)
		if out != "notably wd\n" && kind != "anytext" || out == "" {
			t.Errorf("%s picks %q", kind, out)
		}
	}
}

func TestSummarizeRefuses(t *testing.T) {
	damaged := clitest.TempFile(t, "damaged", clitest.FileText(t, clitest.Root+"extractive/news/testdata/v1.model")[:500])
	text := clitest.TempFile(t, "a.txt", "One.")
	for _, c := range []struct {
		args   []string
		status int
		phrase string
	}{
		{[]string{"-n", "0"}, cli.ExitUsage, "-n is 0"},
		{[]string{"-words", "-3"}, cli.ExitUsage, "-words is -3"},
		{[]string{"-chars", "0"}, cli.ExitUsage, "-chars is 0"},
		{[]string{"-query", " "}, cli.ExitUsage, "-query is empty"},
		{[]string{"-format", "pdf"}, cli.ExitUsage, "markdown"},
		{[]string{"-format", "html", "-lines"}, cli.ExitUsage, "plain text"},
		{[]string{"-language", "klingon!"}, cli.ExitUsage, "klingon"},
		{[]string{"-policy", "nwes"}, cli.ExitUsage, "textrank"},
		{[]string{"-policy", "lead", "-free-length"}, cli.ExitUsage, "cannot choose"},
		{[]string{"-html", text, clitest.Ferry}, cli.ExitUsage, "would replace"},
		{[]string{"-policy", "oracle"}, cli.ExitFailure, "needs a reference"},
		{[]string{"-policy", text}, cli.ExitFailure, "not a file saved by plumb"},
		{[]string{"-policy", damaged}, cli.ExitFailure, "damaged"},
		{[]string{"-policy", clitest.Root + "extractive/testdata/v1.checkpoint"}, cli.ExitFailure, "not a summarizer"},
	} {
		program.Run(t, "One.", append([]string{"summarize"}, c.args...)...).Exits(t, c.status, c.phrase)
	}
}

func TestSummarizeNamesEachFile(t *testing.T) {
	records := clitest.TempFile(t, "records.jsonl", clitest.FerryRecords(t, 2))
	var got []string
	for _, line := range clitest.JSONLines[summarized](t, program.Run(t, "One.", "summarize", "-json", clitest.Ferry, records, "-").Succeeds(t)) {
		got = append(got, line.File)
	}
	if want := []string{clitest.Ferry, records, records, ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnEarlierPageIsReplaced(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.html")
	for _, text := range []string{"The first run.", "The second run."} {
		program.Run(t, text, "summarize", "-html", page).Succeeds(t)
		if !strings.Contains(clitest.FileText(t, page), text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func TestABadRecordDoesNotStopABatch(t *testing.T) {
	const records = `{"id": 1, "article": "The ferry is late."}
{"id": 2, "article": null}
{"id": 3, "article": "The bus is early.", "query": "?"}
{"id": 4, "article": "The bridge is shut."}`
	o := program.Run(t, records, "summarize", "-json")
	o.Exits(t, cli.ExitFailure, "line 2", "line 3", "2 of 4")
	got := clitest.JSONLines[summarized](t, o.Stdout)
	if len(got) != 4 || string(got[1].ID) != "2" || got[1].Error == "" || got[2].Error == "" || got[3].Summary != "The bridge is shut." {
		t.Errorf("got %+v", got)
	}
}

func TestAMalformedRecordDoesNotStopABatch(t *testing.T) {
	const good = `{"article": "The bridge is shut."}` + "\n"
	for name, content := range map[string]string{
		"cut.jsonl":      `{"article": "The ferry", "tags": [` + "\n" + good,
		"no field.jsonl": `{"id": 1}` + "\n" + good,
		"ragged.csv":     "id,article\n1,The ferry, it is late.\n2,The bridge is shut.\n",
	} {
		o := program.Run(t, "", "summarize", "-json", clitest.TempFile(t, name, content))
		o.Exits(t, cli.ExitFailure, name+": line", "1 of 2")
		got := clitest.JSONLines[summarized](t, o.Stdout)
		if len(got) != 2 || got[0].Error == "" || got[1].Summary != "The bridge is shut." {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAFileWithNoReadableRecordIsGivenUp(t *testing.T) {
	o := program.Run(t, strings.Repeat(`{"text": "a"}`+"\n", 100), "summarize")
	o.Exits(t, cli.ExitFailure, "line 5", "-article-field", "the rest are left")
	if strings.Contains(o.Stderr, "line 6") {
		t.Errorf("it went on:\n%s", o.Stderr)
	}
	program.Run(t, "", "summarize", clitest.TempFile(t, "a.csv", "id,article\n")).Warns(t, "a.csv holds no records")
}

func TestAFormatThatIsNotProseIsRefusedByName(t *testing.T) {
	path := clitest.TempFile(t, "paper.tex", "% A comment.\nWe study the move.\n")
	program.Run(t, "", "summarize", path).Exits(t, cli.ExitFailure, "TeX", "-format text")
	program.Run(t, "", "summarize", "-format", "text", path).Succeeds(t)
}

func TestSummarizeAThreadAndCode(t *testing.T) {
	const data = clitest.Root + "summarize/testdata/"
	if out := program.Run(t, "", "summarize", "-thread", data+"thread.eml").Succeeds(t); !strings.Contains(out, "Cy Diaz: We will move") {
		t.Errorf("got:\n%s", out)
	}
	path := clitest.TempFile(t, "a.md", "# Setup\n\n```\nmake\nmake check\n```\n\nThat is the whole setup.\n")
	if out := program.Run(t, "", "summarize", "-query", "setup", path).Succeeds(t); out != "make\nmake check\nThat is the whole setup.\n" {
		t.Errorf("got:\n%s", out)
	}
}

func TestABadFileDoesNotStopTheOthers(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing.txt")
	o := program.Run(t, "The bridge is shut.", "summarize", "-json", missing, "-")
	o.Exits(t, cli.ExitFailure, "missing.txt", "1 of 2")
	got := clitest.JSONLines[summarized](t, o.Stdout)
	if len(got) != 2 || got[0].File != missing || got[0].Error == "" || got[1].Summary != "The bridge is shut." {
		t.Errorf("got %+v", got)
	}
	program.Run(t, "The bridge is shut.", "summarize", "-together", missing, "-").Exits(t, cli.ExitFailure, "missing.txt")
}
