package seq2seq_test

import (
	"bytes"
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
	"github.com/plumb/plumb/internal/model/weights"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/seq2seq"
)

func fixtureFiles(name string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, path := range testkit.Must(filepath.Glob(filepath.Join("testdata", name, "*"))) {
		files[filepath.Base(path)] = &fstest.MapFile{Data: testkit.Must(os.ReadFile(path))}
	}
	return files
}

// withConfig returns a fixture whose config.json has the fields of patch.
func withConfig(name, patch string) fstest.MapFS {
	files, fields := fixtureFiles(name), map[string]json.RawMessage{}
	if json.Unmarshal(files["config.json"].Data, &fields) == nil && json.Unmarshal([]byte(patch), &fields) == nil {
		files["config.json"].Data = testkit.Must(json.Marshal(fields))
	}
	return files
}

func TestBadCheckpoints(t *testing.T) {
	for _, c := range []struct{ fixture, patch, want string }{
		{"t5", `{"model_type": "mamba"}`, `unknown architecture: model_type is "mamba"`},
		{"t5", `{"dense_act_fn": null, "feed_forward_proj": "gated-mish"}`, `unknown activation "mish"`},
		{"t5", `{"num_layers": 9}`, "no tensor encoder.block."},
		{"t5", `{"d_ff": 100}`, "but config.json calls for [100 "},
		{"t5", `{"vocab_size": 2000000000}`, "vocab_size is 2000000000"},
		{"bart", `{"tie_word_embeddings": false}`, "no tensor lm_head.weight"},
		{"t5", `{"d_model": "wide"}`, "d_model"},
		{"t5", `{"quantization_config": {"quant_method": "bitsandbytes"}}`, "quantized weights (bitsandbytes) are not read: load"},
		{"bart", `{"decoder_attention_heads": 0}`, "decoder_attention_heads is 0"},
		{"marian", `{"max_position_embeddings": -1}`, "max_position_embeddings is -1"},
	} {
		_, err := seq2seq.LoadFS(withConfig(c.fixture, c.patch), seq2seq.Options{})
		testkit.WantError(t, err, c.want)
	}

	files := fixtureFiles("bart")
	weights := files["model.safetensors"]
	weights.Data = weights.Data[:len(weights.Data)-100]
	_, err := seq2seq.LoadFS(files, seq2seq.Options{})
	testkit.WantError(t, err, "model.safetensors")

	_, err = seq2seq.Load(t.TempDir(), seq2seq.Options{})
	testkit.WantError(t, err, "config.json")
	_, err = seq2seq.Load("testdata/t5/config.json", seq2seq.Options{})
	testkit.WantError(t, err, "is a file")
	_, err = seq2seq.Load("testdata/t5", seq2seq.Options{Precision: 7})
	testkit.WantError(t, err, "Precision 7")
}

func loadWithGeneration(settings string) (*seq2seq.Model, error) {
	files := fixtureFiles("bart")
	files["generation_config.json"].Data = []byte(`{"decoder_start_token_id": 2, "eos_token_id": 2` + settings + "}")
	return seq2seq.LoadFS(files, seq2seq.Options{})
}

