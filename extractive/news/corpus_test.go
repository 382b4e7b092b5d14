package news

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/anytext"
	"github.com/plumb/plumb/extractive/internal/rankertest"
	"github.com/plumb/plumb/internal/compute/bootstrap"
	"github.com/plumb/plumb/internal/file/textio"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/shuffle"
)

// The tests of this file print the figures of docs/results.md, from the data in $PLUMB_DATA.

func evaluate(t *testing.T, name string, p extractive.Policy, samples []extractive.Sample, opts extractive.Options) *extractive.Evaluation {
	t.Helper()
	e := testkit.Must(extractive.Evaluate(t.Context(), p, samples, extractive.EvalOptions{Summary: opts}))
	f := rougeOf(e)
	t.Logf("%-24s %.2f / %.2f / %.2f, lead overlap %.1f%%", name, f[0], f[1], f[2], 100*e.LeadOverlap())
	return e
}

func rougeOf(e *extractive.Evaluation) [3]float64 {
	mean := e.Mean()
	return [3]float64{100 * mean.Rouge1.F, 100 * mean.Rouge2.F, 100 * mean.RougeLsum.F}
}

// gain returns the mean of rewards less base, in points, over the given samples or else all.
func gain(rewards, base []float64, members ...int) (value float64, shown string) {
	var differences []float64
	for i := range rewards {
		if members == nil || slices.Contains(members, i) {
			differences = append(differences, 100*(rewards[i]-base[i]))
		}
	}
	e := testkit.Must(bootstrap.Mean(differences, bootstrap.Options{}))
	return e.Value, fmt.Sprintf("%+.2f [%+.2f, %+.2f]", e.Value, e.Low, e.High)
}

func TestCorpusNews(t *testing.T) {
	t.Parallel()
	samples := rankertest.Samples(t, "cnndm/test", extractive.FromLines)
	lead := evaluate(t, "lead", extractive.Lead{}, samples, extractive.Options{})
	news := evaluate(t, "news", Default(), samples, extractive.Options{})
	oracle := evaluate(t, "oracle", extractive.Oracle{}, samples, extractive.Options{})
	evaluate(t, "lexrank", extractive.LexRank{}, samples, extractive.Options{})
	for i, least := range []float64{3.4, 2.25, 3.3} {
		if margin := rougeOf(news)[i] - rougeOf(lead)[i]; margin < least {
			t.Errorf("metric %d gains %.2f over the lead, want %v", i, margin, least)
		}
	}
	if overlap := news.LeadOverlap(); overlap >= 0.55 {
		t.Errorf("lead overlap is %.2f", overlap)
	}

	leadRewards, newsRewards, oracleRewards := lead.Rewards(), news.Rewards(), oracle.Rewards()
	var predicted, observed []float64
	for i, s := range samples {
		predicted = append(predicted, testkit.Must(Default().Summarize(t.Context(), s.Document, extractive.Options{})).LeadEnough)
		if observed = append(observed, 0); leadRewards[i] >= enoughShare*oracleRewards[i] {
			observed[i] = 1
		}
	}
	checkCalibration(t, predicted, observed)

	strata := extractive.Stratify(samples, 100)
	if late, _ := gain(newsRewards, leadRewards, strata.Late...); late <= 1.9 {
		t.Errorf("the gain on late documents is %.2f", late)
	}
}

func checkCalibration(t *testing.T, predicted, observed []float64) {
	t.Helper()
	var bins [10]struct{ count, predicted, observed float64 }
	var brier, calibrationError float64
	n := float64(len(predicted))
	for i, p := range predicted {
		bin := &bins[min(int(10*p), 9)]
		bin.count, bin.predicted, bin.observed = bin.count+1, bin.predicted+p, bin.observed+observed[i]
		brier += (p - observed[i]) * (p - observed[i]) / n
	}
	for _, bin := range bins {
		if bin.count == 0 {
			continue
		}
		t.Logf("%5.0f documents: predicted %.3f, observed %.3f", bin.count, bin.predicted/bin.count, bin.observed/bin.count)
		calibrationError += math.Abs(bin.predicted-bin.observed) / n
	}
	rate := stat.Mean(observed, nil)
	t.Logf("rate %.3f, calibration error %.3f, Brier score %.4f against a constant's %.4f", rate, calibrationError, brier, rate*(1-rate))
	if calibrationError > 0.05 || brier >= rate*(1-rate) {
		t.Error("LeadEnough is not calibrated, or says nothing")
	}
}

