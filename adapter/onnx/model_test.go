package onnx

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/adapter/internal/adaptertest"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/beamtest"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/lm"
	"github.com/plumb/plumb/seq2seq"
)

// The tiny random checkpoints whose graphs testdata/export.sh writes.
const (
	tinyT5     = "../../seq2seq/testdata/t5"
	tinyBART   = "../../seq2seq/testdata/bart"
	tinyMBART  = "../../seq2seq/testdata/mbart-50"
	tinyLlama3 = "../../lm/testdata/llama-3"
	tinyLlama2 = "../../lm/testdata/llama-2"
)

var texts = []string{"The mason checks the wall.", "Rain!", "A line shows what is upright, and what is not."}

func libraryPath(tb testing.TB) string { return adaptertest.Env(tb, "PLUMB_ONNX_LIBRARY") }

// exported returns a folder with a tiny checkpoint's files and its graphs.
func exported(tb testing.TB, checkpoint string) string {
	dir := tb.TempDir()
	if err := os.CopyFS(dir, os.DirFS(checkpoint)); err != nil {
		tb.Fatal(err)
	}
	for _, path := range testkit.Must(filepath.Glob("testdata/" + filepath.Base(checkpoint) + "/*.gz")) {
		graph := testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(strings.NewReader(testkit.ReadFile(tb, path))))))
		testkit.WriteFile(tb, filepath.Join(dir, strings.TrimSuffix(filepath.Base(path), ".gz")), string(graph))
	}
	return dir
}

func openModel(tb testing.TB, dir string, opts Options) *Model {
	tb.Helper()
	opts.Library = libraryPath(tb)
	m, err := Open(tb.Context(), dir, opts)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := m.Close(); err != nil {
			tb.Error(err)
		}
	})
	return m
}

func openTiny(t *testing.T, checkpoint string) *Model {
	return openModel(t, exported(t, checkpoint), Options{Threads: 1})
}

func framed(m *Model, texts ...string) [][]int {
	before, after := m.Tokenizer().Frame()
	var inputs [][]int
	for _, text := range texts {
		inputs = append(inputs, slices.Concat(before, m.Encode(text), after))
	}
	return inputs
}

// checkAgainstOwnEngine compares a model with the checkpoint that it was exported from.
func checkAgainstOwnEngine(t *testing.T, m *Model, checkpoint string, texts ...string) {
	inputs := framed(m, texts...)
	scorer, prompts, err := m.Begin(inputs)
	if err != nil {
		t.Fatal(err)
	}
	info := m.Info()
	pair := adaptertest.Pair{Adapter: scorer, Prompts: prompts, Options: beam.Options{EOS: info.Search.EOS, MaxLen: 16}}
	if info.DecoderOnly {
		own := testkit.Must(lm.Load(checkpoint, lm.Options{}))
		pair.Own = own.Scorer()
		pair.TokenBytes = own.TokenBytes()
	} else {
		own := testkit.Must(seq2seq.Load(checkpoint, seq2seq.Options{}))
		pair.Own = testkit.Must(own.Scorer(inputs...))
		pair.TokenBytes = own.TokenBytes()
	}
	adaptertest.SameTokens(t, pair)

	newScorer := func() (beam.Scorer, error) {
		s, _, err := m.Begin(inputs)
		return s, err
	}
	if err := beamtest.TestScorer(t.Context(), newScorer, prompts, beamtest.Options{}); err != nil {
		t.Error(err)
	}
}

func TestTinyExportsGiveTheTokensOfTheOwnEngine(t *testing.T) {
	for _, checkpoint := range []string{tinyT5, tinyBART, tinyLlama3, tinyLlama2} {
		t.Run(filepath.Base(checkpoint), func(t *testing.T) {
			checkAgainstOwnEngine(t, openTiny(t, checkpoint), checkpoint, texts...)
		})
	}
}

func TestExportsThatCannotPad(t *testing.T) {
	for _, checkpoint := range []string{tinyT5, tinyLlama3} {
		m := openTiny(t, checkpoint)
		m.network.padsRows = false
		m.network.padsSources = false
		checkAgainstOwnEngine(t, m, checkpoint, texts...)
	}
}

// The Generators follow the folder's generation settings, and its languages.
func TestGeneratorWritesAsOnTheCheckpoint(t *testing.T) {
	for checkpoint, opts := range map[string][]plumb.Option{
		tinyT5:     nil,
		tinyBART:   nil,
		tinyMBART:  {plumb.From("fr"), plumb.To("de")},
		tinyLlama3: {plumb.Width(3)},
		tinyLlama2: {plumb.Width(3)},
	} {
		g := testkit.Must(plumb.New(openTiny(t, checkpoint), opts...))
		own := testkit.Must(plumb.Open(t.Context(), checkpoint, opts...))
		for _, text := range texts {
			got, want := testkit.Must(g.Generate(t.Context(), text)), testkit.Must(own.Generate(t.Context(), text))
			if got.Text != want.Text {
				t.Errorf("%s: %q gives %q, want %q", checkpoint, text, got.Text, want.Text)
			}
		}
	}
}

