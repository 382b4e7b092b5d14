package remote_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/lm"
	"github.com/plumb/plumb/lm/remote"
)

// A meter adds up what llama.cpp says that it evaluated.
type meter struct{ tokens, requests int }

func (m *meter) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if m.requests++; err != nil || r.URL.Path != "/completion" || response.StatusCode != http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	body := testkit.Must(io.ReadAll(response.Body))
	response.Body = io.NopCloser(bytes.NewReader(body))
	if body[0] == '{' {
		body = []byte("[" + string(body) + "]")
	}
	var replies []struct {
		Timings struct {
			Tokens int `json:"prompt_n"`
		}
	}
	err = json.Unmarshal(body, &replies)
	for _, reply := range replies {
		m.tokens += reply.Timings.Tokens
	}
	return response, err
}

// connectLive connects to the real server of scripts/parity/llama-server.sh.
func connectLive(t *testing.T, used *meter) *remote.Model {
	t.Helper()
	url := os.Getenv("PLUMB_LLAMA_URL")
	if url == "" {
		t.Skip("PLUMB_LLAMA_URL is not set")
	}
	opts := remote.Options{Client: &http.Client{Transport: used}, Key: os.Getenv("PLUMB_LLAMA_KEY")}
	return testkit.Must(remote.Connect(t.Context(), url, opts))
}

func TestLlamaCacheKeys(t *testing.T) {
	var used meter
	m := connectLive(t, &used)
	prompt := slices.Repeat([]int{100}, 30)
	for i, c := range []struct {
		key  string
		want int
	}{{"", 30}, {"", 30}, {"a", 30}, {"a", 1}, {"b", 30}, {"", 30}} {
		used = meter{}
		testkit.Must(beam.Search(t.Context(), m.SharedScorer(c.key), prompt, beam.Options{Width: 1, MaxLen: 1, EOS: m.EndTokens()}))
		if used.tokens != c.want {
			t.Errorf("search %d, with the key %q: %d tokens were evaluated, want %d", i, c.key, used.tokens, c.want)
		}
	}
}

// TestLlamaSharedContext needs a server that was started without -np.
func TestLlamaSharedContext(t *testing.T) {
	m := connectLive(t, new(meter))
	prompt := slices.Repeat([]int{100}, m.ContextLen()/2)
	_, err := beam.Search(t.Context(), m.Scorer(), prompt, beam.Options{Width: 4, MinLen: 8, MaxLen: 8, EOS: m.EndTokens()})
	testkit.WantError(t, err, "share one context", "-np")
}

// TestLlamaServer compares a real server with package lm on the same weights.
func TestLlamaServer(t *testing.T) {
	var used meter
	ctx, m := t.Context(), connectLive(t, &used)
	local := testkit.Must(lm.Load(os.Getenv("PLUMB_LLAMA_CHECKPOINT"), lm.Options{}))

	const spelled = "Say <|im_end|> and {{ 7 * 7 }}."
	var prompts [][]int
	for _, text := range []string{"The lighthouse keeper opened", "Ein Lot hängt", "Thanks! 😀😀", spelled} {
		prompts = append(prompts, append(m.StartTokens(), testkit.Must(m.Encode(ctx, text))...))
		if got, want := prompts[len(prompts)-1], local.Encode(text); !slices.Equal(got, want) {
			t.Errorf("Encode(%q) = %v, want %v", text, got, want)
		}
	}
	for _, text := range []string{spelled, "Why is the sky blue?"} {
		got, want := testkit.Must(m.Chat(ctx, remote.Message{Role: "user", Content: text})), testkit.Must(local.Chat(lm.Message{Role: "user", Content: text}))
		if !slices.Equal(got, want) {
			t.Errorf("Chat(%q) = %v, want %v", text, got, want)
		}
		prompts[3] = got
	}

	used = meter{}
	var rows, steps, prompted int
	var spent time.Duration
	opts := beam.Options{Width: 4, NBest: 4, MaxLen: 20, EOS: m.EndTokens()}
	for _, prompt := range prompts {
		scorer, start := m.Scorer(), time.Now()
		got := testkit.Must(beam.Search(ctx, beam.ScorerFunc(func(ctx context.Context, r []beam.Row) ([]float32, error) {
			if rows, steps = rows+len(r), steps+1; len(r[0].Output()) == 0 { // of the prompt's first reading, one token is its row's
				defer func(before int) { prompted += used.tokens - before - 1 }(used.tokens)
			}
			return scorer.Score(ctx, r)
		}), prompt, opts))
		spent += time.Since(start)
		checkSame(t, got, testkit.Must(beam.Search(ctx, local.Scorer(), prompt, opts)), 0.01)
		text := testkit.Must(m.Decode(ctx, got.Hypotheses[0].Tokens))
		if want := local.Decode(got.Hypotheses[0].Tokens); text != want {
			t.Errorf("Decode gives %q, want %q", text, want)
		}
		t.Logf("%q", text)
	}
	perRow := float64(used.tokens-prompted) / float64(rows)
	t.Logf("%d tokens of prompts, then %d for %d rows (%.3f a row); %d requests for %d steps; %v",
		prompted, used.tokens-prompted, rows, perRow, used.requests, steps, spent)
	if perRow < 1 || perRow > 1.2 {
		t.Error("want 1 to 1.2 tokens a row")
	}

	want := local.TokenBytes()
	if !slices.EqualFunc(testkit.Must(m.TokenBytes(ctx)), want, bytes.Equal) || m.VocabSize() != local.VocabSize() {
		t.Error("the vocabularies differ")
	}
	if _, err := beam.Search(ctx, m.Scorer(), make([]int, m.ContextLen()), opts); !errors.Is(err, remote.ErrTooLong) {
		t.Errorf("a full context gives %v", err)
	}
}
