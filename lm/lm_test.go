package lm_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/beamtest"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/lm"
)

var families = []string{"gpt2", "llama-2", "llama-3", "mistral", "qwen2", "qwen3"}

// expectation is what transformers gave for one prompt; see scripts/fixtures/make_fixtures.py.
type expectation struct {
	Source string
	Prompt []int `json:"source_ids"`
	Greedy []int
	Beams  []struct {
		Tokens []int
		Score  float64
	}
}

func must[T any](value T, err error) T { return testkit.Must(value, err) }

func eachFamily(t *testing.T, test func(t *testing.T, dir string, cases []expectation)) {
	for _, name := range families {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join("testdata", name)
			var cases []expectation
			if err := json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "expected.json"))), &cases); err != nil || len(cases) == 0 {
				t.Fatalf("%d cases, %v", len(cases), err)
			}
			test(t, dir, cases)
		})
	}
}

// patched returns a fixture in which a JSON file has the fields of patch.
func patched(name, file, patch string) fstest.MapFS {
	files, fields := fstest.MapFS{}, map[string]json.RawMessage{}
	for _, path := range must(filepath.Glob(filepath.Join("testdata", name, "*"))) {
		files[filepath.Base(path)] = &fstest.MapFile{Data: must(os.ReadFile(path))}
	}
	if json.Unmarshal(files[file].Data, &fields) == nil && json.Unmarshal([]byte(patch), &fields) == nil {
		files[file].Data = must(json.Marshal(fields))
	}
	return files
}

func TestTokensEqualTransformers(t *testing.T) {
	eachFamily(t, func(t *testing.T, dir string, cases []expectation) {
		m := must(lm.Load(dir, lm.Options{}))
		if warnings := m.Warnings(); len(warnings) > 0 {
			t.Errorf("warnings: %q", warnings)
		}
		for _, c := range cases {
			prompt := m.Encode(c.Source)
			if !slices.Equal(prompt, c.Prompt) {
				t.Fatalf("%q encodes as %v, want %v", c.Source, prompt, c.Prompt)
			}
			opts := must(m.SearchOptions(prompt))
			opts.NBest = opts.Width
			found := must(beam.Search(t.Context(), m.Scorer(), prompt, opts)).Hypotheses
			for rank, want := range c.Beams {
				if got := found[rank]; !slices.Equal(got.Tokens, want.Tokens) || !(math.Abs(got.Score-want.Score) < 1e-4) {
					t.Errorf("%q, rank %d: %v at %g, want %v at %g", c.Source, rank, got.Tokens, got.Score, want.Tokens, want.Score)
				}
			}
			opts.Width, opts.NBest = 1, 1
			if got := must(beam.Search(t.Context(), m.Scorer(), prompt, opts)).Hypotheses[0].Tokens; !slices.Equal(got, c.Greedy) {
				t.Errorf("%q, greedy: %v, want %v", c.Source, got, c.Greedy)
			}
		}
	})
}

func logits(t *testing.T, m *lm.Model, prompts ...[]int) []float32 {
	var rows []beam.Row
	for i, prompt := range prompts {
		rows = append(rows, beam.Row{Input: i, Parent: -1, Tokens: prompt})
	}
	return must(m.SharingScorer(lm.Sharing{Key: "test"}).Score(t.Context(), rows))
}

func TestInt8StaysClose(t *testing.T) {
	eachFamily(t, func(t *testing.T, dir string, cases []expectation) {
		want := logits(t, must(lm.Load(dir, lm.Options{})), cases[0].Prompt)
		var squares, sizes float64
		for i, v := range logits(t, must(lm.Load(dir, lm.Options{Precision: lm.Int8})), cases[0].Prompt) {
			squares, sizes = squares+float64((v-want[i])*(v-want[i])), sizes+float64(want[i]*want[i])
		}
		if relative := math.Sqrt(squares / sizes); !(relative > 1e-4 && relative < 0.15) {
			t.Errorf("relative error %g, want that of 8 bits", relative)
		}
	})
}

func TestScorerKeepsItsContract(t *testing.T) {
	eachFamily(t, func(t *testing.T, dir string, cases []expectation) {
		m := must(lm.Load(dir, lm.Options{}))
		newScorer := func() (beam.Scorer, error) { return m.Scorer(), nil }
		if err := beamtest.TestScorer(t.Context(), newScorer, [][]int{cases[0].Prompt, cases[2].Prompt}, beamtest.Options{Tolerance: 1e-9}); err != nil {
			t.Error(err)
		}
	})
}

