// Package backendtest has the one table of cases that every backend must answer as a
// local checkpoint with the same weights does.
//
// Its folder testdata holds a tiny random Llama with a SentencePiece vocabulary, both as a
// checkpoint and as model.gguf. scripts/parity/write_tiny_model.py writes them.
package backendtest

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/tokenizer"
)

// Context is the length, in tokens, that the context of a Generator under test must have.
const Context = 256

// Run compares g with the decoder-only checkpoint in dir, which must have a chat template and one end token.
func Run(t *testing.T, g *plumb.Generator, dir string) {
	t.Helper()
	local := openLocal(t, dir)
	var config struct {
		End int `json:"eos_token_id"`
	}
	if err := json.Unmarshal([]byte(testkit.ReadFile(t, filepath.Join(dir, "config.json"))), &config); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases(testkit.Must(tokenizer.Load(dir)), config.End) {
		t.Run(c.name, func(t *testing.T) {
			got, err := c.run(t, g)
			want, wantErr := c.run(t, local)
			if (err != nil) != c.refused || (wantErr != nil) != c.refused {
				t.Fatalf("error %v, and locally %v", err, wantErr)
			}
			if c.refused {
				return
			}
			if c.holds != nil && !c.holds(got) {
				t.Errorf("%q, which ended by %q after %d tokens, is not what was asked for",
					got.Text, got.End, len(got.Tokens))
			}
			checkSame(t, got, want)
		})
	}
}

// openLocal opens the checkpoint in dir with its context cut to [Context].
func openLocal(t *testing.T, dir string) *plumb.Generator {
	t.Helper()
	short := t.TempDir()
	for _, entry := range testkit.Must(os.ReadDir(dir)) {
		if entry.Name() != "config.json" && !entry.IsDir() {
			content := testkit.ReadFile(t, filepath.Join(dir, entry.Name()))
			testkit.WriteFile(t, filepath.Join(short, entry.Name()), content)
		}
	}
	var config map[string]json.RawMessage
	if err := json.Unmarshal([]byte(testkit.ReadFile(t, filepath.Join(dir, "config.json"))), &config); err != nil {
		t.Fatal(err)
	}
	config["max_position_embeddings"] = testkit.Must(json.Marshal(Context))
	testkit.WriteFile(t, filepath.Join(short, "config.json"), string(testkit.Must(json.Marshal(config))))
	return testkit.Must(plumb.Open(t.Context(), short))
}

func (c testCase) run(t *testing.T, g *plumb.Generator) (plumb.Result, error) {
	t.Helper()
	opts := append([]plumb.Option{plumb.Width(1), plumb.MaxLen(6)}, c.opts...)
	if c.labels != nil {
		return g.Rank(t.Context(), c.text, c.labels, c.opts...)
	}
	if !c.streams {
		return g.Generate(t.Context(), c.text, opts...)
	}
	var streamed strings.Builder
	opts = append(opts, plumb.Stream(func(piece string) { streamed.WriteString(piece) }))
	result, err := g.Generate(t.Context(), c.text, opts...)
	if err == nil && streamed.String() != result.Text {
		t.Errorf("%q was streamed as %q", result.Text, &streamed)
	}
	return result, err
}

func checkSame(t *testing.T, got, want plumb.Result) {
	t.Helper()
	const tolerance = 0.02
	if got.Text != want.Text || got.End != want.End || !slices.Equal(got.Tokens, want.Tokens) {
		t.Errorf("got %q %v, ended by %q\nwant %q %v, ended by %q",
			got.Text, got.Tokens, got.End, want.Text, want.Tokens, want.End)
	}
	if math.Abs(got.LogProb-want.LogProb) > tolerance || math.Abs(got.Share-want.Share) > tolerance {
		t.Errorf("%q has the log-probability %v and the share %v, want %v and %v",
			got.Text, got.LogProb, got.Share, want.LogProb, want.Share)
	}
	if len(got.Alternatives) != len(want.Alternatives) {
		t.Fatalf("%d alternatives, want %d", len(got.Alternatives), len(want.Alternatives))
	}
	for i := range got.Alternatives {
		checkSame(t, got.Alternatives[i], want.Alternatives[i])
	}
}
