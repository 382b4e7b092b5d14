package seq2seq_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/seq2seq"
)

func fixtureFiles(name string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, path := range must(filepath.Glob(filepath.Join("testdata", name, "*"))) {
		files[filepath.Base(path)] = &fstest.MapFile{Data: must(os.ReadFile(path))}
	}
	return files
}

// withConfig returns a fixture whose config.json has the fields of patch.
func withConfig(name, patch string) fstest.MapFS {
	files, fields := fixtureFiles(name), map[string]json.RawMessage{}
	if json.Unmarshal(files["config.json"].Data, &fields) == nil && json.Unmarshal([]byte(patch), &fields) == nil {
		files["config.json"].Data = must(json.Marshal(fields))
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
		{"bart", `{"decoder_attention_heads": 0}`, "decoder_attention_heads is 0"},
		{"marian", `{"max_position_embeddings": -1}`, "max_position_embeddings is -1"},
	} {
		_, err := seq2seq.LoadFS(withConfig(c.fixture, c.patch), seq2seq.Options{})
		wantError(t, err, c.want)
	}

	files := fixtureFiles("bart")
	weights := files["model.safetensors"]
	weights.Data = weights.Data[:len(weights.Data)-100]
	_, err := seq2seq.LoadFS(files, seq2seq.Options{})
	wantError(t, err, "model.safetensors")

	_, err = seq2seq.Load(t.TempDir(), seq2seq.Options{})
	wantError(t, err, "config.json")
	_, err = seq2seq.Load("testdata/t5/config.json", seq2seq.Options{})
	wantError(t, err, "is a file")
	_, err = seq2seq.Load("testdata/t5", seq2seq.Options{Precision: 7})
	wantError(t, err, "Precision 7")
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
	} {
		want := beam.Options{Width: 1, MaxLen: 19, EOS: []int{2}, LengthPenalty: 1, Stop: beam.StopHeuristic}
		change(&want)
		m := must(loadWithGeneration(", " + settings))
		m.SearchOptions().EOS[0] = 99 // a caller's copy
		if diff := cmp.Diff(want, m.SearchOptions()); diff != "" {
			t.Errorf("%s:\n%s", settings, diff)
		}
	}
	_, err := loadWithGeneration(`, "bad_words_ids": [[99999]]`)
	wantError(t, err, "generation_config.json: token 99999 is outside")
	_, err = loadWithGeneration(`, "early_stopping": 3`)
	wantError(t, err, "early_stopping is 3")
}

func TestGenerationSettingsOfOlderCheckpoints(t *testing.T) {
	files := withConfig("bart", `{"num_beams": 7}`)
	delete(files, "generation_config.json")
	if got := must(seq2seq.LoadFS(files, seq2seq.Options{})).SearchOptions().Width; got != 7 {
		t.Errorf("width %d, want config.json's 7", got)
	}
}

// FuzzConfig checks that no settings make loading or scoring panic.
func FuzzConfig(f *testing.F) {
	f.Add(uint8(0), `{"relative_attention_max_distance": 17, "num_layers": 1, "n_positions": 3}`, `{"bos_token_id": 0}`)
	f.Add(uint8(1), `{"num_heads": 3, "d_kv": 7, "scale_decoder_outputs": true}`, `{"decoder_start_token_id": 1, "max_new_tokens": 4}`)
	f.Add(uint8(2), `{"encoder_attention_heads": 24, "decoder_attention_heads": 1}`, `{"bos_token_id": 0, "bad_words_ids": [[]]}`)
	f.Add(uint8(3), `{"max_position_embeddings": 1, "share_encoder_decoder_embeddings": false}`, `{"bos_token_id": 0}`)
	names := strings.Fields("t5 flan-t5 bart marian")
	f.Fuzz(func(t *testing.T, fixture uint8, patch, generation string) {
		files := withConfig(names[int(fixture)%len(names)], patch)
		files["generation_config.json"].Data = []byte(generation)
		m, err := seq2seq.LoadFS(files, seq2seq.Options{})
		if err != nil {
			return
		}
		scorer := must(m.Scorer(m.Truncate([]int{3, 4, 5, 1})))
		if got := must(scorer.Score(t.Context(), []beam.Row{{Parent: -1, Tokens: m.Prompt()}})); len(got) != m.VocabSize() {
			t.Errorf("%d logits, want %d", len(got), m.VocabSize())
		}
	})
}
