package ranker

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/toy"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/internal/text/words"
	"github.com/plumb/plumb/internal/train/nn"
	"github.com/plumb/plumb/shuffle"
)

var update = flag.Bool("update", false, "rewrite the checkpoint in testdata")

// marker is a lexicon that knows only the word with which toy.Marked marks a sentence.
type marker struct{}

func (marker) Rows() int              { return 2 }
func (marker) Gap(text string) string { return text }
func (marker) LookUp(s *words.Scanner) Entry {
	return Entry{Row: int32(indicator(s.String() == "notably")), Rarity: 1, Letters: 4, Stem: s.String()}
}

var tiny = NewNetwork(Sizes{Vector: 2, Token: 4, Pair: 2, Sentence: 4, Set: 4})

func tinyTrainer(tb testing.TB, opts Options) *Trainer {
	opts.Schedule, opts.Unicode = shuffle.Schedule{{Perturbation: shuffle.Random, Epochs: 2}}, true
	return testkit.Must(NewTrainer(tb.Context(), toy.Marked(22, 1), opts))
}

func fit(ctx context.Context, t *Trainer) (*Model, error) {
	m := t.Random(tiny, marker{})
	return m, t.Fit(ctx, m)
}

// With a forecast that is certain and right, the expected hits are ROUGE's own,
// except for pairs that span two sentences. The labels of training make that forecast.
func TestACertainForecastGivesROUGE(t *testing.T) {
	const reference = "The ferry to the island closes for six months, and the repairs cost millions."
	doc := extractive.FromSentences([]string{
		"The ferry to the island closes in October.", "Repairs to the ferry will take six months.",
		"Farmers said so.", "The repairs cost four million, the island was told.",
	})
	trainer := tinyTrainer(t, Options{})
	r := &trainer.reading
	r.use(tiny.Empty(marker{}))
	rewards := trainer.scan(extractive.Sample{Document: doc, Reference: reference})
	r.forward()
	length := float64(r.label(marker{}, reference, r.termChances.Data, r.pairChances.Data))
	r.forecast.set(&r.article, r.termChances.Data, r.pairChances.Data, 0)
	for _, set := range [][]int{{0}, {0, 1}, {1, 2, 3}, {0, 1, 2, 3}} {
		got, want := r.forecast.overlap(&r.article, set), rewards.Score(set...)
		terms, pairs := math.Round(want.Rouge1.Recall*length), math.Round(want.Rouge2.Recall*(length-1))
		if float64(got.terms) != terms || float64(got.pairs) != pairs {
			t.Errorf("%v: %v terms and %v pairs, want %v and %v", set, got.terms, got.pairs, terms, pairs)
		}
	}
}

func TestPartsCoverTheDocument(t *testing.T) {
	if testing.Short() {
		t.Skip("slow without vector instructions")
	}
	// In this model the marker's vector passes straight through, to both kinds of score.
	m, n := tiny.Empty(marker{}), tiny
	m.Vectors[n.sizes.Vector] = 10
	for _, l := range []nn.Linear{n.token, n.sentence, n.verdict, n.affinity, n.member, n.setHidden, n.score} {
		l.Weight.In(m.Weights).Data[0] = 1
	}
	n.window.Weight.In(m.Weights).Row(n.sizes.Token)[0] = 1
	sentences := make([]string, 50_000)
	for i := range sentences {
		sentences[i] = fmt.Sprint("it is number ", i)
	}
	marked := []int{5, 20_000, len(sentences) - 1}
	for _, s := range marked {
		sentences[s] = "notably " + sentences[s]
	}
	sentences[30_000] = "* * *"
	doc := extractive.FromSentences(sentences)
	scan := func(doc extractive.Document) (*Reading, error) { return m.Scan(doc), nil }
	testkit.Must(With(t.Context(), doc, scan, func(r *Reading) (bool, error) {
		picks, affinities := testkit.Must(r.Select(t.Context(), doc, 3)), testkit.Must(r.Affinities(t.Context(), doc))
		if r.Whole() || !slices.Equal(picks, marked) || !slices.Equal(testkit.Must(r.Rank(t.Context(), doc, 3))[0], marked) {
			t.Errorf("whole: %v; picks %v, want %v", r.Whole(), picks, marked)
		}
		if best := slices.Sorted(slices.Values(falling(affinities)[:3])); !slices.Equal(best, marked) || affinities[30_000] != 0 {
			t.Errorf("the highest affinities are at %v, and a sentence without words has %v", best, affinities[30_000])
		}
		return true, nil
	}))
}

// storedRun, like the one of each earlier version, was stopped after 26 documents of tinyTrainer's.
const storedRun = "testdata/v2.checkpoint"

func TestResumesEachVersion(t *testing.T) {
	if *update {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_ = os.Remove(storedRun)
		_, err := fit(ctx, tinyTrainer(t, Options{Checkpoint: storedRun, Progress: func(done, _ int) {
			if done == 26 {
				cancel()
			}
		}}))
		if !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
	fresh := testkit.Must(fit(t.Context(), tinyTrainer(t, Options{})))
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 0.02 }
	for version, stored := range map[uint32]string{1: "testdata/v1.checkpoint", 2: storedRun} {
		path, steps := filepath.Join(t.TempDir(), "run"), 0
		if err := os.WriteFile(path, testkit.Must(os.ReadFile(stored)), 0o600); err != nil {
			t.Fatal(err)
		}
		resumed := testkit.Must(fit(t.Context(), tinyTrainer(t, Options{Checkpoint: path, Progress: func(int, int) { steps++ }})))
		if steps != 16 || !slices.EqualFunc(resumed.Weights, fresh.Weights, near) {
			t.Errorf("%s: took %d documents, want 16, and the weights of a fresh run", stored, steps)
		}
		if saved := testkit.Must(checkpointFormat.Load(path)); saved.Version != version {
			t.Errorf("%s: saved again as version %d", stored, saved.Version)
		}
	}
}

// FuzzResume checks that a checkpoint is either refused, or gives a run that ends.
func FuzzResume(f *testing.F) {
	good := testkit.Must(os.ReadFile(storedRun))
	f.Add(good)
	f.Add(bytes.Replace(good, []byte(`"done":24`), []byte(`"done":99`), 1))
	f.Add(bytes.Replace(good, []byte(`,19`), []byte(`,99`), 1))
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "run")
		if err := os.WriteFile(path, toy.Reseal(data), 0o600); err != nil {
			t.Fatal(err)
		}
		if m, err := fit(t.Context(), tinyTrainer(t, Options{Checkpoint: path})); err == nil && len(m.Weights) != tiny.layout.Size() {
			t.Errorf("%d weights", len(m.Weights))
		}
	})
}
