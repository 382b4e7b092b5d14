package summarize_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/summarize"
)

// summaryOfFile returns a file of testdata, and its summary in the format of its extension.
func summaryOfFile(t *testing.T, name string, opts summarize.Options) (string, summarize.Summary) {
	t.Helper()
	text := string(testkit.Must(os.ReadFile(filepath.Join("testdata", name))))
	opts.Format = document.FormatOf(name)
	return text, summaryOf(t, opts, text)
}

func TestWhatAReaderWants(t *testing.T) {
	type options = summarize.Options
	all := options{Sentences: 99}
	const decision = "we will move the warehouse on the second of May and extend the old lease by two months."
	for _, c := range []struct {
		file       string
		opts       options
		has, lacks string // phrases between bars
	}{
		{"guide.md", options{Query: "pricing"}, "ten euros a month", "Pricing|weekdays|timetables"},
		{"guide.md", options{Query: "How do I install it?", Sentences: 1}, "pip install ferrytool", "euros"},
		{"lease.txt", options{Query: "How much is the rent?"}, "900 euros", "Rent.|deposit"},
		{"lease.txt", options{Query: "return", Sentences: 1}, "within thirty days", "Return of"},
		{"longmatch.txt", options{Query: "Which is the busiest airport?", Words: 60}, "Norby Field is the busiest|…", "spring"},
		{"morph.txt", options{Query: "septicemia"}, "septicemic", "antibiotics"},
		{"hyphens.txt", options{Query: "corrosion"}, "oldest vessel next|found corrosion in", "-"},
		{"named-cues.vtt", all, "Ann Lee: Then " + decision + "|Bob Ray: The landlord", "00:|-->"},
		{"voice-tags.vtt", all, "Ann Lee: Then " + decision + "|Bob Ray: The landlord", "00:|<|3f2a"},
		{"names-above.txt", all, "Ann Lee: Then " + decision + "|Bob Ray: The landlord", "0:"},
		{"talk.srt", all, decision, "00:|-->"},
		{"timed-lines.txt", all, decision, "00:|-->"},
		{"thread.mbox", all, "Ann Lee: We have to decide|Bob Ray: The new warehouse|Cy Diaz: We will move", "Received"},
		{"thread.eml", options{Thread: true}, "Cy Diaz: We will move on the second of May", "Sounds good|wrote"},
		{"from-to.eml", all, "All invoices must be sent", "Hi Bo"},
		{"dashes.eml", all, "The rent will not change", "Best regards"},
		{"history.eml", all, "金曜日", "火曜日"},
		{"superscript.html", all, "10⁵ books|$4⁹⁹", "105|499"},
		{"mathml.html", all, "below 0.02 in any year", "<"},
		{"hidden.html", all, "born on 3 February 1970, will stand again", "1970-02-03"},
		{"cookies.html", all, "The town library", "cookies"},
		{"imports.mdx", all, ".", "import "},
		{"meeting.txt", options{}, decision, "Good morning|see you"},
		{"lexrank.txt", options{Policy: extractive.LexRank{}}, "move", "Yeah|Okay"},
	} {
		_, got := summaryOfFile(t, c.file, c.opts)
		for want, phrases := range map[bool]string{true: c.has, false: c.lacks} {
			for phrase := range strings.SplitSeq(phrases, "|") {
				if strings.Contains(got.Text, phrase) != want {
					t.Errorf("%s, query %q: want %q to be there: %v\n%s", c.file, c.opts.Query, phrase, want, got.Text)
				}
			}
		}
	}
}

func TestWhatIsNotProseIsRefused(t *testing.T) {
	for format, text := range map[document.Format]string{
		document.Text: string(testkit.Must(os.ReadFile("testdata/paper.tex"))),
		document.PO:   "msgid \"Save the file.\"\nmsgstr \"\"\n",
		document.JSON: `{"save": "Save the file."}`,
	} {
		_, err := summarize.Text(t.Context(), text, summarize.Options{Format: format})
		if !errors.Is(err, document.ErrUnsupportedFormat) {
			t.Errorf("%v: got error %v", format, err)
		}
	}
}

func TestACutKeepsItsOffsets(t *testing.T) {
	const markdown = "Far from all *this*, by the river, **Norby Field** is the busiest airport, and it was built in the war."
	const wrapped = "Far from the town and its noise, the old air-\nport by the river is the busiest, and it was built in the war."
	for _, c := range []struct {
		text          string
		format        document.Format
		want, spelled string
	}{
		{markdown, document.Markdown, "Norby Field is the busiest airport", "Norby Field** is the busiest airport"},
		{wrapped, document.Text, "the old airport by the river is the busiest", "the old air-\nport by the river is the busiest"},
	} {
		words := len(strings.Fields(c.want))
		got := summaryOf(t, summarize.Options{Query: "busiest airport", Words: words, Format: c.format}, c.text)
		if len(got.Sentences) != 1 || got.Text != "…"+c.want+"…" {
			t.Fatalf("got %+v", got)
		}
		if s := got.Sentences[0]; !s.Cut || s.Text != c.want || c.text[s.Start:s.End] != c.spelled {
			t.Errorf("got %+v, which is spelled %q", s, c.text[s.Start:s.End])
		}
	}
}

