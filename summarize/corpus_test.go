package summarize_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/document/page"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/embed"
	"github.com/plumb/plumb/internal/file/textio"
	"github.com/plumb/plumb/rouge"
	"github.com/plumb/plumb/seq2seq/hub"
	"github.com/plumb/plumb/summarize"
)

// The tests of this file print figures of docs/results/summarizing.md, from the data in $PLUMB_DATA.

// A summaryRecord has the fields of all the data sets.
type summaryRecord struct {
	Article, Highlights, HTML string
	Articles                  []string
	Queries                   []struct {
		Query string
		Spans [][2]int
	}
}

func readSummaryRecords(tb testing.TB, name string) (records []summaryRecord) {
	tb.Helper()
	dir := os.Getenv("PLUMB_DATA")
	if dir == "" {
		tb.Skip("PLUMB_DATA is not set")
	}
	in, err := textio.Open(filepath.Join(dir, name+".jsonl.gz"))
	if err != nil {
		tb.Fatal(err)
	}
	defer in.Close()
	for record, err := range in.Records() {
		var r summaryRecord
		decode := func(name string, dst any) {
			if err == nil && record.Has(name) {
				err = record.Decode(name, dst)
			}
		}
		decode("article", &r.Article)
		decode("highlights", &r.Highlights)
		decode("html", &r.HTML)
		decode("articles", &r.Articles)
		if decode("queries", &r.Queries); err != nil {
			tb.Fatal(err)
		}
		records = append(records, r)
	}
	return records
}

func summaryOf(tb testing.TB, opts summarize.Options, texts ...string) summarize.Summary {
	tb.Helper()
	var sources []summarize.Source
	for _, text := range texts {
		sources = append(sources, summarize.Source{Text: text})
	}
	summary, err := summarize.All(tb.Context(), sources, opts)
	if err != nil {
		tb.Fatal(err)
	}
	return summary
}

func TestCorpusPageSummaries(t *testing.T) {
	word := regexp.MustCompile(`[\pL\pN]+`)
	wording := func(text string) string { return " " + strings.Join(word.FindAllString(text, -1), " ") + " " }
	var all, inArticle, scraps, empty int
	for _, r := range readSummaryRecords(t, "web/pages") {
		summary := summaryOf(t, summarize.Options{Words: 60, Format: document.HTML, ReadPage: page.Parse}, r.HTML)
		if len(summary.Sentences) == 0 {
			empty++
		}
		for _, s := range summary.Sentences {
			if all++; strings.Contains(wording(r.Article), wording(s.Text)) {
				inArticle++
			} else {
				t.Logf("not in the article: %s", s.Text)
			}
			if len(strings.Fields(s.Text)) < 4 && len(s.Text) < 30 || strings.HasSuffix(s.Text, ":") {
				scraps++
				t.Logf("a scrap: %s", s.Text)
			}
		}
	}
	t.Logf("%d of %d sentences are the article's, %d are scraps, and %d pages have none", inArticle, all, scraps, empty)
	if 100*inArticle < 95*all || scraps > 0 || empty > 1 {
		t.Error("want 95%, no scraps, and a summary of nearly every page")
	}
}

// relevantShare returns the percentage of five picks that lie in a query's lines,
// over the second half of the meetings. A missing pick counts as wrong.
func relevantShare(t *testing.T, meetings []summaryRecord, embedder extractive.Embedder) float64 {
	t.Helper()
	var queries, relevant int
	for _, m := range meetings[len(meetings)/2:] {
		for _, q := range m.Queries {
			queries++
			for _, s := range summaryOf(t, summarize.Options{Sentences: 5, Query: q.Query, Embedder: embedder}, m.Article).Sentences {
				line := strings.Count(m.Article[:s.Start], "\n")
				if slices.ContainsFunc(q.Spans, func(span [2]int) bool { return span[0] <= line && line <= span[1] }) {
					relevant++
				}
			}
		}
	}
	share := 100 * float64(relevant) / float64(5*queries)
	t.Logf("%.1f%% of the picks for %d queries are relevant", share, queries)
	return share
}

func TestCorpusQueries(t *testing.T) {
	if relevantShare(t, readSummaryRecords(t, "meetings/qmsum-val"), nil) < 38 {
		t.Error("want 38%")
	}
}

