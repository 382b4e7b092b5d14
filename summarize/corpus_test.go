package summarize_test

import (
	"context"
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
	"github.com/plumb/plumb/extractive/news"
	"github.com/plumb/plumb/internal/file/textio"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/rouge"
	"github.com/plumb/plumb/seq2seq/hub"
	"github.com/plumb/plumb/summarize"
)

// The tests of this file print figures of docs/results.md, from the data in $PLUMB_DATA.

// A summaryRecord has the fields of all the data sets.
type summaryRecord struct {
	Article, Highlights, HTML string
	Articles, References      []string
	Queries                   []struct {
		Query, Answer string
		Spans         [][2]int
	}
}

func readSummaryRecords(tb testing.TB, name string) (records []summaryRecord) {
	tb.Helper()
	dir := testkit.Data(tb)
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
		decode("references", &r.References)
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
	if relevantShare(t, readSummaryRecords(t, "meetings/qmsum-val"), nil) < 47 {
		t.Error("want 47%")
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

// meanROUGE returns the mean of ROUGE-1, 2 and Lsum, over the records and each one's references.
func meanROUGE(t *testing.T, records []summaryRecord, opts summarize.Options) float64 {
	t.Helper()
	scorer := testkit.Must(rouge.New(rouge.Options{Profile: rouge.Perl, Stem: true}))
	total := 0.0
	for _, r := range records {
		summary := summaryOf(t, opts, r.Article)
		for _, reference := range r.References {
			s := scorer.Score(summary.Text, reference)
			total += (s.Rouge1.F + s.Rouge2.F + s.RougeLsum.F) / float64(3*len(r.References))
		}
	}
	return 100 * total / float64(len(records))
}

func TestCorpusKindsOfEnglish(t *testing.T) {
	everyFourth := func(all []summaryRecord) (kept []summaryRecord) {
		for i := 3; i < len(all); i += 4 {
			kept = append(kept, all[i])
		}
		return kept
	}
	secondHalf := func(all []summaryRecord) []summaryRecord { return all[len(all)/2:] }
	mean := 0.0
	for _, c := range []struct {
		name   string
		unseen func([]summaryRecord) []summaryRecord // what the built-in model was not trained on
		opts   summarize.Options
	}{
		{"meetings", everyFourth, summarize.Options{Words: 120}},
		{"stories", everyFourth, summarize.Options{Words: 430}},
		{"reviews", everyFourth, summarize.Options{Words: 55}},
		{"terms", everyFourth, summarize.Options{Sentences: 1}},
		{"dialogues", secondHalf, summarize.Options{Words: 30}},
		{"mail", secondHalf, summarize.Options{Sentences: 1}},
		{"earnings", secondHalf, summarize.Options{Sentences: 2}},
	} {
		records := c.unseen(readSummaryRecords(t, "kinds/"+c.name))
		got := meanROUGE(t, records, c.opts)
		c.opts.Policy = extractive.Lead{}
		t.Logf("%s, %d records: %.2f, and the lead has %.2f", c.name, len(records), got, meanROUGE(t, records, c.opts))
		mean += got / 7
	}
	t.Logf("mean: %.2f", mean)
	if mean < 20 {
		t.Error("want a mean of 20")
	}
}

func TestCorpusAnswers(t *testing.T) {
	var asked, answered, empty int
	for language, limit := range map[string]int{"en": 60, "de": 60, "zh": 100} {
		var askedOf, answeredOf [2]int // by half of the articles
		records := readSummaryRecords(t, "questions/xquad-"+language)
		for i, r := range records {
			half := 2 * i / len(records)
			for _, q := range r.Queries {
				got := summaryOf(t, summarize.Options{Query: q.Query, Words: limit}, r.Article)
				askedOf[half]++
				if strings.Contains(got.Text, q.Answer) {
					answeredOf[half]++
				} else if got.Text == "" {
					empty++
				}
			}
		}
		t.Logf("%s: %v of %v, by half", language, answeredOf, askedOf)
		asked += askedOf[0] + askedOf[1]
		answered += answeredOf[0] + answeredOf[1]
	}
	t.Logf("%.1f%% hold the answer, and %d of %d are empty", 100*float64(answered)/float64(asked), empty, asked)
	if 100*answered < 88*asked || 200*empty > asked {
		t.Error("want 88%, and at most 1 in 200 empty")
	}
}

func TestCorpusFewExamples(t *testing.T) {
	records := readSummaryRecords(t, "kinds/earnings")
	var samples []extractive.Sample
	for _, r := range records[:200] {
		doc := testkit.Must(summarize.Read(t.Context(), summarize.Source{Text: r.Article}, summarize.Options{}))
		samples = append(samples, extractive.Sample{Document: doc, Reference: r.Highlights})
	}
	score := func(policy extractive.Policy) float64 {
		return meanROUGE(t, records[200:], summarize.Options{Sentences: 2, Policy: policy})
	}
	trained := func(examples int, fresh bool) float64 {
		model, _, err := news.Train(t.Context(), samples[:examples], news.TrainOptions{Fresh: fresh})
		if err != nil {
			t.Fatal(err)
		}
		return score(model)
	}
	builtIn := score(nil)
	t.Logf("the built-in model: %.1f", builtIn)
	for _, examples := range []int{20, 50, 100, 200} {
		adapted := trained(examples, false)
		t.Logf("%d examples: %.1f, and from nothing %.1f", examples, adapted, trained(examples, true))
		if examples >= 50 && adapted < builtIn+6 {
			t.Errorf("want %d examples to gain 6 points", examples)
		}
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

func BenchmarkQuery(b *testing.B) {
	records := readSummaryRecords(b, "cnndm/raw-train")[:300]
	for b.Loop() {
		for _, r := range records {
			summaryOf(b, summarize.Options{Query: "What did police report?"}, r.Article)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(records)), "ns/article")
}