func TestGenerationSettings(t *testing.T) {
	for settings, change := range map[string]func(*beam.Options){
		`"max_length": 20, "min_length": 5, "num_beams": null`:       func(o *beam.Options) { o.MinLen, o.MaxLen = 5, 19 },
		`"max_length": 20, "max_new_tokens": 9, "min_new_tokens": 3`: func(o *beam.Options) { o.MinLen, o.MaxLen = 4, 9 },
		`"max_length": 20, "eos_token_id": [2, 3], "early_stopping": "never", "length_penalty": 0`: func(o *beam.Options) {
			o.EOS, o.Stop, o.LengthPenalty = []int{2, 3}, beam.StopNever, 0
		},
		`"max_length": 20, "bad_words_ids": [[2], [4, 5]], "suppress_tokens": [6], "begin_suppress_tokens": [7]`: func(o *beam.Options) {
			o.Banned, o.BannedFirst = [][]int{{4, 5}, {6}}, []int{7}
		},
		`"max_length": 20, "bos_token_id": 0, "force_bos_token_to_be_generated": true, "forced_eos_token_id": 2`: func(o *beam.Options) {
			o.Prefix, o.ForceEOS = []int{0}, true
		},
		`"max_length": 20, "eos_token_id": [2, 3], "forced_eos_token_id": 3, "renormalize_logits": true`: func(o *beam.Options) {
			o.EOS, o.ForceEOS, o.Renormalize = []int{3, 2}, true, true
		},
		`"max_length": 20, "sequence_bias": [[[7], -1.5]], "suppress_tokens": [99999], "temperature": 0.5, "typical_p": 1.0`: func(o *beam.Options) {
			o.Bias = map[int]float64{7: -1.5}
		},
		`"max_length": 20, "sequence_bias": [[[4, 5], 9], [[7], 1], [[4, 5], -2]]`: func(o *beam.Options) {
			o.Bias, o.SequenceBias = map[int]float64{7: 1}, []beam.SequenceBias{{Tokens: []int{4, 5}, Bias: -2}}
		},
		`"max_length": 20, "do_sample": true, "temperature": 0.7`: func(o *beam.Options) {
			o.Sampling = &beam.Sampling{Temperature: 0.7, TopK: 50}
		},
		`"max_length": 20, "num_beams": 4, "num_beam_groups": 2, "diversity_penalty": 0.5`: func(o *beam.Options) {
			o.Width, o.Groups, o.Diversity = 4, 2, 0.5
		},
	} {
		want := beam.Options{Width: 1, MaxLen: 19, EOS: []int{2}, LengthPenalty: 1, Stop: beam.StopHeuristic}
		change(&want)
		m := testkit.Must(loadWithGeneration(", " + settings))
		m.SearchOptions().EOS[0] = 99 // a caller's copy
		if diff := cmp.Diff(want, m.SearchOptions()); diff != "" || m.Warnings() != nil {
			t.Errorf("%s: warnings %q\n%s", settings, m.Warnings(), diff)
		}
	}
	_, err := loadWithGeneration(`, "bad_words_ids": [[99999]]`)
	testkit.WantError(t, err, "generation_config.json: token 99999 is outside")
	_, err = loadWithGeneration(`, "early_stopping": 3`)
	testkit.WantError(t, err, "early_stopping is 3")
}

func TestGenerationSettingsOfOlderCheckpoints(t *testing.T) {
	files := withConfig("bart", `{"num_beams": 7}`)
	delete(files, "generation_config.json")
	if got := testkit.Must(seq2seq.LoadFS(files, seq2seq.Options{})).SearchOptions().Width; got != 7 {
		t.Errorf("width %d, want config.json's 7", got)
	}
}

func wantWarning(t *testing.T, m *seq2seq.Model, phrase string) {
	t.Helper()
	if warnings := m.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], phrase) {
		t.Errorf("got warnings %q, want one with %q", warnings, phrase)
	}
}

func TestWhatIsNotHonouredIsNamed(t *testing.T) {
	for field, value := range map[string]string{
		"encoder_no_repeat_ngram_size": "3", "sequence_bias": "[[[], 2.0]]", "exponential_decay_length_penalty": "[5, 1.5]",
		"encoder_repetition_penalty": "1.5", "num_beam_groups": "3", "forced_eos_token_id": "9", "do_sample": `true, "num_beams": 4`,
		"num_return_sequences": "2", "penalty_alpha": "0.6", "invented_next_year": `{"a": 1}`,
	} {
		wantWarning(t, testkit.Must(loadWithGeneration(`, "`+field+`": `+value)), field)
	}
	for patch, phrase := range map[string]string{
		`{"decoder_layers": 1}`:        "unused: model.decoder.layers.1.",
		`{"alibi": true}`:              "config.json: alibi (true)",
		`{"pruned_heads": {"0": [1]}}`: "pruned_heads.0",
	} {
		wantWarning(t, testkit.Must(seq2seq.LoadFS(withConfig("bart", patch), seq2seq.Options{})), phrase)
	}
}

// withTensors returns the BART fixture, with a patch to config.json and its tensors changed.
func withTensors(patch string, change func(tensors map[string]weights.Array)) fstest.MapFS {
	files, tensors := withConfig("bart", patch), map[string]weights.Array{}
	stored := testkit.Must(weights.Open(files))
	for _, name := range stored.Names() {
		t, _ := stored.Tensor(name)
		tensors[name] = weights.Array{Shape: t.Shape, Data: make([]float32, t.Len())}
		testkit.Must(0, t.ReadAt(tensors[name].Data, 0))
	}
	change(tensors)
	var file bytes.Buffer
	testkit.Must(0, weights.WriteSafetensors(&file, tensors))
	files["model.safetensors"].Data = file.Bytes()
	return files
}