func TestTablesAndCodeAnswer(t *testing.T) {
	const intro = "We sell three plans to teams of any size, and each comes with support on weekdays."
	for format, text := range map[document.Format]string{
		document.Markdown: intro + "\n\n| Plan | Price |\n|--|--|\n| Solo | 4 euros |\n| Crew | 9 euros |\n\n" +
			"```\nexport PORT=80\nserve\n```\n",
		document.HTML: "<p>" + intro + "<table><tr><th>Plan<th>Price<tr><td>Solo<td>4 euros<tr><td>Crew<td>9 euros</table>" +
			"<pre>export PORT=80\nserve</pre>",
	} {
		for query, want := range map[string]string{
			"What is the price of Crew?": "Crew | 9 euros",
			"price":                      "Solo | 4 euros",
			"Which port?":                "export PORT=80\nserve",
		} {
			if got := summaryOf(t, summarize.Options{Query: query, Sentences: 1, Format: format}, text); got.Text != want {
				t.Errorf("%v, %q: got %q, want %q", format, query, got.Text, want)
			}
		}
		if got := summaryOf(t, summarize.Options{Format: format}, text); got.Text != intro {
			t.Errorf("%v, with no query: got %q", format, got.Text)
		}
	}
}

func TestHyphensAtLineEnds(t *testing.T) {
	for broken, want := range map[string]string{
		"ves-\nsel":              "vessel",
		"ves-\r\nsel":            "vessel",
		"well-\nknown":           "well-known",
		"state-of-the-\nart":     "state-of-the-art",
		"pre-\nand post-war":     "pre- and post-war",
		"zorb-\nling":            "zorbling",
		"zorb-\nling, zorb-ling": "zorb-ling, zorb-ling",
		"so- called":             "so- called",
	} {
		got := summaryOf(t, summarize.Options{}, "It is said of the "+broken+" ship that it is old.")
		if !strings.Contains(got.Text, " "+want+" ") {
			t.Errorf("%q: got %q", broken, got.Text)
		}
	}
}

func TestSpeechWithoutStops(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	spoken := strings.Fields("so we think the ferry and the bridge will have to close because rust is in the cables you know")
	var speech strings.Builder
	for speech.Len() < 30_000 {
		speech.WriteString(spoken[rng.IntN(len(spoken))] + " ")
	}
	for _, text := range []string{speech.String(), strings.Repeat("大桥将要关闭两年渡轮免费", 900)} {
		got := summaryOf(t, summarize.Options{Affinities: true}, text)
		if got.Text == "" || len(got.Text) > 1200 {
			t.Errorf("a summary of %d bytes", len(got.Text))
		}
		var pieces strings.Builder
		for _, s := range got.All {
			pieces.WriteString(text[s.Start:s.End])
		}
		if strings.ReplaceAll(pieces.String(), " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Error("the pieces do not make up the text")
		}
	}
}

func TestFootnoteMarksAfterAStop(t *testing.T) {
	for _, marks := range []string{"²", "²,⁵", "²⁻⁵", "²–⁵,¹¹"} {
		got := summaryOf(t, summarize.Options{Affinities: true}, "The trial ended early."+marks+" It was never repeated.")
		if len(got.All) != 2 || got.All[1].Text != "It was never repeated." {
			t.Errorf("%s: got %+v", marks, got.All)
		}
	}
}

func TestUnorderedKeepsSpeakersAndSkipsQuotedLines(t *testing.T) {
	const chat = "Ann: The lid broke in a week.\nBob: The cord is too short.\n" +
		"Ann: The handle stays cool.\nBob: The gauge is hard to read.\n> The kettle is quoted here.\n"
	got := summaryOf(t, summarize.Options{Unordered: true, Sentences: 9}, chat)
	var speakers []string
	for _, s := range got.Sentences {
		speakers = append(speakers, s.Speaker)
	}
	if fmt.Sprint(speakers) != "[Ann Bob Ann Bob]" || strings.Contains(got.Text, "quoted") {
		t.Errorf("got %q and speakers %v", got.Text, speakers)
	}
}

func TestReadTellsWhatTheFormatShows(t *testing.T) {
	source := summarize.Source{Text: "# Boats\n\n## Fares\n\n- One way is cheap. So is a return.\n\n# Buses\n\nNone run.", Format: document.Markdown}
	s := testkit.Must(summarize.Read(t.Context(), source, summarize.Options{})).Sentences
	if len(s) != 3 || s[0].Block != s[1].Block || s[0].Block.Kind != extractive.Item {
		t.Fatalf("got %+v", s)
	}
	fares, buses := s[0].Block.Section, s[2].Block.Section
	if fares.Heading != "Fares" || fares.Parent.Heading != "Boats" || buses.Heading != "Buses" || buses.Parent != nil {
		t.Errorf("got the sections %+v and %+v", fares, buses)
	}
}

func TestLinksNoHTTP(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Skip("the go command cannot be run: ", err)
	}
	if slices.Contains(strings.Fields(string(packages)), "net/http") {
		t.Error("the package links net/http")
	}
}
