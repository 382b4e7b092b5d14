// Package modeltest holds the tests that every neural summarizer must pass.
package modeltest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/toy"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/shuffle"
)

// A Model is what the packages under test provide.
type Model interface {
	extractive.Learner
	Save(path string) error
}

// A Kind says how to make and read the models of one package.
type Kind[M Model] struct {
	New    func(samples []extractive.Sample) (M, error) // a small one that reads 10 sentences
	Load   func(path string) (M, error)
	Read   func(r io.Reader) (M, error)
	Format store.Format
	// Stored is what testdata/v1.model picks from toy.Marked(1, 9), and the
	// affinity that it gives to the first sentence there.
	Stored         []int
	StoredAffinity float32
}

const storedPath = "testdata/v1.model"

// Run runs the tests.
func (k Kind[M]) Run(t *testing.T) {
	t.Run("Resume", k.resume)
	t.Run("SaveAndLoad", k.saveAndLoad)
	t.Run("Stored", k.stored)
	t.Run("BadFiles", k.badFiles)
	t.Run("OddDocuments", k.oddDocuments)
	t.Run("Shared", k.shared)
}

// Margin trains a model on marked documents, and returns how far it then beats
// the lead on others. A perfect model beats it by about 0.55.
func (k Kind[M]) Margin(t *testing.T, opts extractive.TrainOptions) float64 {
	samples := toy.Marked(100, 1)
	opts.Validation, opts.Rate, opts.EmbeddingRate = toy.Marked(20, 2), 0.003, 0.03
	curve := testkit.Must(extractive.Train(t.Context(), testkit.Must(k.New(samples)), samples, opts)).Curve
	last := curve[len(curve)-1]
	return last.Reward - last.LeadReward
}

func (k Kind[M]) resume(t *testing.T) {
	samples := toy.Marked(20, 1)
	train := func(checkpoint string, stop int) (M, error) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		m := testkit.Must(k.New(samples))
		_, err := extractive.Train(ctx, m, samples, extractive.TrainOptions{
			Schedule: shuffle.Schedule{{Perturbation: shuffle.Random, Epochs: 2}}, SupervisedEpochs: 1, Checkpoint: checkpoint,
			Progress: func(p extractive.Progress) {
				if p.Step == stop {
					cancel()
				}
			},
		})
		return m, err
	}
	path := filepath.Join(t.TempDir(), "run")
	for _, stop := range []int{7, 27} {
		if _, err := train(path, stop); !errors.Is(err, context.Canceled) {
			t.Fatalf("stopping at %d: %v", stop, err)
		}
	}
	resumed, unbroken := testkit.Must(train(path, -1)).Parameters(), testkit.Must(train("", -1)).Parameters()
	for i := range unbroken {
		if !slices.Equal(resumed[i].Values, unbroken[i].Values) {
			t.Errorf("parameters %d differ after resuming", i)
		}
	}
}

func (k Kind[M]) saveAndLoad(t *testing.T) {
	samples, path := toy.Marked(3, 1), filepath.Join(t.TempDir(), "model")
	m := testkit.Must(k.New(samples))
	if err := m.Save(path); err != nil {
		t.Fatal(err)
	}
	doc := samples[0].Document
	if got, want := testkit.Must(testkit.Must(k.Load(path)).Affinities(t.Context(), doc)), testkit.Must(m.Affinities(t.Context(), doc)); !slices.Equal(got, want) {
		t.Errorf("affinities %v after loading, %v before", got, want)
	}
}

func (k Kind[M]) stored(t *testing.T) {
	m, doc := testkit.Must(k.Load(storedPath)), toy.Marked(1, 9)[0].Document
	picks := testkit.Must(extractive.Summarize(t.Context(), m, doc, extractive.Options{})).Indices
	affinity := testkit.Must(m.Affinities(t.Context(), doc))[0]
	if gap := affinity - k.StoredAffinity; !slices.Equal(picks, k.Stored) || gap*gap > 1e-10 {
		t.Errorf("picks %v and affinity %v, want %v and %v", picks, affinity, k.Stored, k.StoredAffinity)
	}
}

func (k Kind[M]) badFiles(t *testing.T) {
	good := testkit.Must(os.ReadFile(storedPath))
	flipped := slices.Clone(good)
	flipped[len(good)/2] ^= 1
	empty := func(f store.Format) []byte {
		var file bytes.Buffer
		if err := f.Write(&file); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"cut short":   {good[:len(good)-9], store.ErrDamaged},
		"flipped bit": {flipped, store.ErrDamaged},
		"no sections": {empty(k.Format), store.ErrDamaged},
		"wrong sizes": {toy.Reseal(bytes.Replace(good, []byte(`"hidden":4`), []byte(`"hidden":5`), 1)), store.ErrDamaged},
		"later":       {empty(store.Format{Kind: k.Format.Kind, Version: k.Format.Version + 1}), store.ErrNewer},
		"other kind":  {empty(store.Format{Kind: "training checkpoint", Version: 1}), store.ErrKind},
		"text":        {[]byte("these are not the weights"), store.ErrForeign},
	} {
		if _, err := k.Read(bytes.NewReader(c.data)); !errors.Is(err, c.want) {
			t.Errorf("%s: error %v, want %v", name, err, c.want)
		}
	}
	if _, err := k.Load("testdata/absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func (k Kind[M]) oddDocuments(t *testing.T) {
	m := testkit.Must(k.New(toy.Marked(3, 1)))
	for _, c := range []struct {
		sentences []string
		ask, want int
	}{
		{nil, 3, 0},
		{[]string{"Only one."}, 3, 1},
		{[]string{"...", "未知の言葉", "\xff", "b"}, 3, 3},
		{slices.Repeat([]string{"more than the model reads"}, 30), 12, 12},
	} {
		doc := extractive.FromSentences(c.sentences)
		summary, err := extractive.Summarize(t.Context(), m, doc, extractive.Options{Sentences: c.ask, AllowRepeats: true})
		if err != nil || len(summary.Indices) != c.want {
			t.Errorf("%q: picks %v and error %v, want %d picks", c.sentences, summary.Indices, err, c.want)
		}
	}
	if _, err := k.New([]extractive.Sample{{}}); err == nil {
		t.Error("a model was made without words")
	}
}

func (k Kind[M]) shared(t *testing.T) {
	samples := toy.Marked(8, 1)
	m := testkit.Must(k.New(samples))
	var group sync.WaitGroup
	for _, s := range samples {
		want := testkit.Must(m.Affinities(t.Context(), s.Document))
		group.Go(func() {
			for range 10 {
				if got := testkit.Must(m.Affinities(t.Context(), s.Document)); !slices.Equal(got, want) {
					t.Errorf("got %v, and alone %v", got, want)
				}
			}
		})
	}
	group.Wait()
}

// Fuzz checks that a file is either refused, or gives a model that runs.
func (k Kind[M]) Fuzz(f *testing.F) {
	f.Add(testkit.Must(os.ReadFile(storedPath)))
	doc := toy.Marked(1, 9)[0].Document
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := k.Read(bytes.NewReader(toy.Reseal(data)))
		if err != nil {
			return
		}
		if affinities := testkit.Must(m.Affinities(t.Context(), doc)); len(affinities) != len(doc.Sentences) {
			t.Errorf("%d affinities", len(affinities))
		}
	})
}