func TestStoredTablesAreUsed(t *testing.T) {
	logits := func(files fstest.MapFS) []float32 {
		m := testkit.Must(seq2seq.LoadFS(files, seq2seq.Options{}))
		return testkit.Must(testkit.Must(m.Scorer([]int{0, 9, 2})).Score(t.Context(), []beam.Row{{Parent: -1, Tokens: m.Prompt()}}))
	}
	const shared = "model.shared.weight"
	want := logits(fixtureFiles("bart"))
	for _, patch := range []string{`{}`, `{"tie_word_embeddings": false}`} {
		got := logits(withTensors(patch, func(tensors map[string]weights.Array) {
			table := tensors[shared]
			tensors["model.encoder.embed_tokens.weight"], tensors["model.decoder.embed_tokens.weight"], tensors["lm_head.weight"] = table, table, table
			tensors[shared] = weights.Array{Shape: table.Shape, Data: make([]float32, len(table.Data))}
		}))
		if !slices.Equal(got, want) {
			t.Errorf("%s: the shared table is used in place of the layers' own", patch)
		}
	}
}

func TestT5SettingsThatOverrideOthers(t *testing.T) {
	for _, patch := range []string{
		`{"feed_forward_proj": "gated-gelu"}`, // dense_act_fn and is_gated_act still say relu
		`{"tie_word_embeddings": false}`,      // it has no lm_head, and scale_decoder_outputs stands
	} {
		eachOf(t, []string{"t5"}, seq2seq.Options{}, func(t *testing.T, _ *seq2seq.Model, cases []expectation) {
			checkBeams(t, testkit.Must(seq2seq.LoadFS(withConfig("t5", patch), seq2seq.Options{})), cases)
		})
	}
}

func TestDamagedWeightsAreNamed(t *testing.T) {
	for _, name := range []string{"model.decoder.layers.1.self_attn.v_proj.weight", "model.encoder.layers.0.fc1.bias"} {
		files := withTensors(`{}`, func(tensors map[string]weights.Array) { tensors[name].Data[30] = float32(math.NaN()) })
		for _, precision := range []seq2seq.Precision{seq2seq.Full, seq2seq.Int8} {
			_, err := seq2seq.LoadFS(files, seq2seq.Options{Precision: precision})
			testkit.WantError(t, err, "model.safetensors", name, "NaN")
		}
	}
}

func TestLongerSources(t *testing.T) {
	m := testkit.Must(seq2seq.Load("testdata/t5", seq2seq.Options{MaxSourceLen: 600}))
	if got := testkit.Must(testkit.Must(m.Scorer(make([]int, 600))).Score(t.Context(), []beam.Row{{Parent: -1, Tokens: m.Prompt()}})); len(got) != m.VocabSize() {
		t.Errorf("%d logits", len(got))
	}
	_, err := seq2seq.Load("testdata/bart", seq2seq.Options{MaxSourceLen: 600})
	testkit.WantError(t, err, "MaxSourceLen", "positions for 1 to 70")
	_, err = seq2seq.Load("../lm/testdata/gpt2", seq2seq.Options{})
	testkit.WantError(t, err, "package lm")
}

// FuzzConfig checks that no settings make loading or scoring panic.
func FuzzConfig(f *testing.F) {
	f.Add(uint8(0), `{"relative_attention_max_distance": 17, "num_layers": 1, "n_positions": 3}`, `{"bos_token_id": 0}`)
	f.Add(uint8(1), `{"num_heads": 3, "d_kv": 7, "scale_decoder_outputs": true}`, `{"decoder_start_token_id": 1, "max_new_tokens": 4}`)
	f.Add(uint8(2), `{"encoder_attention_heads": 24, "decoder_attention_heads": 1}`, `{"bos_token_id": 0, "bad_words_ids": [[]]}`)
	f.Add(uint8(3), `{"max_position_embeddings": 1, "share_encoder_decoder_embeddings": false}`, `{"bos_token_id": 0}`)
	names := strings.Fields("t5 flan-t5 bart marian mt5 pegasus mbart m2m-100")
	f.Fuzz(func(t *testing.T, fixture uint8, patch, generation string) {
		files := withConfig(names[int(fixture)%len(names)], patch)
		files["generation_config.json"].Data = []byte(generation)
		m, err := seq2seq.LoadFS(files, seq2seq.Options{})
		if err != nil {
			return
		}
		scorer := testkit.Must(m.Scorer(m.Truncate([]int{3, 4, 5, 1})))
		if got := testkit.Must(scorer.Score(t.Context(), []beam.Row{{Parent: -1, Tokens: m.Prompt()}})); len(got) != m.VocabSize() {
			t.Errorf("%d logits, want %d", len(got), m.VocabSize())
		}
	})
}