// A rememberingEmbedder embeds each text once, however many queries are asked.
type rememberingEmbedder struct {
	model   *embed.Model
	vectors map[string][]float32
}

func (e rememberingEmbedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	unseen := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return e.vectors[text] != nil })
	slices.Sort(unseen)
	unseen = slices.Compact(unseen)
	vectors, err := e.model.Embed(ctx, unseen)
	for i, v := range vectors {
		e.vectors[unseen[i]] = v
	}
	vectors = make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = e.vectors[text]
	}
	return vectors, err
}

func TestCorpusQueriesByMeaning(t *testing.T) {
	meetings := readSummaryRecords(t, "meetings/qmsum-val")
	dir, err := hub.Download(t.Context(), "sentence-transformers/all-MiniLM-L6-v2", hub.Options{Offline: true})
	if err != nil {
		t.Skip("the encoder has not been downloaded: ", err)
	}
	model, err := embed.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	if relevantShare(t, meetings, rememberingEmbedder{model, map[string][]float32{}}) < 42 {
		t.Error("want 42%")
	}
}

func TestCorpusSeveralDocuments(t *testing.T) {
	const budget = 220
	clusters := readSummaryRecords(t, "clusters/multi-news")
	scorer, err := rouge.New(rouge.Options{Profile: rouge.Perl, Stem: true})
	if err != nil {
		t.Fatal(err)
	}
	mean := func(name string, pick func(articles []string) string) float64 {
		var rewards []float64
		for _, c := range clusters[len(clusters)/2:] {
			s := scorer.Score(pick(c.Articles), c.Highlights)
			rewards = append(rewards, 100*(s.Rouge1.F+s.Rouge2.F+s.RougeLsum.F)/3)
		}
		t.Logf("%s: %.2f", name, stat.Mean(rewards, nil))
		return stat.Mean(rewards, nil)
	}
	ours := mean("SummarizeAll", func(articles []string) string {
		return summaryOf(t, summarize.Options{Words: budget}, articles...).Text
	})
	lead := mean("the lead", func(articles []string) string {
		return summaryOf(t, summarize.Options{Words: budget, Policy: extractive.Lead{}}, articles...).Text
	})
	padded := mean("every sentence that still fits, in order", func(articles []string) string {
		doc, room := extractive.Split(strings.Join(articles, "\n\n")), budget
		var taken []int
		for i, s := range doc.Sentences {
			if n := len(strings.Fields(s.Text)); n <= room {
				taken, room = append(taken, i), room-n
			}
		}
		return doc.Text(taken)
	})
	if ours < max(lead, padded)+1.2 {
		t.Error("want 1.2 above either lead")
	}
}

// The choice of a model and the rules for reading well are to cost English news next to nothing.
func TestCorpusDefaultOnNews(t *testing.T) {
	var samples []extractive.Sample
	for _, r := range readSummaryRecords(t, "cnndm/test") {
		samples = append(samples, extractive.Sample{Document: extractive.FromLines(r.Article), Reference: r.Highlights})
	}
	auto, err := summarize.OpenPolicy("auto")
	if err != nil {
		t.Fatal(err)
	}
	e, err := extractive.Evaluate(t.Context(), auto, samples, extractive.EvalOptions{})
	if err != nil {
		t.Fatal(err)
	}
	const ownPicks = (43.92 + 19.92 + 40.04) / 3 // the news model's, as TestCorpusNews prints them
	got, scores := 100*stat.Mean(e.Rewards(), nil), e.Mean()
	t.Logf("%.2f / %.2f / %.2f, a mean of %.3f", 100*scores.Rouge1.F, 100*scores.Rouge2.F, 100*scores.RougeLsum.F, got)
	if got < ownPicks-0.1 {
		t.Errorf("want no more than 0.1 under %.2f", ownPicks)
	}
}

func BenchmarkSummarize(b *testing.B) {
	records := readSummaryRecords(b, "cnndm/raw-train")[:300]
	for b.Loop() {
		for _, r := range records {
			summaryOf(b, summarize.Options{}, r.Article)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(records)), "ns/article")
}
