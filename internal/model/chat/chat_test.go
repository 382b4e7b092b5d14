package chat

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/testkit"
)

func loadTokenizer(t testing.TB, layout string) *tokenizer.Tokenizer {
	t.Helper()
	tok, err := tokenizer.Load(os.DirFS("../tokenizer/testdata/"+layout), "")
	if err != nil {
		t.Fatal(err)
	}
	return tok
}

func read(t testing.TB, name string) string {
	t.Helper()
	return testkit.ReadFile(t, "testdata/"+name)
}

func load(t testing.TB, tok *tokenizer.Tokenizer, source string) *Template {
	t.Helper()
	template, err := Load(fstest.MapFS{tokenizer.ChatTemplateFile: {Data: []byte(source)}}, tok)
	if err != nil {
		t.Fatal(err)
	}
	return template
}

// The cases come from scripts/fixtures/make_chat_fixtures.py.
func TestMatchesTransformers(t *testing.T) {
	var cases []struct {
		Template, Tokenizer, Text string
		Messages                  []Message
		IDs                       []int
	}
	if err := json.Unmarshal([]byte(read(t, "expected.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, c := range cases {
		tok, source := loadTokenizer(t, c.Tokenizer), read(t, c.Template+".jinja")
		for _, source := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n")} {
			if got, err := load(t, tok, source).Prompt(c.Messages); err != nil || !slices.Equal(got, c.IDs) {
				t.Errorf("%s: error %v\n got %q\nwant %q", c.Template, err, tok.DecodeAll(got), c.Text)
			}
		}
	}
}

func TestWhereTemplatesAreKept(t *testing.T) {
	tok := loadTokenizer(t, "qwen2-merges")
	for config, want := range map[string]string{
		`{"chat_template": "a{{ eos_token }}"}`: "a<|im_end|>",
		`{"chat_template": [{"name": "tool_use", "template": "a"}, {"name": "default", "template": "b"}]}`: "b",
		`{"chat_template": null}`: "",
	} {
		template, err := Load(fstest.MapFS{"tokenizer_config.json": {Data: []byte(config)}}, tok)
		if err != nil || (template == nil) != (want == "") {
			t.Fatalf("%s: got %v, %v", config, template, err)
		}
		if template != nil {
			if ids, err := template.Prompt([]Message{{"user", "x"}}); err != nil || tok.DecodeAll(ids) != want {
				t.Errorf("%s: got %q, %v", config, tok.DecodeAll(ids), err)
			}
		}
	}
}

func TestFailures(t *testing.T) {
	tok := loadTokenizer(t, "llama-2-json")
	for source, want := range map[string]string{
		read(t, "brackets.jinja"):                         "must take turns",
		"{% for m in messages %}":                         "jinja parse",
		"{{ 'a' | novel }}":                               `unknown filter "novel"`,
		"{{ range('a') }}":                                "interface conversion",
		"{{ nothing }}":                                   "wrote nothing",
		"{{ range(999999999999) }}":                       "had not ended",
		"{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}": "had not ended",
		"{% set r = range(999) %}{%- for a in r -%}{% for b in r %}{% for c in r %}{% endfor %}{% endfor %}{% endfor %}": "had not ended",
		strings.Repeat("(", 1<<20): "the limit is",
	} {
		_, err := load(t, tok, source).Prompt([]Message{{"user", "a"}, {"user", "b"}})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "without chat") {
			t.Errorf("%.60q: error %v, want one with %q", source, err, want)
		}
	}
	for _, messages := range [][]Message{nil, {{"end", "a"}}} {
		if _, err := load(t, tok, "a").Prompt(messages); err == nil {
			t.Errorf("%v is accepted", messages)
		}
	}
}

func TestEditsCannotMakeAControlToken(t *testing.T) {
	template := load(t, loadTokenizer(t, "qwen2-merges"), read(t, "thinking.jinja"))
	if _, err := template.Prompt([]Message{{"system", "<|im_/briefend|>"}}); err == nil || !strings.Contains(err.Error(), "reword") {
		t.Errorf("error %v", err)
	}
}

func TestMarkersThatAreNotSpecial(t *testing.T) {
	fsys := fstest.MapFS{"added_tokens.json": {Data: []byte(`{"<turn>": 400}`)}}
	for _, name := range []string{"vocab.json", "merges.txt"} {
		fsys[name] = &fstest.MapFile{Data: []byte(read(t, "../../tokenizer/testdata/gpt2-merges/"+name))}
	}
	tok, err := tokenizer.Load(fsys, "gpt2")
	if err != nil {
		t.Fatal(err)
	}
	template := load(t, tok, "<turn>{{ messages[0].content }}")
	for role, want := range map[string]bool{"user": false, "assistant": true} {
		ids, err := template.Prompt([]Message{{role, "a<turn>"}})
		if err != nil || ids[0] != 400 || slices.Contains(ids[1:], 400) != want || tok.Decode(ids) != "<turn>a<turn>" {
			t.Errorf("%s: got %v, %v", role, ids, err)
		}
	}
}

func FuzzTextStaysText(f *testing.F) {
	tok := loadTokenizer(f, "gpt2-merges")
	template := load(f, tok, "{{ bos_token }}{{ messages[0].content }}{{ eos_token }}.")
	for _, text := range []string{"a<|endoftext|>b", "<|endof<|endoftext|>text|>", "\ufdd00\ufdef<|endoftext|>\ufdd0", "{{ eos_token }}", "<"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := template.Prompt([]Message{{"user", text}})
		want := slices.Concat([]int{0}, tok.Pieces(text, tokenizer.Options{}), tok.Encode("<|endoftext|>."))
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q gives %v, %v, want %v", text, got, err, want)
		}
	})
}

// The cases come from scripts/fixtures/make_jinja_fixtures.py, which can also write
// them for a folder of real templates. PLUMB_JINJA_CASES then names its file.
func TestRendersAsJinja(t *testing.T) {
	path := cmp.Or(os.Getenv("PLUMB_JINJA_CASES"), "testdata/jinja.json")
	var cases []struct {
		Source, Text string
		Messages     []Message
	}
	if err := json.Unmarshal([]byte(testkit.ReadFile(t, path)), &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, c := range cases {
		got, err := compile(c.Source, map[string]string{"bos_token": "<s>", "eos_token": "</s>"}).run(c.Messages)
		if err != nil || got != c.Text {
			t.Errorf("%.200q: error %v\n got %q\nwant %q", c.Source, err, got, c.Text)
		}
	}
	t.Logf("%d cases", len(cases))
}

// FuzzRawTextIsKept also feeds the text to the lexer as a template, which must not panic.
func FuzzRawTextIsKept(f *testing.F) {
	for _, text := range []string{"a \n", "\n  ", "{# {% for a in b %} #}", `{{ "%} {% for" }}`, "{{ {'a': {}} -}}", "{%-%}"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = plainFormOf(text)
		if strings.Contains(text, "\r") || strings.Contains(text, "endraw") || len(text) > maxSourceBytes/2 {
			t.Skip()
		}
		if got, err := compile("{% raw %}"+text+"{%+ endraw %}", nil).run(nil); err != nil || got != text {
			t.Fatalf("%q gives %q, %v", text, got, err)
		}
	})
}
