package summarize_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/news"
	"github.com/plumb/plumb/summarize"
)

func ExampleText() {
	const readme = "# tinycache\n\ntinycache keeps the results of *slow* functions on disk.\n\n    pip install tinycache\n"
	summary, err := summarize.Text(context.Background(), readme, summarize.Options{Format: document.Markdown})
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range summary.Sentences {
		fmt.Printf("%s\n%s\n", s.Text, readme[s.Start:s.End])
	}
	// Output:
	// tinycache keeps the results of slow functions on disk.
	// tinycache keeps the results of *slow* functions on disk.
}

func ExampleAll() {
	summary, err := summarize.All(context.Background(), []summarize.Source{
		{Name: "council", Text: "The bridge will close in May. Repairs will take two years."},
		{Name: "port", Text: "A free ferry will run while the bridge is shut. The port had a good year."},
	}, summarize.Options{Query: "What happens to the bridge?"})
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range summary.Sentences {
		fmt.Printf("%s (%s)\n", s.Text, s.Name)
	}
	// Output:
	// The bridge will close in May. (council)
	// A free ferry will run while the bridge is shut. (port)
}

func TestSummarizeWhatPeopleRead(t *testing.T) {
	for _, c := range []struct {
		file        string
		opts        summarize.Options
		once, never string // phrases between bars
	}{
		{"budget.txt", summarize.Options{Words: 30}, "voted on Tuesday", "Photo|Advertisement|Read more"},
		{"budget.txt", summarize.Options{Words: 100}, "voted on Tuesday|ferry|1931", "Photo|Advertisement|Read more"},
		{"event.txt", summarize.Options{Policy: extractive.TextRank{}}, "two years", "\x00"},
		{"event.txt", summarize.Options{Sentences: 9}, "two years|40 million|ferry", "\x00"},
		{"mail.txt", summarize.Options{Format: document.Mail}, "17 March", " 7 March|confidential|Manager|From:"},
		{"mail.txt", summarize.Options{}, "17 March", " 7 March|confidential|Manager|From:"},
		{"page.html", summarize.Options{Sentences: 9}, "harbour bridge|dollars & start", "<|var ads|Home|Bridge to close"},
		{"readme.md", summarize.Options{Format: document.Markdown}, "on disk|no server", "import|badge|#|build"},
	} {
		text, err := os.ReadFile(filepath.Join("testdata", c.file))
		if err != nil {
			t.Fatal(err)
		}
		got, err := summarize.Text(t.Context(), string(text), c.opts)
		if err != nil {
			t.Fatal(err)
		}
		for count, phrases := range []string{c.never, c.once} {
			for phrase := range strings.SplitSeq(phrases, "|") {
				if strings.Count(got.Text, phrase) != count {
					t.Errorf("%s, %+v: want %q %d times in:\n%s", c.file, c.opts, phrase, count, got.Text)
				}
			}
		}
	}
}

func TestSummarizeAReadme(t *testing.T) {
	const opening = "Quill draws charts in a terminal."
	var themes strings.Builder
	for i := range 15 {
		fmt.Fprintf(&themes, "The theme number %d sets the colour of the bars, and the colour of the theme's %d axes.\n", i, i+20)
	}
	readme := "# Quill\n\n" + opening + "\n\n## Themes\n\n" + themes.String() + "\n## License\n\nThe themes and their colours are under the MIT licence.\n"
	for _, opts := range []summarize.Options{{Sentences: 1}, {}, {Words: 30}, {Sentences: 99}, {Query: "licence"}} {
		opts.Format = document.Markdown
		got, err := summarize.Text(t.Context(), readme, opts)
		if asked := opts.Query != ""; err != nil || strings.HasPrefix(got.Text, opening) == asked || strings.Contains(got.Text, "MIT") != asked {
			t.Errorf("%+v: got %q, %v", opts, got.Text, err)
		}
	}
}

func TestSummarizeKeepsSpeakers(t *testing.T) {
	const chat = "Ann: Good morning to you all. The release moves to March.\nBob: That suits the support team.\nAnn: Then we are agreed.\nBob: We are."
	got, err := summarize.Text(t.Context(), chat, summarize.Options{Query: "release", Sentences: 1})
	if err != nil || got.Text != "Ann: The release moves to March." {
		t.Fatalf("got %+v, %v", got, err)
	}
	if s := got.Sentences[0]; s.Speaker != "Ann" || s.Index != 1 || chat[s.Start:s.End] != s.Text {
		t.Errorf("got %+v", s)
	}
}

