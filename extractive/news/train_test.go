package news

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/ranker"
	"github.com/plumb/plumb/extractive/internal/rankertest"
	"github.com/plumb/plumb/extractive/internal/toy"
	"github.com/plumb/plumb/internal/testkit"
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
	e := testkit.Must(extractive.Evaluate(t.Context(), m, toy.Marked(30, 2), extractive.EvalOptions{}))
	if f := e.Mean().Rouge1.F; f < 0.95 {
		t.Errorf("ROUGE-1 is %.2f on new documents", f)
	}
	if _, err := m.Affinities(t.Context(), ferry()); !errors.Is(err, ErrLanguage) {
		t.Errorf("English, to a model of made-up words: %v", err)
	}
}

// byMarker gives "notably" one vector, and every other word another.
type byMarker struct{}

func (byMarker) Embed(_ context.Context, words []string) (vectors [][]float32, _ error) {
	for _, word := range words {
		vectors = append(vectors, map[bool][]float32{true: {1, 0}, false: {0, 1}}[word == "notably"])
	}
	return vectors, nil
}

func TestTrainTakesVectors(t *testing.T) {
	samples, opts := toy.Marked(20, 1), oneEpoch
	without, _, _ := Train(t.Context(), samples, opts)
	opts.Vectors, opts.Checkpoint = byMarker{}, filepath.Join(t.TempDir(), "run")
	if with, _, err := Train(t.Context(), samples, opts); err != nil || bytes.Equal(encode(with), encode(without)) {
		t.Errorf("the vectors changed nothing: %v", err)
	}
	opts.Vectors = nil
	if _, _, err := Train(t.Context(), samples, opts); err == nil || !strings.Contains(err.Error(), "Vectors") {
		t.Errorf("going on without the vectors: %v", err)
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

func TestTrainingStartsWhereTheModelIs(t *testing.T) {
	from, samples := testkit.Must(Load("testdata/v2.model")), toy.Marked(20, 1)
	before := encode(from)
	m, _, err := Train(t.Context(), samples, TrainOptions{From: from, Rate: 1e-12, Schedule: oneEpoch.Schedule})
	if err != nil {
		t.Fatal(err)
	}
	doc := toy.Marked(1, 9)[0].Document
	if got, want := testkit.Must(m.Affinities(t.Context(), doc)), testkit.Must(from.Affinities(t.Context(), doc)); !slices.EqualFunc(got, want, nearly) {
		t.Errorf("with no learning, got %v, want %v", got, want)
	}
	if _, _, err := Train(t.Context(), samples, TrainOptions{From: from}); err != nil || !bytes.Equal(before, encode(from)) {
		t.Errorf("the model that training started from has changed, or %v", err)
	}
	if _, _, err := Train(t.Context(), samples, TrainOptions{From: from, Fresh: true}); err == nil {
		t.Error("From was taken together with Fresh")
	}
}

func TestEnglishStartsFromTheBuiltInModel(t *testing.T) {
	english := slices.Repeat([]extractive.Sample{{Document: ferry(), Reference: "The ferry will close."}}, 20)
	for _, c := range []struct {
		samples []extractive.Sample
		fresh   bool
		want    bool
	}{{english, false, true}, {english, true, false}, {toy.Marked(20, 1), false, false}} {
		m, _, err := Train(t.Context(), c.samples, TrainOptions{Fresh: c.fresh, Schedule: oneEpoch.Schedule})
		if err != nil || m.Knows("Parliament") != c.want {
			t.Errorf("fresh %t: want the built-in vocabulary to be there: %t; error %v", c.fresh, c.want, err)
		}
	}
}

// Here only its block tells the sentence that matters from the others.
func TestTrainLearnsFromBlocks(t *testing.T) {
	if testing.Short() {
		t.Skip("slow without vector instructions")
	}
	for name, block := range map[string]*extractive.Block{
		"a list item": {Kind: extractive.Item},
		"a heading":   {Section: &extractive.Section{Heading: "Findings"}},
		"a speaker":   {Speaker: "Ann"},
	} {
		samples := toy.Marked(150, 1)
		for k, s := range samples {
			for i := range s.Document.Sentences {
				s.Document.Sentences[i].Text = strings.ReplaceAll(s.Document.Sentences[i].Text, "notably", "wb")
			}
			chosen := &s.Document.Sentences[k%len(s.Document.Sentences)]
			chosen.Block = block
			samples[k].Reference = chosen.Text
		}
		m, _, err := Train(t.Context(), samples[:120], TrainOptions{})
		if err != nil {
			t.Fatal(err)
		}
		opts := extractive.EvalOptions{Summary: extractive.Options{Sentences: 1, AllowRepeats: true}}
		if f := testkit.Must(extractive.Evaluate(t.Context(), m, samples[120:], opts)).Mean().Rouge1.F; f < 0.9 {
			t.Errorf("%s: ROUGE-1 is %.2f on new documents", name, f)
		}
	}
}

// A run that an earlier release began has the plain network, and goes on with it.
func TestARunOfThePlainNetworkResumes(t *testing.T) {
	samples, path := toy.Marked(22, 1), filepath.Join(t.TempDir(), "run")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	earlier := testkit.Must(ranker.NewTrainer(ctx, samples, ranker.Options{
		Schedule: DefaultSchedule(), Checkpoint: path, Identity: "news model", Shuffled: 0.12, Unordered: 0.08,
		Progress: func(done, _ int) {
			if done == 26 {
				cancel()
			}
		},
	}))
	known := testkit.Must((*vocabulary)(nil).extended(ctx, earlier.Training))
	if err := earlier.Fit(ctx, earlier.Random(plainNetwork, known)); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	steps := 0
	if _, _, err := Train(t.Context(), samples, TrainOptions{Checkpoint: path, Progress: func(int, int) { steps++ }}); err != nil || steps != 80-24 {
		t.Errorf("took %d documents, want the 56 that were left; error %v", steps, err)
	}
}

func TestTrainResumes(t *testing.T) {
	rankertest.Resumes(t, func(ctx context.Context, samples []extractive.Sample, checkpoint string, progress func(int, int), path string) error {
		m, _, err := Train(ctx, samples, TrainOptions{Schedule: shuffle.Schedule{{Epochs: 3}}, Checkpoint: checkpoint, Progress: progress})
		if err != nil {
			return err
		}
		return m.Save(path)
	})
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

func TestFitLeadRecoversALogisticLaw(t *testing.T) {
	truth := leadModel{-0.5, 2, 0, -1}
	rng := rand.New(rand.NewPCG(1, 2))
	evidence, enough := make([]ranker.LeadEvidence, 2000), make([]bool, 2000)
	for i := range evidence {
		evidence[i] = ranker.LeadEvidence{1, rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		enough[i] = rng.Float64() < truth.apply(&evidence[i])
	}
	got := testkit.Must(fitLead(evidence, enough))
	if !slices.EqualFunc(got[:], truth[:], func(a, b float64) bool { return math.Abs(a-b) < 0.2 }) {
		t.Errorf("fitted %.2f, want %.2f", got, truth)
	}
}
