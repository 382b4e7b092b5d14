package news

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/toy"
	"github.com/plumb/plumb/shuffle"
)

var oneEpoch = TrainOptions{Schedule: shuffle.Schedule{{Epochs: 1}}}

func TestTrainFindsTheMarkedSentences(t *testing.T) {
	if testing.Short() {
		t.Skip("slow without vector instructions")
	}
	unusable := []extractive.Sample{
		{},
		{Document: ferry()},
		{Document: ferry(), Reference: "zebra"},
		{Document: extractive.Split("One sentence."), Reference: "One sentence."},
	}
	schedule := shuffle.Schedule{{Perturbation: shuffle.InsertLead3, Epochs: 1}, {Perturbation: shuffle.Random, Epochs: 3}}
	m, report, err := Train(t.Context(), append(toy.Marked(200, 1), unusable...), TrainOptions{Schedule: schedule})
	if err != nil {
		t.Fatal(err)
	}
	if report.Trained != 180 || report.HeldOut != 20 || report.Skipped != 4 || report.Reward < 0.95 || report.LeadReward > 0.6 {
		t.Errorf("report %+v", report)
	}
	e := must(extractive.Evaluate(t.Context(), m, toy.Marked(30, 2), extractive.EvalOptions{}))
	if f := e.Mean().Rouge1.F; f < 0.95 {
		t.Errorf("ROUGE-1 is %.2f on new documents", f)
	}
	if _, err := m.Affinities(t.Context(), ferry()); !errors.Is(err, ErrLanguage) {
		t.Errorf("English, to a model of made-up words: %v", err)
	}
}

func TestTrainDependsOnTheSeedAlone(t *testing.T) {
	samples := toy.Marked(20, 1)
	train := func(seed uint64) []byte {
		m, _, err := Train(t.Context(), samples, TrainOptions{Schedule: oneEpoch.Schedule, Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		return encode(m)
	}
	if first := train(1); !bytes.Equal(first, train(1)) || bytes.Equal(first, train(2)) {
		t.Error("the model does not follow the seed")
	}
}

func TestTrainRefuses(t *testing.T) {
	if _, _, err := Train(t.Context(), toy.Marked(19, 1), oneEpoch); err == nil || !strings.Contains(err.Error(), "20 are needed") {
		t.Errorf("19 documents: %v", err)
	}
	if _, _, err := Train(t.Context(), toy.Marked(20, 1), TrainOptions{Schedule: shuffle.Schedule{{}}}); err == nil {
		t.Error("a stage of no epochs was accepted")
	}
	ctx, cancel := context.WithCancel(t.Context())
	steps := 0
	_, _, err := Train(ctx, toy.Marked(20, 1), TrainOptions{Progress: func(int, int) { steps++; cancel() }})
	if !errors.Is(err, context.Canceled) || steps != 1 {
		t.Errorf("cancelled in the first step: %v after %d", err, steps)
	}
}

// With a forecast that is certain and right, the expected hits are ROUGE's own,
// except for pairs that span two sentences. The labels of training make that forecast.
func TestACertainForecastGivesROUGE(t *testing.T) {
	const reference = "The ferry to Skarra Island closes for six months, and the repairs cost millions.\nThe island's farmers cannot send lambs."
	m, doc := Default(), ferry()
	r := must(m.read(t.Context(), doc))
	r.label(m.vocabulary, reference, r.termChances.Data, r.pairChances.Data)
	r.forecast.set(&r.article, r.termChances.Data, r.pairChances.Data, 0)
	trainer := must(newTrainer(TrainOptions{}))
	rewards := trainer.rewards(extractive.Sample{Document: doc, Reference: reference})
	length := float64(len(trainer.scorer.Tokens(reference)))
	for _, set := range [][]int{{1}, {1, 3}, {1, 6, 8}, {2, 3, 8, 11}} {
		got, want := r.forecast.overlap(&r.article, set), rewards.Score(set...)
		terms, pairs := math.Round(want.Rouge1.Recall*length), math.Round(want.Rouge2.Recall*(length-1))
		if float64(got.terms) != terms || float64(got.pairs) != pairs {
			t.Errorf("%v: %v terms and %v pairs, want %v and %v", set, got.terms, got.pairs, terms, pairs)
		}
	}
}

func TestFitLeadRecoversALogisticLaw(t *testing.T) {
	truth := leadModel{-0.5, 2, 0, -1}
	rng := rand.New(rand.NewPCG(1, 2))
	evidence, enough := make([]leadEvidence, 2000), make([]bool, 2000)
	for i := range evidence {
		evidence[i] = leadEvidence{1, rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		enough[i] = rng.Float64() < truth.apply(&evidence[i])
	}
	got := must(fitLead(evidence, enough))
	if !slices.EqualFunc(got[:], truth[:], func(a, b float64) bool { return math.Abs(a-b) < 0.2 }) {
		t.Errorf("fitted %.2f, want %.2f", got, truth)
	}
}
