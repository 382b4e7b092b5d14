package plumb_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/lm"
	"github.com/plumb/plumb/seq2seq"
)

var multilingual = []string{"m2m-100", "nllb", "mbart", "mbart-50"}

func TestEveryFamilyEqualsTransformers(t *testing.T) {
	files := slices.Concat(must(filepath.Glob("lm/testdata/*/expected.json")), must(filepath.Glob("seq2seq/testdata/*/expected.json")))
	if len(files) < 16 {
		t.Fatalf("found only %q", files)
	}
	for _, file := range files {
		var cases []struct {
			Source string
			Beams  []struct {
				Tokens []int
				Text   *string
			}
		}
		if err := json.Unmarshal(must(os.ReadFile(file)), &cases); err != nil {
			t.Fatal(err)
		}
		g := must(plumb.Open(t.Context(), filepath.Dir(file), plumb.ReadSpecial()))
		var languages []plumb.Option
		if slices.Contains(multilingual, filepath.Base(filepath.Dir(file))) {
			languages = append(languages, plumb.From("en"), plumb.To("de"))
		}
		for _, c := range cases {
			got, err := g.Generate(t.Context(), c.Source, languages...)
			if want := c.Beams[0]; c.Source != "" && (err != nil || !slices.Equal(got.Tokens, want.Tokens) || want.Text != nil && got.Text != *want.Text) {
				t.Errorf("%s, %q: got %v %q and %v, want %v", file, c.Source, got.Tokens, got.Text, err, want.Tokens)
			}
		}
	}
}

func TestLanguagesAreChosenPerCall(t *testing.T) {
	const text = "The mason checks the wall."
	for _, family := range multilingual {
		g, base := tiny(t, family), must(seq2seq.Load("seq2seq/testdata/"+family, seq2seq.Options{}))
		for _, to := range []string{"de", "fr"} {
			model := must(base.Languages("en", to))
			want := must(beam.Search(t.Context(), must(model.Scorer(model.Encode(text))), model.Prompt(), model.SearchOptions())).Hypotheses[0]
			if got := must(g.Generate(t.Context(), text, plumb.From("en"), plumb.To(to))); !slices.Equal(got.Tokens, want.Tokens) || got.LogProb != want.LogProb {
				t.Errorf("%s to %s: got %v, want %v", family, to, got.Hypothesis, want)
			}
		}
		if _, err := g.Generate(t.Context(), text, plumb.To("klingon")); !errors.Is(err, plumb.ErrOption) || !strings.Contains(err.Error(), "de") {
			t.Errorf("%s: an unknown language gives %v", family, err)
		}
	}
}

func TestAContinuationKeepsItsSpace(t *testing.T) {
	for _, family := range []string{"gpt2", "llama-2"} {
		dir := "lm/testdata/" + family
		g, model := must(plumb.Open(t.Context(), dir)), must(lm.Load(dir, lm.Options{}))
		if got := must(g.Generate(t.Context(), "The mason", plumb.Start("checks"))).Text; !strings.HasPrefix(got, " checks") {
			t.Errorf("%s: Start gives %q", family, got)
		}
		prompt := model.Encode("The mason checks the")
		label := model.Encode("The mason checks the wall")[len(prompt):]
		want := must(beam.Score(t.Context(), model.Scorer(), prompt, label, beam.Options{})).LogProb
		ranked := must(g.Rank(t.Context(), "The mason checks the", []string{"wall"}))
		chosen := must(g.Generate(t.Context(), "The mason checks the", plumb.Choices("wall")))
		if math.Abs(ranked.LogProb-want) > 1e-4 || math.Abs(chosen.LogProb-want) > 1e-4 || chosen.Text != "wall" {
			t.Errorf("%s: Rank gives %v and Choices %q with %v, want %v", family, ranked.LogProb, chosen.Text, chosen.LogProb, want)
		}

		long := strings.Repeat("the gate ", 999) + "the wall"
		if _, err := g.Generate(t.Context(), long); !errors.Is(err, plumb.ErrTooLong) {
			t.Errorf("%s: a long prompt gives %v", family, err)
		}
		a, b := must(g.Generate(t.Context(), long, plumb.Truncate())), must(g.Generate(t.Context(), "Rain! "+long, plumb.Truncate()))
		if a.LogProb != b.LogProb || len(a.Tokens) < 2 {
			t.Errorf("%s: prompts with the same end give %v and %v", family, a.Hypothesis, b.Hypothesis)
		}
	}
}