func searches(m *Model) adaptertest.Search {
	return func(ctx context.Context, n int, wrap func(beam.Scorer) beam.Scorer) (beam.Result, error) {
		s, prompts, err := m.Begin(framed(m, texts[n%len(texts)]))
		if err != nil {
			return beam.Result{}, err
		}
		return beam.Search(ctx, wrap(s), prompts[0], beam.Options{Width: 1 + n%5, MaxLen: 4})
	}
}

func TestConcurrentCallers(t *testing.T) { adaptertest.Concurrent(t, searches(openTiny(t, tinyT5))) }

func TestCloseWhileSearching(t *testing.T) {
	m := openTiny(t, tinyT5)
	adaptertest.CloseWhileSearching(t, searches(m), m.Close)
}

func TestMemoryIsFlat(t *testing.T) { adaptertest.FlatMemory(t, searches(openTiny(t, tinyT5))) }

func TestBadInputIsRefused(t *testing.T) {
	t5, llama := openTiny(t, tinyT5), openTiny(t, tinyLlama3)
	search := func(m *Model, input ...int) error {
		s, prompts, err := m.Begin([][]int{input})
		if err == nil {
			_, err = beam.Search(t.Context(), s, prompts[0], beam.Options{MaxLen: 3})
		}
		return err
	}
	testkit.WantError(t, search(t5), "has 0 tokens")
	testkit.WantError(t, search(t5, make([]int, 513)...), "want 1 to")
	testkit.WantError(t, search(t5, -1), "the token -1")
	testkit.WantError(t, search(t5, 99999), "99999")
	testkit.WantError(t, search(llama, 99999), "outside the vocabulary")
	testkit.WantError(t, search(llama, make([]int, 96)...), "positions for 96")
	_, err := llama.Scorer([]int{1})
	testkit.WantError(t, err, "takes no source")
	_, err = t5.FeatureScorer(Features{Shape: []int{1}, Data: []float32{0}})
	testkit.WantError(t, err, "reads text")
	_, err = beam.Search(t.Context(), testkit.Must(t5.Scorer()), t5.Prompt(), beam.Options{})
	testkit.WantError(t, err, "has 0 sources")
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	good := Options{Library: libraryPath(t)}
	without := func(name string) string {
		dir := exported(t, tinyT5)
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	damaged := exported(t, tinyLlama3)
	testkit.WriteFile(t, filepath.Join(damaged, "model.onnx"), "version https://git-lfs")
	encoderAlone := without("decoder_model_merged.onnx")
	testkit.WriteFile(t, encoderAlone+"/model.onnx", testkit.ReadFile(t, encoderAlone+"/encoder_model.onnx"))
	failing := good
	failing.Session = func(*ort.SessionOptions) error { return errors.New("no device") }

	for _, c := range []struct {
		dir  string
		opts Options
		want string
	}{
		{tinyT5, good, "optimum-cli export"},
		{"nowhere", good, "nowhere"},
		{"go.mod", good, "is a file"},
		{without("encoder_model.onnx"), good, "needs its encoder"},
		{without("decoder_model_merged.onnx"), good, "it has encoder_model.onnx, but no decoder_model_merged.onnx"},
		{without("config.json"), good, "config.json"},
		{damaged, good, "model.onnx"},
		{encoderAlone, good, "no key-value cache"},
		{exported(t, tinyT5), failing, "no device"},
		{tinyT5, Options{}, "Options.Library is empty"},
		{tinyT5, Options{Library: "nowhere.so"}, "pip install"},
		{tinyT5, Options{Library: "testdata"}, "is a folder"},
		{tinyT5, Options{Library: "go.mod"}, "already has another"},
	} {
		_, err := Open(t.Context(), c.dir, c.opts)
		testkit.WantError(t, err, c.want)
	}
}

func TestVariantInAnInnerFolder(t *testing.T) {
	dir := exported(t, tinyLlama3)
	err := os.Mkdir(dir+"/onnx", 0o700)
	if err := errors.Join(err, os.Rename(dir+"/model.onnx", dir+"/onnx/model_quantized.onnx")); err != nil {
		t.Fatal(err)
	}
	openModel(t, dir, Options{Variant: "quantized"})
}