func TestSummarizePassesOverHeadingsInPlainText(t *testing.T) {
	const text = "Why the old bridge has to close\n\nThe cables of the old bridge have rusted through, and must all be replaced.\n\n> Nobody told us about the bridge.\n"
	got, err := summarize.Text(t.Context(), text, summarize.Options{Policy: extractive.LexRank{}, Affinities: true})
	if err != nil || len(got.Sentences) != 1 || len(got.All) != 1 || !strings.HasPrefix(got.Text, "The cables") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSummarizeChoosesAModel(t *testing.T) {
	const (
		report   = "The mayor said on Tuesday that the bridge will close. She told drivers to take the ferry."
		abstract = "We propose a method for the pruning of networks. It halves the cost of training."
		german   = "Die Fähre bleibt ab Oktober geschlossen. Die Reparatur kostet vier Millionen."
	)
	for _, c := range []struct {
		text     string
		opts     summarize.Options
		want     string
		warnings int
	}{
		{report, summarize.Options{}, "news", 0},
		{report, summarize.Options{Format: document.Mail}, "news", 0},
		{abstract, summarize.Options{}, "news", 0},
		{report, summarize.Options{Language: "de"}, "anytext", 0},
		{report, summarize.Options{Language: "en-GB"}, "news", 0},
		{german, summarize.Options{}, "anytext", 0},
		{german, summarize.Options{Policy: news.Default()}, "anytext", 1},
		{report, summarize.Options{Policy: extractive.Lead{}}, "", 0},
		{report, summarize.Options{Policy: extractive.Lead{}, Query: "ferry"}, "query", 1},
	} {
		got, err := summarize.Text(t.Context(), c.text, c.opts)
		if err != nil || got.Policy != c.want || got.Text == "" || len(got.Warnings) != c.warnings || (got.LeadEnough != nil) != (c.want == "news") {
			t.Errorf("%.20q, %+v: got %+v, %v", c.text, c.opts, got, err)
		}
	}

	auto, err := summarize.OpenPolicy("auto")
	refusals := 0
	for _, p := range []extractive.Policy{auto, summarize.Fallback(news.Default(), func(error) { refusals++ })} {
		if got, summaryErr := extractive.Summarize(t.Context(), p, extractive.Split(german), extractive.Options{}); errors.Join(err, summaryErr) != nil || len(got.Indices) != 2 {
			t.Errorf("%T: got %+v, %v", p, got, errors.Join(err, summaryErr))
		}
	}
	if refusals == 0 {
		t.Error("the fallback did not tell of a refusal")
	}
}

func TestSummarizeErrors(t *testing.T) {
	failing := func(string) (*document.Document, error) { return nil, errors.New("unreadable") }
	for want, opts := range map[string]summarize.Options{
		"-1 characters": {Chars: -1},
		"no words":      {Query: "?"},
		"klingon!":      {Language: "klingon!"},
		"unreadable":    {Format: document.HTML, ReadPage: failing},
	} {
		if _, err := summarize.Text(t.Context(), "Some text.", opts); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
	if p, err := summarize.OpenPolicy("nwes"); p != nil || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, %v", p, err)
	}
	if got, err := summarize.All(t.Context(), nil, summarize.Options{}); err != nil || got.Text != "" {
		t.Errorf("of no sources, got %+v, %v", got, err)
	}
}

func FuzzSummarize(f *testing.F) {
	f.Add("A: One *two*.\r\nB: Three.\nA: <p>Four &amp; five.\n> Six.", uint8(0), uint8(40), "")
	f.Add("<table><td>One.<br>Two.</table>", uint8(2), uint8(0), "two")
	f.Add("# Two\n\n|a|b|\n|-|-|\n|two, cor-\nrosion|~~x~~ y|\n\n```\ntwo\nlines\n```", uint8(1), uint8(9), "two")
	f.Add("One, two, the cor-\nrosion of é, and so on and on.", uint8(0), uint8(20), "corrosion")
	f.Fuzz(func(t *testing.T, text string, format, chars uint8, query string) {
		opts := summarize.Options{Format: document.Format(format % 8), Chars: int(chars), Query: query, Affinities: true}
		got, _ := summarize.Text(t.Context(), text, opts)
		if chars > 0 && len([]rune(got.Text)) > int(chars) || got.Text != "" && strings.Count(got.Text, "\n")+1 < len(got.Sentences) {
			t.Errorf("got %+v", got)
		}
		for _, s := range append(got.All, got.Sentences...) {
			if s.Start < 0 || s.Start > s.End || s.End > len(text) {
				t.Errorf("%+v lies outside %d bytes", s, len(text))
			}
		}
	})
}

func TestStruckTextIsNotSummarized(t *testing.T) {
	for format, text := range map[document.Format]string{
		document.Markdown: "~~Windows is supported.~~ Windows is ~~now~~ no longer supported.",
		document.HTML:     "<p><del>Windows is <b>supported</b>.</del> Windows is <s>now</s> no longer <span>supported</span>.",
	} {
		got, err := summarize.Text(t.Context(), text, summarize.Options{Format: format, Query: "Windows"})
		if err != nil || got.Text != "Windows is no longer supported." {
			t.Errorf("%v: got %q and %v", format, got.Text, err)
		}
	}
}

func TestSummarizeKeepsPlacesWhenItPassesOverQuotedLines(t *testing.T) {
	first, second := "> The ferry left at noon.\n\nThe ferry now leaves at two.", "# Fares\n\nTickets will cost four euros."
	got := summaryOf(t, summarize.Options{Policy: extractive.Lead{}, Affinities: true}, first, "", second)
	var places []string
	for _, s := range got.Sentences {
		places = append(places, fmt.Sprintf("%d %d %d %v", s.Source, s.Index, s.Start, s.Affinity))
	}
	if want := "0 0 27 1, 2 1 9 0.5"; strings.Join(places, ", ") != want || len(got.All) != 2 {
		t.Errorf("got %q and %+v, want %s", places, got.All, want)
	}
}
