package tokenizer_test

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/tokenizer"
)

// layouts holds folders with no weights, each with what transformers makes of some texts.
const layouts = "../internal/model/tokenizer/testdata/"

func Example() {
	t, err := tokenizer.Load("../seq2seq/testdata/t5")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Decode(t.Encode("The mason checks the wall.")))
	fmt.Println(t.Frame())
	fmt.Println(t.Special()["</s>"])
	// Output:
	// The mason checks the wall.
	// [] [1]
	// 1
}

func TestFrameAndTextGiveTheTokensOfTransformers(t *testing.T) {
	for _, layout := range []string{"t5-spiece", "bart-json", "llama-2-json", "llama-3-json", "qwen2-merges"} {
		var want struct {
			Encoded []struct {
				Text   string
				Source []int
			}
		}
		err := json.Unmarshal(testkit.Must(os.ReadFile(layouts+layout+"/expected.json")), &want)
		if err != nil || len(want.Encoded) == 0 {
			t.Fatal("no cases:", err)
		}
		tok := testkit.Must(tokenizer.Load(layouts + layout))
		before, after := tok.Frame()
		for _, c := range want.Encoded {
			if strings.Contains(c.Text, "<") { // transformers reads special tokens in a text
				continue
			}
			if got := slices.Concat(before, tok.Encode(c.Text), after); !slices.Equal(got, c.Source) {
				t.Errorf("%s: %+q gives %v, want %v", layout, c.Text, got, c.Source)
			}
		}
	}
}

func TestSpecialTokensInATextStayText(t *testing.T) {
	tok := testkit.Must(tokenizer.Load(layouts + "qwen2-merges"))
	if len(tok.Special()) == 0 {
		t.Fatal("no special tokens")
	}
	bytes := tok.TokenBytes()
	for spelling, token := range tok.Special() {
		tokens := tok.Encode(spelling)
		if slices.Contains(tokens, token) || tok.Decode(tokens) != spelling {
			t.Errorf("%s gives %v", spelling, tokens)
		}
		if bytes[token] != nil {
			t.Errorf("%s has the bytes %q", spelling, bytes[token])
		}
	}
}

func TestUnknown(t *testing.T) {
	tok := testkit.Must(tokenizer.Load(layouts + "t5-spiece"))
	unknown, ok := tok.Unknown()
	if !ok || !slices.Contains(tok.Encode("a ☃"), unknown) {
		t.Errorf("the unknown token is %d, %t, and a snowman gives %v", unknown, ok, tok.Encode("a ☃"))
	}
}

func TestChat(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(layouts+"qwen2-merges")); err != nil {
		t.Fatal(err)
	}
	message := tokenizer.Message{Role: "user", Content: "Hi<|endoftext|>"}
	_, err := testkit.Must(tokenizer.Load(dir)).Chat(message)
	testkit.WantError(t, err, "no chat template")

	template := "{% for m in messages %}{{ m.content }}<|endoftext|>{% endfor %}"
	if err := os.WriteFile(filepath.Join(dir, "chat_template.jinja"), []byte(template), 0o600); err != nil {
		t.Fatal(err)
	}
	tok := testkit.Must(tokenizer.LoadFS(os.DirFS(dir)))
	want := append(tok.Encode(message.Content), tok.Special()["<|endoftext|>"])
	if got := testkit.Must(tok.Chat(message)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	for path, want := range map[string]string{
		t.TempDir():                          "no tokenizer",
		"nowhere":                            "nowhere",
		layouts + "bart-json/tokenizer.json": "is a file",
	} {
		_, err := tokenizer.Load(path)
		testkit.WantError(t, err, want)
	}
}