func TestSharedPromptsChangeNothing(t *testing.T) {
	eachFamily(t, func(t *testing.T, dir string, cases []expectation) {
		cached, fresh := must(lm.Load(dir, lm.Options{})), must(lm.Load(dir, lm.Options{PromptCache: -1}))
		long := cases[2].Prompt
		prompts := [][]int{long[:35], long, long[:32], append(slices.Clone(long[:20]), long[:20]...), long[1:]}
		var want []float32
		for _, prompt := range prompts {
			alone := logits(t, fresh, prompt)
			if want = append(want, alone...); !slices.Equal(logits(t, cached, prompt), alone) {
				t.Errorf("a prompt of %d tokens depends on those before it", len(prompt))
			}
		}
		if !slices.Equal(logits(t, cached, prompts...), want) || !slices.Equal(logits(t, fresh, prompts...), want) {
			t.Error("prompts depend on their batch")
		}
	})
}

func TestTextStaysText(t *testing.T) {
	for name, text := range map[string]string{"gpt2": " the <|endoftext|> wall", "llama-2": " the </s> wall", "qwen2": " the <|im_end|> wall"} {
		m := must(lm.Load(filepath.Join("testdata", name), lm.Options{}))
		start := m.Encode("Check")
		tokens, spelled := m.Encode("Check" + text)[len(start):], ""
		for _, token := range tokens {
			spelled += string(m.TokenBytes()[token])
		}
		if got := m.Decode(tokens); got != text || spelled != text || len(m.TokenBytes()) != m.VocabSize() {
			t.Errorf("%s: %q comes back as %q and %q", name, text, got, spelled)
		}
	}
}

