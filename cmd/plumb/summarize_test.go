package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/plumb/plumb/extractive"
)

const (
	ferryPath  = "../../extractive/news/testdata/ferry.txt"
	ferryNews  = "The ferry between Port Ellery and Skarra Island will close"
	germanText = "Die Fähre bleibt ab Oktober geschlossen. Die Reparatur kostet vier Millionen. Die Fähre braucht eine Reparatur."
)

func fileText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSummarizeAText(t *testing.T) {
	out := runPlumb(t, "", "summarize", ferryPath).succeeds(t)
	if strings.Count(out, "\n") != 3 || !strings.HasPrefix(out, ferryNews) {
		t.Errorf("got:\n%s", out)
	}
	if both := runPlumb(t, fileText(t, ferryPath), "summarize", ferryPath, "-").succeeds(t); both != out+"\n"+out {
		t.Errorf("a file and standard input:\n%s", both)
	}
	if short := runPlumb(t, "", "summarize", "-words", "40", ferryPath).succeeds(t); short == "" || len(strings.Fields(short)) > 40 {
		t.Errorf("within 40 words:\n%s", short)
	}
	runPlumb(t, "", "summarize", "-words", "2", ferryPath).fails(t, exitOK, "no sentence fits")
	if empty := runPlumb(t, " \n", "summarize").succeeds(t); empty != "" {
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
		lines := jsonLines[summarized](t, runPlumb(t, records, strings.Fields("summarize -json "+flags)...).succeeds(t))
		var indices [][]int
		for _, line := range lines {
			indices = append(indices, line.Indices)
		}
		if got := fmt.Sprint(indices); got != want || string(lines[0].ID) != "7" || lines[1].ID != nil {
			t.Errorf("%s: indices %s, want %s; ids %s and %s", flags, got, want, lines[0].ID, lines[1].ID)
		}
	}
}

func TestSummarizeReplacesAPageOnlyByACompleteOne(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.html")
	runPlumb(t, "Earlier.", "summarize", "-html", page).succeeds(t)
	o := runPlumb(t, `{"article": "Kept."}`+"\n"+`{"text": "Lost."}`, "summarize", "-html", page)
	o.fails(t, exitFailure, "standard input: line 2", "-article-field", "was not written")
	if o.stdout != "Kept.\n" {
		t.Errorf("printed %q", o.stdout)
	}
	runPlumb(t, "", "summarize", "-html", page, page).fails(t, exitUsage, "page.html")

	var stderr strings.Builder
	closed, pipe := io.Pipe()
	_ = closed.Close()
	status := commands.execute(t.Context(), []string{"summarize", "-html", page}, strings.NewReader(ferryRecords(t, 3)), pipe, &stderr)
	if status == exitOK || !strings.Contains(fileText(t, page), "Earlier.") {
		t.Errorf("exit status %d, and the page has become:\n%s", status, fileText(t, page))
	}
}

