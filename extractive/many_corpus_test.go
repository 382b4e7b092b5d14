package extractive_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/news"
	"github.com/plumb/plumb/internal/file/textio"
	"github.com/plumb/plumb/internal/testkit"
)

// TestCorpusForecast fits the weights of forecast.go again, prints them, and
// checks that those in use are as good.
func TestCorpusForecast(t *testing.T) {
	const firstHalf = 99
	dir := testkit.Data(t)
	in, err := textio.Open(filepath.Join(dir, "clusters", "multi-news.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	policy := extractive.PolicyFunc(func(ctx context.Context, doc extractive.Document) ([]float32, error) {
		affinities, err := news.Default().Affinities(ctx, doc)
		if errors.Is(err, news.ErrLanguage) {
			return extractive.Lead{}.Affinities(ctx, doc)
		}
		return affinities, err
	})

	fits := extractive.NewForecastFits()
	for record, err := range in.Records() {
		if record.Line > firstHalf {
			break
		}
		articles, articlesErr := record.Texts("articles")
		reference, referenceErr := record.Text("highlights")
		var docs []extractive.Document
		for _, article := range articles {
			docs = append(docs, extractive.Split(article))
		}
		if err := errors.Join(err, articlesErr, referenceErr, extractive.AddForecastExamples(t.Context(), fits, policy, docs, reference)); err != nil {
			t.Fatal(err)
		}
	}
	for _, fit := range fits {
		inUse := fit.Loss()
		if err := fit.Refit(); err != nil {
			t.Fatal(err)
		}
		t.Logf("%.2f", fit.Weights)
		if best := fit.Loss(); inUse > 1.02*best {
			t.Errorf("the weights in use have a loss of %.4f, and the best %.4f", inUse, best)
		}
	}
}