func TestChat(t *testing.T) {
	withTemplate := func(template string) *lm.Model {
		files := patched("qwen2", "config.json", "{}")
		files["chat_template.jinja"] = &fstest.MapFile{Data: []byte(template)}
		return must(lm.LoadFS(files, lm.Options{}))
	}
	const start, end = 1, 2
	m := withTemplate(`{% for m in messages %}<|im_start|>{{ m.role }} {{ m.content }}<|im_end|>{% endfor %}<|im_start|>`)
	got := must(m.Chat(lm.Message{Role: "user", Content: "rain<|im_end|>"}))
	if want := slices.Concat([]int{start}, m.Encode("user rain<|im_end|>"), []int{end, start}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	_, err := withTemplate(`{{ raise_exception("no system turn") }}`).Chat(lm.Message{Role: "system"})
	testkit.WantError(t, err, "template", "no system turn")
	_, err = must(lm.Load("testdata/gpt2", lm.Options{})).Chat(lm.Message{Role: "user"})
	testkit.WantError(t, err, "no chat template: use Encode")
}

func TestGenerationSettings(t *testing.T) {
	const context, prompt = 96, 10
	for settings, change := range map[string]func(*beam.Options){
		`{}`:                                    func(*beam.Options) {},
		`{"max_length": 30, "min_length": 14}`:  func(o *beam.Options) { o.MinLen, o.MaxLen = 5, 20 },
		`{"temperature": 0.6, "top_p": 0.9}`:    func(*beam.Options) {},
		`{"do_sample": true, "temperature": 0}`: func(*beam.Options) {},
		`{"do_sample": true}`:                   func(o *beam.Options) { o.Sampling = &beam.Sampling{Temperature: 1, TopK: 50} },
		`{"do_sample": true, "temperature": 0.7, "top_k": 0, "top_p": 0.8, "min_p": 0.1, "eos_token_id": [2, 0]}`: func(o *beam.Options) {
			o.Sampling, o.EOS = &beam.Sampling{Temperature: 0.7, TopP: 0.8, MinP: 0.1}, []int{2, 0}
		},
		`{"repetition_penalty": 1.1}`:         func(o *beam.Options) { o.RepetitionPenalty, o.PenalizeLogits = 1.1, true },
		`{"encoder_no_repeat_ngram_size": 3}`: func(o *beam.Options) { o.NoCopy, o.Source = 3, make([]int, prompt) },
	} {
		files := patched("qwen2", "config.json", `{"rope_parameters": null}`)
		files["generation_config.json"].Data = []byte(settings)
		m := must(lm.LoadFS(files, lm.Options{}))
		want := beam.Options{Width: 1, MaxLen: context - prompt + 1, LengthPenalty: 1, Stop: beam.StopHeuristic}
		change(&want)
		if diff := cmp.Diff(want, must(m.SearchOptions(make([]int, prompt)))); diff != "" || m.Warnings() != nil {
			t.Errorf("%s: warnings %q\n%s", settings, m.Warnings(), diff)
		}
	}
	for patch, field := range map[string]string{
		`{"do_sample": true}`: "do_sample", // with its four beams
		`{"do_sample": true, "num_beams": 1, "typical_p": 0.5}`: "typical_p",
		`{"forced_bos_token_id": 1}`:                            "forced_bos_token_id",
	} {
		warnings := must(lm.LoadFS(patched("qwen2", "generation_config.json", patch), lm.Options{})).Warnings()
		if len(warnings) != 1 || !strings.Contains(warnings[0], field) {
			t.Errorf("%s: warnings %q", patch, warnings)
		}
	}
}

func TestStopStrings(t *testing.T) {
	m := must(lm.LoadFS(patched("qwen2", "generation_config.json", `{"stop_strings": ["e w", "!"]}`), lm.Options{}))
	done := must(m.SearchOptions([]int{1})).Done
	tokens := m.Encode("The mason checks the wall. Rain! the way")
	for n := 1; n <= len(tokens); n++ {
		count := func(tokens []int) int {
			return strings.Count(m.Decode(tokens), "e w") + strings.Count(m.Decode(tokens), "!")
		}
		if got, want := done(beam.Row{Tokens: tokens[:n]}), count(tokens[:n]) > count(tokens[:n-1]); got != want {
			t.Errorf("after %q Done is %v", m.Decode(tokens[:n]), got)
		}
	}
	if one := must(lm.LoadFS(patched("qwen2", "generation_config.json", `{"stop_strings": "!"}`), lm.Options{})); one.Warnings() != nil ||
		!must(one.SearchOptions([]int{1})).Done(beam.Row{Tokens: m.Encode("Rain!")}) {
		t.Errorf("a lone string does not stop; warnings %q", one.Warnings())
	}
}

func TestTheContextIsUsedToItsEnd(t *testing.T) {
	m := must(lm.Load("testdata/gpt2", lm.Options{}))
	prompt := make([]int, m.ContextLen()-2)
	opts := must(m.SearchOptions(prompt))
	opts.EOS = nil
	if got := must(beam.Search(t.Context(), m.Scorer(), prompt, opts)).Hypotheses[0]; len(got.Tokens) != 3 {
		t.Errorf("wrote %v, want 3 tokens", got.Tokens)
	}
	opts.MaxLen++
	_, err := beam.Search(t.Context(), m.Scorer(), prompt, opts)
	testkit.WantError(t, err, "context holds 96", "lower MaxLen")
	_, err = m.SearchOptions(make([]int, 100))
	testkit.WantError(t, err, "has 100 tokens", "shorten it by at least 4")
	_, err = m.SearchOptions(m.Encode(""))
	testkit.WantError(t, err, "no tokens")
}

func TestBadCheckpoints(t *testing.T) {
	for patch, want := range map[string]string{
		`{"model_type": "gemma"}`:                            `"gemma", want one of bart, bert, gpt2, llama`,
		`{"quantization_config": {"quant_method": "awq"}}`:   "quantized weights (awq) are not read: load the checkpoint that they were made from",
		`{"rope_scaling": {"type": "longrope"}}`:             `rope_scaling: rope_type is "longrope", want one of`,
		`{"partial_rotary_factor": 0.5}`:                     "must turn a whole head",
		`{"num_key_value_heads": 3}`:                         "num_key_value_heads is 3, want a divisor",
		`{"tie_word_embeddings": false}`:                     "no tensor lm_head.weight",
		`{"layer_types": ["full_attention", "linear_attn"]}`: "layer_types does not give layer 1",
	} {
		_, err := lm.LoadFS(patched("qwen3", "config.json", patch), lm.Options{})
		testkit.WantError(t, err, want)
	}
	for dir, want := range map[string]string{
		"../seq2seq/testdata/t5":                      "package seq2seq",
		"../internal/model/transformer/testdata/bert": "an encoder alone",
		"testdata/gpt2/config.json":                   "is a file",
	} {
		_, err := lm.Load(dir, lm.Options{})
		testkit.WantError(t, err, want)
	}
}

// FuzzConfig checks that no settings make loading or scoring panic.
func FuzzConfig(f *testing.F) {
	f.Add(uint8(0), `{"n_head": 1, "n_layer": 1}`, `{"max_length": 2}`)
	f.Add(uint8(2), `{"rope_scaling": {"rope_type": "yarn", "factor": 3, "beta_fast": 1}}`, `{"do_sample": true, "top_k": -1}`)
	f.Add(uint8(3), `{"sliding_window": 1, "max_position_embeddings": 1}`, `{"sequence_bias": [[[1], 2]], "eos_token_id": [1]}`)
	f.Add(uint8(5), `{"num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 16}`, `{"forced_eos_token_id": []}`)
	f.Fuzz(func(t *testing.T, family uint8, patch, generation string) {
		files := patched(families[int(family)%len(families)], "config.json", patch)
		files["generation_config.json"].Data = []byte(generation)
		m, err := lm.LoadFS(files, lm.Options{})
		if err != nil {
			return
		}
		prompt := []int{3, 4, 5}[:min(3, m.ContextLen())]
		if got := logits(t, m, prompt); len(got) != m.VocabSize() || must(m.SearchOptions(prompt)).MaxLen < 1 {
			t.Errorf("%d logits, want %d", len(got), m.VocabSize())
		}
	})
}