func TestCorpusOrder(t *testing.T) {
	t.Parallel()
	samples, rng := rankertest.Samples(t, "cnndm/test", extractive.FromLines), rand.New(rand.NewPCG(1, 1))
	score := func(p shuffle.Perturbation, unordered bool) float64 {
		moved := slices.Clone(samples)
		for i := range moved {
			doc := &moved[i].Document
			doc.Sentences, _ = shuffle.Apply(p, rng, doc.Sentences, extractive.Sentence{})
			doc.Unordered = unordered
		}
		mean := 100 * stat.Mean(testkit.Must(extractive.Evaluate(t.Context(), Default(), moved, extractive.EvalOptions{})).Rewards(), nil)
		t.Logf("%v, unordered %t: %.2f", p, unordered, mean)
		return mean
	}
	if cost := score(shuffle.Original, false) - score(shuffle.Reverse, false); cost > 4 {
		t.Errorf("reversal costs %.2f, want at most 4", cost)
	}
	if score(shuffle.Random, true) <= score(shuffle.Random, false) {
		t.Error("it does not help to say that a shuffled article has no order")
	}
}

// None of the built-in model's training articles is among these.
func TestCorpusRaw(t *testing.T) {
	for _, name := range []string{"cnndm/raw-train", "cnndm/raw-test-sample"} {
		samples := rankertest.Samples(t, name, extractive.Split)
		samples = samples[:min(len(samples), 400)]
		lead := evaluate(t, "lead", extractive.Lead{}, samples, extractive.Options{})
		news := evaluate(t, "news", Default(), samples, extractive.Options{})
		value, shown := gain(news.Rewards(), lead.Rewards())
		t.Logf("%s: %s", name, shown)
		if value < 1.5 {
			t.Errorf("%s: the gain is lost", name)
		}
	}
}

// The model is to do about as well on science as the any-text model, which was trained on the same papers.
func TestCorpusScience(t *testing.T) {
	t.Parallel()
	mean := 0.0
	for _, c := range []struct {
		name               string
		trained, sentences int
	}{{"scitldr-test", 0, 1}, {"scisummnet", 600, 5}} {
		samples := rankertest.Samples(t, "science/"+c.name, extractive.FromLines)[c.trained:]
		rewards := func(name string, p extractive.Policy) []float64 {
			return evaluate(t, c.name+", "+name, p, samples, extractive.Options{Sentences: c.sentences}).Rewards()
		}
		rewards("lead", extractive.Lead{})
		value, shown := gain(rewards("news", Default()), rewards("anytext", anytext.Default()))
		t.Logf("%s: the gain over the any-text model is %s", c.name, shown)
		mean += value / 2
	}
	if mean < -0.3 {
		t.Errorf("the mean gain is %.2f", mean)
	}
}

func TestCorpusLanguages(t *testing.T) {
	refused := func(doc extractive.Document) bool {
		r, err := Default().scan(doc)
		if err == nil {
			r.Release()
		}
		return err != nil
	}
	for _, name := range []string{"cnndm/raw-train", "science/scitldr-test", "science/scisummnet"} {
		for i, s := range rankertest.Samples(t, name, extractive.FromLines) {
			if refused(s.Document) {
				t.Errorf("%s: document %d is refused", name, i+1)
			}
		}
	}
	for _, name := range []string{"newsdiscusstest2015.en-fr.ref.fr", "newstest2019.en-cs.ref.cs", "newstest2019.en-de.ref.de", "newstest2019.en-zh.ref.zh"} {
		lines := testkit.Must(textio.ReadLines(testkit.Data(t, "wmt", name)))
		for passage := range slices.Chunk(lines, 5) {
			if len(passage) == 5 && !refused(extractive.FromSentences(passage)) {
				t.Errorf("%s: %q passes for English", name, passage)
			}
		}
	}
}