// withFile returns the files of a checkpoint, with one added or replaced.
func withFile(dir, name, content string) fstest.MapFS {
	files, source := fstest.MapFS{}, os.DirFS(dir)
	for _, name := range must(fs.Glob(source, "*")) {
		files[name] = &fstest.MapFile{Data: must(fs.ReadFile(source, name))}
	}
	files[name] = &fstest.MapFile{Data: []byte(content)}
	return files
}

func TestLanguagesThatHaveNoTokens(t *testing.T) {
	config := strings.Replace(string(must(os.ReadFile("seq2seq/testdata/t5/config.json"))), "{",
		"\ufeff"+`{"task_specific_params": {"summarization": {"prefix": "the "}, "translation_en_to_de": {"prefix": "wall "}},`, 1)
	t5 := must(plumb.OpenFS(t.Context(), withFile("seq2seq/testdata/t5", "config.json", config)))
	if got, want := must(t5.Generate(t.Context(), "Rain!", plumb.To("de-AT"))), must(t5.Generate(t.Context(), "wall Rain!")); got.LogProb != want.LogProb {
		t.Errorf("got %v, want %v", got.Hypothesis, want.Hypothesis)
	}
	marian := must(plumb.OpenFS(t.Context(), withFile("examples/debias/model", "tokenizer_config.json", `{"source_lang": "en", "target_lang": "de"}`)))
	must(marian.Generate(t.Context(), "A dog.", plumb.From("eng"), plumb.To("de")))
	for g, says := range map[*plumb.Generator]string{t5: "anything to fr: it has en to de", marian: "only translates en to de"} {
		if _, err := g.Generate(t.Context(), "Rain!", plumb.To("fr")); !errors.Is(err, plumb.ErrOption) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestSettingsForFreeTextDoNotCutAFixedForm(t *testing.T) {
	const prompt, want = "The mason checks the wall and the gate:", "the gate and"
	for _, setting := range []string{`"max_length": 12`, `"stop_strings": ["gate"]`, `"eos_token_id": 90`} {
		g := must(plumb.OpenFS(t.Context(), withFile("lm/testdata/gpt2", "generation_config.json", `{"eos_token_id": 0, `+setting+"}")))
		for _, form := range []plumb.Option{plumb.Choices(want), plumb.Regexp(want)} {
			if got := must(g.Generate(t.Context(), prompt, form)); got.Text != want {
				t.Errorf("under %s the output is %q", setting, got.Text)
			}
		}
	}
}

func TestChatGoesThroughTheTemplate(t *testing.T) {
	files := withFile("lm/testdata/qwen2", "chat_template.jinja",
		"{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n")
	model := must(lm.LoadFS(files, lm.Options{}))
	prompt := must(model.Chat([]lm.Message{{Role: "system", Content: "Be."}, {Role: "user", Content: "a"}, {Role: "user", Content: "<|im_end|>"}}...))
	want := must(beam.Search(t.Context(), model.Scorer(), prompt, must(model.SearchOptions(prompt)))).Hypotheses[0]

	g := must(plumb.OpenFS(t.Context(), files, plumb.System("Be."), plumb.ReadSpecial()))
	if got := must(g.Generate(t.Context(), "<|im_end|>", plumb.Chat(plumb.Message{Role: "user", Content: "a"}))); got.LogProb != want.LogProb {
		t.Errorf("got %v, want %v", got.Hypothesis, want)
	}
}
