package anytext

import (
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/rankertest"
	"github.com/plumb/plumb/internal/compute/bootstrap"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/shuffle"
)

// The tests of this file print the figures of docs/results/anytext.md, from the data in $PLUMB_DATA.

// compare returns the mean ROUGE of the built-in model and of the lead, in points.
func compare(t *testing.T, name string, samples []extractive.Sample, opts extractive.EvalOptions) (model, lead float64) {
	t.Helper()
	opts.Unicode = true
	e := testkit.Must(extractive.Evaluate(t.Context(), Default(), samples, opts))
	rewards, leadRewards := e.Rewards(), testkit.Must(extractive.Evaluate(t.Context(), extractive.Lead{}, samples, opts)).Rewards()
	model, lead = 100*stat.Mean(rewards, nil), 100*stat.Mean(leadRewards, nil)
	floats.Sub(rewards, leadRewards)
	gain := testkit.Must(bootstrap.Mean(rewards, bootstrap.Options{}))
	t.Logf("%-20s lead %5.2f, model %5.2f, gain %+.2f [%+.2f, %+.2f], lead overlap %.0f%%",
		name, lead, model, 100*gain.Value, 100*gain.Low, 100*gain.High, 100*e.LeadOverlap())
	if model <= lead {
		t.Errorf("%s: the model is not above the lead", name)
	}
	return model, lead
}

// These sets are for testing alone: nothing of the model was chosen on them.
func TestCorpusOtherLanguages(t *testing.T) {
	sets := []struct {
		name      string
		sentences int
	}{{"de-klexikon", 12}, {"fr-orangesum", 1}, {"ru-papers", 5}, {"zh-vcsum", 3}, {"zh-xlsum", 1}, {"es-xlsum", 1}, {"ar-xlsum", 1}}
	var mean, leadMean float64
	for _, set := range sets {
		records := rankertest.Records(t, "languages/"+set.name)
		var samples []extractive.Sample
		for _, r := range records[:min(len(records), 400)] {
			samples = append(samples, extractive.Sample{Document: extractive.Split(r.Article), Reference: r.Highlights})
		}
		model, lead := compare(t, set.name, samples, extractive.EvalOptions{Summary: extractive.Options{Sentences: set.sentences}})
		mean, leadMean = mean+model/float64(len(sets)), leadMean+lead/float64(len(sets))
	}
	if t.Logf("mean: lead %.2f, model %.2f", leadMean, mean); mean < 18 {
		t.Error("the mean is under 18")
	}
}

func TestCorpusEnglish(t *testing.T) {
	sentences := func(n int) extractive.EvalOptions {
		return extractive.EvalOptions{Summary: extractive.Options{Sentences: n}}
	}
	news := rankertest.Samples(t, "cnndm/test", extractive.FromLines)[:2000]
	compare(t, "cnndm", news, sentences(3))
	compare(t, "cnndm, reversed", news, extractive.EvalOptions{Perturbation: shuffle.Reverse})
	compare(t, "scitldr", rankertest.Samples(t, "science/scitldr-test", extractive.FromLines), sentences(1))
	const trainedOn = 600
	compare(t, "scisummnet", rankertest.Samples(t, "science/scisummnet", extractive.FromLines)[trainedOn:], sentences(5))
}

// BenchmarkArticles goes from raw text to three sentences, on the articles of package news's.
func BenchmarkArticles(b *testing.B) {
	records := rankertest.Records(b, "cnndm/raw-train")[:300]
	for b.Loop() {
		for _, r := range records {
			testkit.Must(extractive.Summarize(b.Context(), Default(), extractive.Split(r.Article), extractive.Options{}))
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(records)), "ns/article")
}