func TestSummarizeRefusesNoLanguage(t *testing.T) {
	for flags, warns := range map[string]bool{"": false, "-language de": false, "-policy news": true} {
		o := runPlumb(t, germanText, strings.Fields("summarize -json -n 1 "+flags)...)
		got := jsonLines[summarized](t, o.succeeds(t))[0]
		if got.Policy != "anytext" || got.LeadEnough != nil || len(got.Indices) != 1 || strings.Contains(o.stderr, "language") != warns {
			t.Errorf("%s: got %+v, and %q", flags, got, o.stderr)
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
	for name, c := range map[string]struct{ content, spelled string }{
		"plain.txt":  {text, want},
		"marked.txt": {"\uFEFF" + text, want},
		"wide.txt":   {encode(utf16, "\uFEFF"+text), encode(utf16, want)},
		"old.txt":    {encode(charmap.Windows1252, text), want},
		"a.md":       {"\uFEFF# Café\r\n\r\nThe *ferry* is\r\nfree.\r\n", "The *ferry* is\r\nfree."},
		"a.HTML":     {"<nav>A ferry.</nav><p>Cafés open at nine, and close at six. " + strings.Repeat("Prices are as they were last year. ", 9) + "The <b>ferry</b> is&#32;free.", "The <b>ferry</b> is&#32;free."},
		"a.eml":      {"From: a@example.com\r\nContent-Type: text/plain; charset=koi8-r\r\n\r\n" + encode(charmap.KOI8R, "Мост закрыт. ") + want, want},
	} {
		got := jsonLines[summarized](t, runPlumb(t, "", "summarize", "-json", "-query", "ferry", tempFile(t, name, c.content)).succeeds(t))[0]
		if len(got.Sentences) != 1 || got.Sentences[0].Text != want || c.content[got.Sentences[0].Start:got.Sentences[0].End] != c.spelled {
			t.Errorf("%s: got %+v", name, got.Sentences)
		}
	}
	record, _ := json.Marshal(map[string]string{"article": text, "query": "ferry"})
	if got := jsonLines[summarized](t, runPlumb(t, string(record), "summarize", "-json").succeeds(t))[0].Sentences[0]; text[got.Start:got.End] != want {
		t.Errorf("in a record: got %+v", got)
	}
}

func TestSummarizeSeveralSources(t *testing.T) {
	const first, second = "The bridge will close in May.", "A free ferry will replace the bridge."
	a, b := tempFile(t, "a.txt", first), tempFile(t, "b.md", "# Ferry\n\n"+second)
	if out, want := runPlumb(t, "", "summarize", "-together", a, b).succeeds(t), first+" ["+a+"]\n"+second+" ["+b+"]\n"; out != want {
		t.Errorf("got:\n%swant:\n%s", out, want)
	}
	record := fmt.Sprintf(`{"articles": [%q, "", %q], "query": "ferry"}`, first, second)
	got := jsonLines[summarized](t, runPlumb(t, record, "summarize", "-json").succeeds(t))[0]
	if len(got.Sentences) != 1 || *got.Sentences[0].Source != 2 || got.Summary != second || got.Policy != "query" {
		t.Errorf("got %+v", got)
	}
	runPlumb(t, record+`{"article": "Other."}`, "summarize", "-together").fails(t, exitFailure, "its query is not")
}

func TestSummarizeSaysWhyItIsEmpty(t *testing.T) {
	for phrase, args := range map[string][]string{
		"no article":      {"-format", "html"},
		"matches":         {"-format", "text", "-query", "volcano"},
		"in 3 characters": {"-format", "text", "-chars", "3"},
	} {
		o := runPlumb(t, `<nav><a href="/">Home</a></nav>`, append([]string{"summarize"}, args...)...)
		if o.fails(t, exitOK, phrase); o.stdout != "" {
			t.Errorf("%v: printed %q", args, o.stdout)
		}
	}
}

func TestSummarizeWithAnEncoder(t *testing.T) {
	const encoder = "../../extractive/embed/testdata/older"
	o := runPlumb(t, "", "summarize", "-embed", encoder, "-query", "ferry", ferryPath)
	if o.fails(t, exitOK, "reads only the start"); o.stdout == "" {
		t.Error("there is no summary")
	}
	runPlumb(t, "", "summarize", "-embed", "./absent", ferryPath).fails(t, exitFailure, "no folder")
}

func TestSummarizeShowsAffinities(t *testing.T) {
	const hostile = `Two </li><script>alert("x")</script> & ` + "\x1b[2J."
	path, page := tempFile(t, "a&b.txt", "One.\n"+hostile), filepath.Join(t.TempDir(), "page.html")
	out := runPlumb(t, "", "summarize", "-policy", "lead", "-n", "1", "-lines", "-affinities", "-html", page, path).succeeds(t)
	if want := "*   0 1.00 ████████ One.\n    1 0.50 ████     " + strings.ReplaceAll(hostile, "\x1b", " ") + "\n"; out != want {
		t.Errorf("got:\n%swant:\n%s", out, want)
	}
	html := fileText(t, page)
	for _, want := range []string{`class="picked" style="--shade: 1.00"`, "&lt;/li&gt;&lt;script&gt;", "a&amp;b.txt"} {
		if !strings.Contains(html, want) || strings.Contains(html, "<script") {
			t.Errorf("the page lacks %s, or has a script:\n%s", want, html)
		}
	}
	got := jsonLines[summarized](t, runPlumb(t, "", "summarize", "-json", "-affinities", ferryPath).succeeds(t))[0]
	if len(got.Affinities) != 14 || got.LeadEnough == nil {
		t.Errorf("got %+v", got)
	}
}

func TestSummarizeLoadsEachKindOfModel(t *testing.T) {
	for _, kind := range []string{"news", "anytext", "banditsum", "rnes"} {
		path := filepath.Join("..", "..", "extractive", kind, "testdata", "v1.model")
		out := runPlumb(t, "wb wc\nnotably wd\nwe wf", "summarize", "-lines", "-n", "1", "-policy", path).succeeds(t)
		if out != "notably wd\n" && kind != "anytext" || out == "" {
			t.Errorf("%s picks %q", kind, out)
		}
	}
}

func TestSummarizeRefuses(t *testing.T) {
	damaged := tempFile(t, "damaged", fileText(t, "../../extractive/news/testdata/v1.model")[:500])
	text := tempFile(t, "a.txt", "One.")
	for _, c := range []struct {
		args   []string
		status int
		phrase string
	}{
		{[]string{"-n", "0"}, exitUsage, "-n is 0"},
		{[]string{"-words", "-3"}, exitUsage, "-words is -3"},
		{[]string{"-chars", "0"}, exitUsage, "-chars is 0"},
		{[]string{"-query", " "}, exitUsage, "-query is empty"},
		{[]string{"-format", "pdf"}, exitUsage, "markdown"},
		{[]string{"-format", "html", "-lines"}, exitUsage, "plain text"},
		{[]string{"-language", "klingon!"}, exitUsage, "klingon"},
		{[]string{"-policy", "nwes"}, exitUsage, "textrank"},
		{[]string{"-policy", "lead", "-free-length"}, exitUsage, "cannot choose"},
		{[]string{"-html", text, ferryPath}, exitUsage, "would replace"},
		{[]string{"-policy", "oracle"}, exitFailure, "needs a reference"},
		{[]string{"-policy", text}, exitFailure, "not a file saved by plumb"},
		{[]string{"-policy", damaged}, exitFailure, "damaged"},
		{[]string{"-policy", "../../extractive/testdata/v1.checkpoint"}, exitFailure, "not a summarizer"},
	} {
		runPlumb(t, "One.", append([]string{"summarize"}, c.args...)...).fails(t, c.status, c.phrase)
	}
}

// ferryRecords returns n records of the ferry article, each with one of its sentences as the reference.
func ferryRecords(t *testing.T, n int) string {
	t.Helper()
	text := fileText(t, ferryPath)
	sentences := extractive.Split(text).Sentences
	var records strings.Builder
	for i := range n {
		record := map[string]string{"article": text, "highlights": sentences[i%len(sentences)].Text}
		if err := json.NewEncoder(&records).Encode(record); err != nil {
			t.Fatal(err)
		}
	}
	return records.String()
}

func TestTrainNews(t *testing.T) {
	dir := t.TempDir()
	model := filepath.Join(dir, "my.model")
	out := runPlumb(t, ferryRecords(t, 20), "train", "news", "-schedule", "random:1", "-out", model).succeeds(t)
	if !strings.Contains(out, "Trained on 18 documents and skipped 0") {
		t.Errorf("got %q", out)
	}
	if summary := runPlumb(t, "", "summarize", "-policy", model, ferryPath).succeeds(t); strings.Count(summary, "\n") != 3 {
		t.Errorf("the model gives:\n%s", summary)
	}
	runPlumb(t, ferryRecords(t, 3), "train", "news", "-out", model).fails(t, exitFailure, "20 are needed")
	runPlumb(t, "", "train", "news").fails(t, exitUsage, "-out")
	runPlumb(t, "", "train", "news", "-out", dir).fails(t, exitUsage, "folder")
	runPlumb(t, "", "train", "news", "-out", filepath.Join(dir, "absent", "m")).fails(t, exitFailure, "cannot write")
}

func TestSummarizeNamesEachFile(t *testing.T) {
	records := tempFile(t, "records.jsonl", ferryRecords(t, 2))
	var got []string
	for _, line := range jsonLines[summarized](t, runPlumb(t, "One.", "summarize", "-json", ferryPath, records, "-").succeeds(t)) {
		got = append(got, line.File)
	}
	if want := []string{ferryPath, records, records, ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
