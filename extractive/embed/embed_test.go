package embed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// An expectation is a text with the reference's vector.
type expectation struct {
	Text   string
	Vector []float64
}

func readExpected(tb testing.TB, path string) (cases []expectation, texts []string) {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err := errors.Join(err, json.Unmarshal(data, &cases)); err != nil || len(cases) == 0 {
		tb.Fatalf("%s: %d cases, %v", path, len(cases), err)
	}
	for _, c := range cases {
		texts = append(texts, c.Text)
	}
	return cases, texts
}

// largestDifference embeds the texts of cases, and compares.
func largestDifference(tb testing.TB, m *Model, cases []expectation, texts []string) (largest float64) {
	tb.Helper()
	vectors, err := m.Embed(tb.Context(), texts)
	if err != nil || len(vectors) != len(cases) {
		tb.Fatalf("%d vectors for %d texts: %v", len(vectors), len(cases), err)
	}
	for i, c := range cases {
		if len(vectors[i]) != len(c.Vector) {
			tb.Fatalf("%q: %d values, want %d", c.Text, len(vectors[i]), len(c.Vector))
		}
		for k, want := range c.Vector {
			largest = max(largest, math.Abs(float64(vectors[i][k])-want))
		}
	}
	return largest
}

func TestAgreesWithSentenceTransformers(t *testing.T) {
	for _, name := range []string{"older", "dense"} {
		m, err := Load(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		cases, texts := readExpected(t, filepath.Join("testdata", name, "expected.json"))
		const copies = 120 // enough for several batches
		if d := largestDifference(t, m, slices.Repeat(cases, copies), slices.Repeat(texts, copies)); !(d < 1e-5) {
			t.Errorf("%s: a difference of %g", name, d)
		}
		if len(m.Warnings()) > 0 || !m.Fits("a") || m.Fits(texts[3]) || m.Fits("a"+strings.Repeat(" ", 1e5)+"b") {
			t.Errorf("%s: warnings %q, or Fits is wrong", name, m.Warnings())
		}
	}
}

// edited returns the dense fixture with some files replaced, or removed for "".
func edited(tb testing.TB, files map[string]string) fs.FS {
	tb.Helper()
	fsys, original := fstest.MapFS{}, os.DirFS("testdata/dense")
	err := fs.WalkDir(original, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			fsys[name] = new(fstest.MapFile)
			fsys[name].Data, err = fs.ReadFile(original, name)
		}
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	for name, content := range files {
		if fsys[name] = (&fstest.MapFile{Data: []byte(content)}); content == "" {
			delete(fsys, name)
		}
	}
	return fsys
}

func TestLoadReports(t *testing.T) {
	const start = `[{"type": "Transformer"}, {"type": "Pooling", "path": "1_Pooling"}`
	for _, c := range []struct{ file, content, want string }{
		{"modules.json", "", "no modules.json"},
		{"modules.json", `[{"type": "StaticEmbedding"}]`, "want a Transformer"},
		{"modules.json", start + `, {"type": "x.LSTM"}]`, "x.LSTM is not supported"},
		{"modules.json", start + `, {"type": "Dense", "path": "../2_Dense"}]`, "lists a Dense"},
		{"1_Pooling/config.json", "", "lists a Pooling"},
		{"1_Pooling/config.json", `{"pooling_mode": "median"}`, `"median" is unknown`},
		{"1_Pooling/config.json", `{"pooling_mode": "mean"}`, "shape [5 8]"},
		{"1_Pooling/config.json", `{"include_prompt": false}`, "prompt"},
		{"2_Dense/config.json", `{"out_features": 5, "activation_function": "torch.nn.ReLU"}`, "ReLU"},
		{"sentence_bert_config.json", `{"max_seq_length": 2}`, "no room"},
		{"sentence_bert_config.json", `{"query_length": 8}`, "query_length"},
	} {
		m, err := LoadFS(edited(t, map[string]string{c.file: c.content}))
		report := fmt.Sprint(err)
		if err == nil {
			report = fmt.Sprint(m.Warnings())
		}
		if !strings.Contains(report, c.want) {
			t.Errorf("%s as %s: got %s, want %q", c.file, c.content, report, c.want)
		}
	}
	if _, err := Load("../../examples/debias/model"); !strings.Contains(fmt.Sprint(err), "want a sentence encoder") {
		t.Errorf("a translator gives %v", err)
	}
}

func TestEmbedErrors(t *testing.T) {
	if _, err := new(Model).Embed(t.Context(), nil); err == nil {
		t.Error("an empty model gives no error")
	}
	m, err := Load("testdata/older")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Embed(ctx, []string{"a"}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(`[{"type": "Transformer"}, {"type": "Pooling", "path": "1_Pooling"}, {"type": "Normalize"}]`,
		`{"pooling_mode": ["max", "cls"]}`, `{"max_seq_length": 5}`, "Some text.")
	f.Fuzz(func(t *testing.T, modules, pooling, encoder, text string) {
		m, err := LoadFS(edited(t, map[string]string{"modules.json": modules, "1_Pooling/config.json": pooling, "sentence_bert_config.json": encoder}))
		if err != nil {
			return
		}
		if vectors, err := m.Embed(t.Context(), []string{text}); err != nil || len(vectors[0]) == 0 {
			t.Errorf("got %v, %v", vectors, err)
		}
	})
}

// BenchmarkEmbed is plumb's half of scripts/bench/bench_embed.py, which names a
// checkpoint and a file like the fixtures' expected.json.
func BenchmarkEmbed(b *testing.B) {
	dir, path := os.Getenv("PLUMB_ENCODER"), os.Getenv("PLUMB_VECTORS")
	if dir == "" || path == "" {
		b.Skip("PLUMB_ENCODER and PLUMB_VECTORS are not set")
	}
	m, err := Load(dir)
	if err != nil {
		b.Fatal(err)
	}
	cases, texts := readExpected(b, path)
	largestDifference(b, m, cases[:8], texts[:8]) // warms the buffers
	var difference float64
	for b.Loop() {
		difference = largestDifference(b, m, cases, texts)
	}
	b.ReportMetric(float64(b.N*len(texts))/b.Elapsed().Seconds(), "texts/s")
	b.ReportMetric(1e6*difference, "millionths")
}

func TestQueriesAndPassagesGetTheirPrompts(t *testing.T) {
	const config = `{"prompts": {"query": "a ", "passage": "the "}}`
	m, err := LoadFS(edited(t, map[string]string{"config_sentence_transformers.json": config}))
	if err != nil {
		t.Fatal(err)
	}
	want, wantErr := m.Embed(t.Context(), []string{"a dog", "the dog"})
	query, queryErr := m.EmbedQueries(t.Context(), []string{"dog"})
	passage, passageErr := m.EmbedPassages(t.Context(), []string{"dog"})
	if err := errors.Join(wantErr, queryErr, passageErr); err != nil {
		t.Fatal(err)
	}
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }
	if !slices.EqualFunc(query[0], want[0], near) || !slices.EqualFunc(passage[0], want[1], near) || slices.EqualFunc(query[0], passage[0], near) {
		t.Errorf("got %v and %v, want %v", query, passage, want)
	}
}
