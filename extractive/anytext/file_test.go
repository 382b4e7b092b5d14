package anytext

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/toy"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/internal/testkit"
)

// storedPath holds a model that version 1 trained on news and science.
const storedPath = "testdata/v1.model"

func TestSaveAndLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	if err := Default().Save(path); err != nil {
		t.Fatal(err)
	}
	if got, want := testkit.Must(testkit.Must(Load(path)).Affinities(t.Context(), ferry())), testkit.Must(Default().Affinities(t.Context(), ferry())); !slices.Equal(got, want) {
		t.Errorf("affinities %v after loading, %v before", got, want)
	}
	if len(builtIn) > 1_000_000 {
		t.Errorf("the built-in model takes %d bytes", len(builtIn))
	}
}

// A change to the shapes, the features or the layers fails this test, and needs a new version of the format.
func TestVersion1StillReadsAlike(t *testing.T) {
	m := testkit.Must(Load(storedPath))
	for language, want := range map[string]float64{"German": 0.56884, "Russian": 0.49504, "Arabic": 0.40089, "Chinese": 0.23898} {
		if got := testkit.Must(m.Affinities(t.Context(), extractive.FromSentences(articles[language])))[3]; math.Abs(float64(got)-want) > 1e-4 {
			t.Errorf("%s: an affinity is %.5f, want %v", language, got, want)
		}
	}
}

func TestBadFiles(t *testing.T) {
	good := testkit.Must(os.ReadFile(storedPath))
	core := testkit.Must(Load(storedPath)).core
	file := func(f store.Format, weights []float32) []byte {
		var data bytes.Buffer
		if err := f.Write(&data, store.Floats("vectors", core.Vectors), store.Floats("weights", weights)); err != nil {
			t.Fatal(err)
		}
		return data.Bytes()
	}
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"sound":           {file(format, core.Weights), nil},
		"cut short":       {good[:len(good)-9], store.ErrDamaged},
		"too few weights": {file(format, core.Weights[1:]), store.ErrDamaged},
		"a huge weight":   {file(format, append([]float32{1e30}, core.Weights[1:]...)), store.ErrDamaged},
		"later":           {file(store.Format{Kind: format.Kind, Version: format.Version + 1}, core.Weights), store.ErrNewer},
		"other kind":      {file(store.Format{Kind: "news model", Version: 1}, core.Weights), store.ErrKind},
	} {
		if _, err := Read(bytes.NewReader(c.data)); !errors.Is(err, c.want) {
			t.Errorf("%s: error %v, want %v", name, err, c.want)
		}
	}
	if _, err := Load("testdata/absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

// FuzzRead checks that a file is either refused, or gives a model that runs.
func FuzzRead(f *testing.F) {
	good := testkit.Must(os.ReadFile(storedPath))
	for _, at := range []int{0, 20, 40, 900, len(good) - 200} {
		f.Add(uint(at), uint(1), []byte{'B'})
	}
	doc := extractive.FromSentences(articles["German"])
	// The input is an edit, because a whole model is too large for the fuzzer to explore.
	f.Fuzz(func(t *testing.T, at, cut uint, insert []byte) {
		from := int(at % uint(len(good)))
		to := from + int(cut%uint(len(good)-from+1))
		m, err := Read(bytes.NewReader(toy.Reseal(slices.Concat(good[:from], insert, good[to:]))))
		if err != nil {
			return
		}
		if picks := testkit.Must(m.Select(t.Context(), doc, 6)); len(picks) != 6 {
			t.Errorf("picks %v", picks)
		}
	})
}
