package page

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/file/textio"
	"github.com/plumb/plumb/internal/testkit"
)

const story = `<p>The city council voted on Tuesday to close the <a href="/bridge">harbour bridge</a> for two years.</p>
<p>Repairs will cost 40 million dollars &amp; start in May.</p><p>A free ferry will carry commuters.</p>`

const bridge = `<!doctype html><html><head><title>Bridge to close</title><script>var ads = {slot: "top"};</script></head>
<body><nav><a href="/">Home</a> <a href="/news">News</a></nav>
<article>` + story + `<figure><img src=a.jpg><figcaption>The bridge in 1931.</figcaption></figure>
<h2>What next</h2><p>Work &#x40000; starts soon.</p></article><footer>All rights reserved.</footer></body></html>`

func TestParse(t *testing.T) {
	d, err := Parse("\uFEFF" + bridge)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, run := range d.Runs {
		got = append(got, run.Kind.String()+": "+d.Source[run.Start:run.End])
	}
	if diff := cmp.Diff([]string{
		"Heading: Bridge to close",
		`Paragraph: The city council voted on Tuesday to close the <a href="/bridge">harbour bridge</a> for two years.`,
		"Paragraph: Repairs will cost 40 million dollars &amp; start in May.",
		"Paragraph: A free ferry will carry commuters.",
		"Caption: The bridge in 1931.", "Heading: What next", "Paragraph: Work &#x40000; starts soon.",
	}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestArticleInMisleadingMarkup(t *testing.T) {
	d, err := Parse(`<div class="caption-layout">` + story + `</div>`)
	if err != nil || len(d.Runs) != 3 || d.Runs[0].Kind != document.Paragraph {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestNoArticle(t *testing.T) {
	for _, source := range []string{
		"",
		`<title>App</title><noscript>You need JavaScript to run this app.</noscript><div id=root></div>`,
		`<h1>Not found</h1><p>The page that you asked for is not here.</p>`,
		"<ul>" + strings.Repeat(`<li><a href=/a>The council votes to close the harbour bridge.</a>`, 30),
	} {
		if _, err := Parse(source); !errors.Is(err, ErrNoArticle) {
			t.Errorf("%.60q gives %v", source, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(bridge)
	f.Fuzz(func(t *testing.T, source string) {
		d, err := Parse(source)
		if err != nil {
			return
		}
		var out strings.Builder
		if err := d.Replace(&out, func(int) []document.Part { return nil }); err != nil || out.String() != source {
			t.Errorf("%q came back as %q, %v", source, out.String(), err)
		}
	})
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

// shingles counts each four words in a row, as Zyte's article extraction benchmark does.
func shingles(text string) (counts map[string]int, total int) {
	words, counts := word.FindAllString(text, -1), map[string]int{}
	total = max(1, len(words)-3)
	for i := range total {
		counts[strings.Join(words[i:min(i+4, len(words))], " ")]++
	}
	return counts, total
}

// A score sums precision and recall over pages.
type score struct{ precision, recall, pages float64 }

func (s *score) add(text, truth string) {
	got, found := shingles(text)
	want, wanted := shingles(truth)
	right := 0
	for shingle, n := range got {
		right += min(n, want[shingle])
	}
	s.precision += float64(right) / float64(found)
	s.recall += float64(right) / float64(wanted)
	s.pages++
}

func (s score) f1() float64 { return 2 * s.precision * s.recall / (s.precision + s.recall) / s.pages }

func TestLimits(t *testing.T) {
	if _, err := Parse(strings.Repeat("<br>", 30_000)); !errors.Is(err, document.ErrTooDense) {
		t.Errorf("dense tags give %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := findArticle(ctx, "<p>Words."); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gives %v", err)
	}
}

// doneUnseen is done, but only those who look at its channel learn of it.
type doneUnseen struct{ context.Context }

func (doneUnseen) Err() error { return nil }

func TestReadabilityStopsOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	finished := make(chan bool, 2)
	go func() {
		defer func() { finished <- false }()
		_, _ = runReadability(doneUnseen{ctx}, "<div><p>The council voted on it today, at last, in the hall.</div>")
		finished <- true
	}()
	if <-finished {
		t.Error("it ran to its end")
	}
}

func TestCorpusMainText(t *testing.T) {
	r, err := textio.Open(testkit.Data(t, "web", "pages.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var all, statements score
	for record, err := range r.Records() {
		source, sourceErr := record.Text("html")
		truth, truthErr := record.Text("article")
		if err := errors.Join(err, sourceErr, truthErr); err != nil {
			t.Fatal(err)
		}
		d, err := Parse(source)
		if err != nil {
			t.Logf("page %v: %v", all.pages, err)
			d = &document.Document{}
		}
		var text, body strings.Builder
		for _, run := range d.Runs {
			text.WriteString(run.Text + "\n")
			if run.Kind <= document.Cell {
				body.WriteString(run.Text + "\n")
			}
		}
		all.add(text.String(), truth)
		statements.add(body.String(), truth)
	}
	for name, s := range map[string]score{"all runs": all, "paragraphs, items and cells": statements} {
		t.Logf("%s: F1 %.3f, precision %.3f, recall %.3f", name, s.f1(), s.precision/s.pages, s.recall/s.pages)
		if s.f1() < 0.94 {
			t.Errorf("%s: want an F1 of 0.94", name)
		}
	}
}
