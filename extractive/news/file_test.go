package news

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/toy"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/internal/testkit"
)

// storedPath holds a model that version 1 trained on toy.Marked(200, 1).
const storedPath = "testdata/v1.model"

func encode(m *Model) []byte {
	var file bytes.Buffer
	if err := format.Write(&file, m.sections()...); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func TestSaveAndLoad(t *testing.T) {
	trained, _, err := Train(t.Context(), toy.Marked(20, 1), oneEpoch)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "model")
	if err := trained.Save(path); err != nil {
		t.Fatal(err)
	}
	summarize := func(m *Model) Summary {
		return testkit.Must(m.Summarize(t.Context(), toy.Marked(1, 1)[0].Document, extractive.Options{}))
	}
	if diff := cmp.Diff(summarize(trained), summarize(testkit.Must(Load(path)))); diff != "" {
		t.Errorf("before saving and after loading:\n%s", diff)
	}
	saved := testkit.Must(os.ReadFile(path))
	if diff := cmp.Diff(summarize(trained), summarize(testkit.Must(Read(bytes.NewReader(saved))))); diff != "" {
		t.Errorf("before saving and after reading:\n%s", diff)
	}
	if _, err := Read(bytes.NewReader(saved[:len(saved)/2])); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("half a file gives %v", err)
	}
}

// A change to the features or the layers fails this test, and needs a new version of the format.
func TestVersion1StillReadsAlike(t *testing.T) {
	sample := toy.Marked(1, 9)[0]
	got := testkit.Must(testkit.Must(Load(storedPath)).Summarize(t.Context(), sample.Document, extractive.Options{}))
	const leadEnough = 0.005066
	if got.Text != sample.Reference || math.Abs(got.LeadEnough-leadEnough) > 1e-4 {
		t.Errorf("got %+v, want %q and a probability of %v", got, sample.Reference, leadEnough)
	}
}

// The affinities are those that the release which wrote each version gave, or the first that read it.
// v3.model is v2.model after one more epoch on toy.Marked(20, 1).
func TestStoredModelsGiveTheAffinitiesThatTheyGave(t *testing.T) {
	doc := extractive.FromLines("wb wc wd\nnotably wd we:\nwe wf 12 wb\nwc wg")
	doc.Sentences[1].Block = &extractive.Block{Kind: extractive.Item, Section: &extractive.Section{Heading: "wd"}}
	for path, want := range map[string][]float32{
		"testdata/v1.model": {0.013691979, 1, 0.01910465, 0.004351242},
		"testdata/v2.model": {1, 0.88469994, 0.8929402, 0.6395035},
		"testdata/v3.model": {0.9812294, 0.91945034, 1, 0.67235434},
	} {
		for _, m := range []*Model{testkit.Must(Load(path)), testkit.Must(parse(encode(testkit.Must(Load(path)))))} {
			if got := testkit.Must(m.Affinities(t.Context(), doc)); !slices.EqualFunc(got, want, nearly) {
				t.Errorf("%s: got %v, want %v", path, got, want)
			}
		}
	}
}

func nearly(a, b float32) bool { return math.Abs(float64(a-b)) <= 1e-4*float64(max(a, b)) }

// v2.model was trained on toy.Marked(20, 1) for one epoch.
func TestOnlyVersion2TriesReserves(t *testing.T) {
	doc := toy.Marked(1, 9)[0].Document
	doc.Sentences = append(doc.Sentences, toy.Marked(1, 8)[0].Document.Sentences...)
	const triples = 120 // of ten candidates
	first := testkit.Must(Load(storedPath))
	for m, want := range map[*Model]int{first: triples, testkit.Must(parse(encode(first))): triples, testkit.Must(Load("testdata/v2.model")): triples + 3*6} {
		if got := len(testkit.Must(m.Rank(t.Context(), doc, 3))); got != want {
			t.Errorf("%d sets of 16 sentences, want %d", got, want)
		}
	}
}

func TestBadFiles(t *testing.T) {
	good := testkit.Must(os.ReadFile(storedPath))
	changed := func(change func(m *Model)) []byte {
		m := testkit.Must(parse(good))
		change(m)
		return encode(m)
	}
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
		"cut short":        {good[:len(good)-9], store.ErrDamaged},
		"no sections":      {empty(format), store.ErrDamaged},
		"later":            {empty(store.Format{Kind: format.Kind, Version: format.Version + 1}), store.ErrNewer},
		"other kind":       {empty(store.Format{Kind: "RNES model", Version: 1}), store.ErrKind},
		"text":             {[]byte("these are not the weights"), store.ErrForeign},
		"too few weights":  {changed(func(m *Model) { m.core.Weights = m.core.Weights[1:] }), store.ErrDamaged},
		"too few vectors":  {changed(func(m *Model) { m.core.Vectors = m.core.Vectors[1:] }), store.ErrDamaged},
		"endless reserves": {changed(func(m *Model) { m.core.Reserves = 1 << 30 }), store.ErrDamaged},
		"a huge weight":    {changed(func(m *Model) { m.core.Weights[7] = 1e30 }), store.ErrDamaged},
		"too many words":   {changed(func(m *Model) { m.vocabulary.words = make([]string, maxVocabulary+1) }), store.ErrDamaged},
	} {
		if _, err := parse(c.data); !errors.Is(err, c.want) {
			t.Errorf("%s: error %v, want %v", name, err, c.want)
		}
	}
	if _, err := Load("testdata/absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func TestTheBuiltInModelIsSmall(t *testing.T) {
	if len(english) > 4_000_000 {
		t.Errorf("it takes %d bytes", len(english))
	}
}

// FuzzLoad checks that a file is either refused, or gives a model that runs.
func FuzzLoad(f *testing.F) {
	good := testkit.Must(os.ReadFile(storedPath))
	for _, at := range []int{0, 20, 40, 900, 1700, len(good) - 200} {
		f.Add(uint(at), uint(1), []byte{'\n'})
	}
	doc := toy.Marked(1, 9)[0].Document
	// The input is an edit, because a whole model is too large for the fuzzer to explore.
	f.Fuzz(func(t *testing.T, at, cut uint, insert []byte) {
		from := int(at % uint(len(good)))
		to := from + int(cut%uint(len(good)-from+1))
		m, err := parse(toy.Reseal(slices.Concat(good[:from], insert, good[to:])))
		if err != nil {
			return
		}
		if summary, err := m.Summarize(t.Context(), doc, extractive.Options{}); err == nil && len(summary.Indices) != 3 {
			t.Errorf("picks %v", summary.Indices)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		testkit.Must(parse(english))
	}
}
