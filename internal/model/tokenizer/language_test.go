package tokenizer

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestCodesAsPeopleTypeThem(t *testing.T) {
	const (
		nllb    = "deu_Latn arb_Arab arb_Latn ary_Arab zho_Hans zho_Hant kor_Hang srp_Cyrl pes_Arab swh_Latn nob_Latn tgl_Latn"
		mbart   = "de_DE en_XX ar_AR zh_CN he_IL"
		marian  = "fr fr_CA pt_BR pt_PT cmn_Hans cmn_Hant lad_Latn"
		members = "pbt_Arab quy_Latn fuv_Latn azb_Arab azj_Latn nno_Latn nob_Latn"
	)
	for _, c := range []struct{ known, typed, want string }{
		{nllb, "de", "deu_Latn"}, {nllb, "DEU", "deu_Latn"}, {nllb, "de-AT", "deu_Latn"}, {nllb, "deu-latn", "deu_Latn"},
		{nllb, "ar", "arb_Arab"}, {nllb, "zh", "zho_Hans"}, {nllb, "zh_TW", "zho_Hant"}, {nllb, "ko", "kor_Hang"},
		{nllb, "fa", "pes_Arab"}, {nllb, "sw", "swh_Latn"}, {nllb, "nb", "nob_Latn"}, {nllb, "tl", "tgl_Latn"},
		{nllb, "sr", "srp_Cyrl"}, {nllb, "sr-Latn", ""}, {nllb, "German", ""}, {nllb, "", ""},
		{mbart, "de", "de_DE"}, {mbart, "deu_Latn", "de_DE"}, {mbart, "en-US", "en_XX"}, {mbart, "ar", "ar_AR"}, {mbart, "iw", "he_IL"},
		{marian, "fra", "fr"}, {marian, "fr-ca", "fr_CA"}, {marian, "fr-BE", "fr"}, {marian, "pt", "pt_BR pt_PT"}, {marian, "zh", "cmn_Hans"},
		{"cmn cmn_Hans cmn_Hant", "zh-Hans", "cmn_Hans"}, {"cmn cmn_Hans cmn_Hant", "zh-TW", "cmn_Hant"},
		{"cmn cmn_Hans cmn_Hant", "zh", "cmn"},
		{members, "ps", "pbt_Arab"}, {members, "qu", "quy_Latn"}, {members, "ff", "fuv_Latn"},
		{members, "az", "azj_Latn"}, {members, "az-Arab", "azb_Arab"}, {members, "no", "nob_Latn"},
	} {
		l := languages{ids: map[string]int{}}
		for id, code := range strings.Fields(c.known) {
			l.ids[code] = id
		}
		if got := strings.Join(l.matches(c.typed), " "); got != c.want {
			t.Errorf("%q matches %q, want %q", c.typed, got, c.want)
		}
	}
}

func TestMarianFrame(t *testing.T) {
	tok := load(t, "marian-joint")
	f, err := tok.Frame("en", "deu")
	got := slices.Concat(f.Before, tok.Pieces("The bridge", Options{}), f.After)
	if want := tok.Encode(">>de<< The bridge"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
	if _, err := tok.Frame("", "fr"); err == nil || !strings.HasSuffix(err.Error(), `"fr": the model has de`) {
		t.Errorf("an unknown code: %v", err)
	}
	if f, err := tok.Frame("", ""); err != nil || len(f.Before) > 0 {
		t.Errorf("a model of one target language: %v, %v", f, err)
	}
	tok.languages.to = "mul"
	if _, err := tok.Frame("", ""); !errors.Is(err, ErrLanguageNeeded) {
		t.Errorf("no target: %v", err)
	}
	if _, err := load(t, "t5-json").Frame("", "de"); err == nil || !strings.Contains(err.Error(), "no language tokens") {
		t.Errorf("T5: %v", err)
	}
}
