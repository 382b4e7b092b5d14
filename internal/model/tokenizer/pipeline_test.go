package tokenizer

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestStagesMatchTokenizers(t *testing.T) {
	type cases []struct {
		Stage stage
		Want  [][]string
	}
	var all struct {
		Texts         []string
		Normalizers   cases
		PreTokenizers cases `json:"pre_tokenizers"`
	}
	if err := readJSON(os.DirFS("testdata"), "stages.json", &all); err != nil || len(all.PreTokenizers) == 0 {
		t.Fatal("no cases:", err)
	}
	for n, c := range slices.Concat(all.Normalizers, all.PreTokenizers) {
		var got []string
		run, err := withPreTokenizer(&c.Stage, func(_ *encoding, word string) { got = append(got, word) })
		if n < len(all.Normalizers) {
			var normalize normalizer
			normalize, err = newNormalizer(&c.Stage)
			run = func(_ *encoding, text string) { got = []string{normalize(text)} }
		}
		if err != nil {
			t.Fatal(err)
		}
		for i, text := range all.Texts {
			got = nil
			if run(new(encoding), text); !slices.Equal(got, c.Want[i]) {
				t.Errorf("%s %s, invert %t, on %q:\n got %q\nwant %q", c.Stage.Type, c.Stage.Behavior, c.Stage.Invert, text, got, c.Want[i])
			}
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for _, layout := range layouts {
		tok := load(t, layout)
		for id, special := range tok.special {
			if !special || id == tok.Unknown() {
				continue
			}
			token := tok.tokens[id]
			text := "the " + token + " wall"
			if got := tok.Pieces(text, Options{}); slices.Contains(got, id) {
				t.Errorf("%s: %q gives the special token: %v", layout, text, got)
			}
			if got := tok.Pieces(text, Options{Control: true}); !slices.Contains(got, id) || !strings.Contains(tok.DecodeAll(got), token) {
				t.Errorf("%s: with Control, %q gives %v", layout, text, got)
			}
			if got := tok.Controls(text + text); !slices.Equal(got, []string{token}) {
				t.Errorf("%s: Controls(%q) = %q", layout, text, got)
			}
		}
	}
	marian := load(t, "marian-joint")
	if code := marian.languages.ids["de"]; slices.Contains(marian.Pieces(">>de<< a", Options{}), code) || marian.Controls(">>de<< a") == nil {
		t.Error("Marian's >>de<< is not treated as a special token")
	}
}

func TestBytesJoinToTheText(t *testing.T) {
	const text = "Die Maurerin prüft die Wand"
	for _, layout := range layouts {
		tok := load(t, layout)
		ids, all := tok.EncodeTarget(text), tok.Bytes()
		var joined []byte
		for _, id := range ids {
			joined = append(joined, all[id]...)
		}
		if tok.StripsSpace() {
			joined = bytes.TrimPrefix(joined, []byte(" "))
		}
		if want := tok.Decode(ids); string(joined) != want || len(want) < len(text)-3 {
			t.Errorf("%s: the bytes join to %q, but Decode gives %q", layout, joined, want)
		}
	}
}

func TestIgnoredSettingsAreNamed(t *testing.T) {
	for _, c := range []struct{ file, old, replacement, want string }{
		{configFile, `{`, `{"sp_model_kwargs":{"alpha":1},`, "sp_model_kwargs is ignored"},
		{configFile, `{`, `{"add_bos_token":false,`, "add_bos_token"},
		{configFile, `PreTrainedTokenizerFast`, `NovelTokenizer`, "NovelTokenizer is not known"},
		{pipelineFile, `"dropout":null`, `"dropout":0.1`, "dropout is ignored"},
		{pipelineFile, `"use_regex":false`, `"use_regex":false,"novel":1`, `"novel" is ignored`},
	} {
		fsys := files(t, "llama-3-json")
		fsys[c.file].Data = bytes.Replace(fsys[c.file].Data, []byte(c.old), []byte(c.replacement), 1)
		tok, err := Load(fsys, "llama")
		if err != nil {
			t.Fatal(err)
		}
		if w := tok.Warnings(); len(w) != 1 || !strings.Contains(w[0], c.want) {
			t.Errorf("%s gives the warnings %q", c.replacement, w)
		}
	}
}

func TestFilesDecide(t *testing.T) {
	const text = "The mason checks </s> the wall."
	for _, layout := range layouts {
		fsys, want := files(t, layout), load(t, layout).Encode(text)
		for name := range fsys {
			if !slices.Contains(Files(), name) {
				t.Errorf("Files lacks %s", name)
			}
		}
		if tok, err := Load(fsys, "novel"); err != nil || !Present(fsys) || !slices.Equal(tok.Encode(text), want) {
			t.Errorf("%s needs its model_type (error %v)", layout, err)
		}
	}
	if Present(fstest.MapFS{"vocab.json": {}}) {
		t.Error("vocab.json alone is no tokenizer")
	}
}
