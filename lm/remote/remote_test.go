package remote_test

import (
	"context"
	"io/fs"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/internal/model/mockserver"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/lm/remote"
)

var kinds = []string{"llama.cpp", "vLLM"}

// checkpoint has a tokenizer whose start token is 0 and whose end token is 3, and the mock's template.
func checkpoint(t testing.TB) fstest.MapFS {
	t.Helper()
	fsys := fstest.MapFS{tokenizer.ChatTemplateFile: {
		Data: []byte("{{ bos_token }}{% for m in messages %}{{ m.role }}:{{ m.content }}{{ eos_token }}{% endfor %}assistant:"),
	}}
	for _, name := range []string{"tokenizer.json", "tokenizer_config.json"} {
		fsys[name] = &fstest.MapFile{Data: testkit.Must(os.ReadFile("../../internal/model/tokenizer/testdata/llama-3-json/" + name))}
	}
	return fsys
}

// A fixture is a mock on loopback. While fault is set, it answers in the mock's place.
type fixture struct {
	*mockserver.Server
	url  string
	opts remote.Options

	mu       sync.Mutex
	fault    func(w http.ResponseWriter, r *http.Request, mock http.Handler)
	requests int
}

func serve(t testing.TB, kind string) *fixture {
	t.Helper()
	files := checkpoint(t)
	f := &fixture{Server: testkit.Must(mockserver.New(files))}
	mock := f.Llama()
	if kind == "vLLM" {
		mock = f.VLLM("org/model")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		fault := f.fault
		f.requests++
		f.mu.Unlock()
		if fault != nil {
			fault(w, r, mock)
		} else {
			mock.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	f.url, f.opts.Files = server.URL, func(_ context.Context, name string) (fs.FS, error) {
		if name != "org/model" {
			return nil, fs.ErrNotExist
		}
		return files, nil
	}
	return f
}

func (f *fixture) connect(t testing.TB) *remote.Model {
	t.Helper()
	m, err := remote.Connect(t.Context(), f.url, f.opts)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// setFault also returns the requests since it was last called.
func (f *fixture) setFault(fault func(http.ResponseWriter, *http.Request, http.Handler)) (requests int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	requests, f.requests, f.fault = f.requests, 0, fault
	return requests
}

// whole scores with the mock's model directly, in full rows.
func (f *fixture) whole() beam.Scorer {
	return beam.ScorerFunc(func(_ context.Context, rows []beam.Row) (values []float32, _ error) {
		for _, row := range rows {
			values = append(values, f.LogProbs(row.Tokens)...)
		}
		return values, nil
	})
}

func checkSame(t *testing.T, got, want beam.Result, tolerance float64) {
	t.Helper()
	same := func(a, b beam.Hypothesis) bool {
		return slices.Equal(a.Tokens, b.Tokens) && math.Abs(a.LogProb-b.LogProb) <= tolerance
	}
	if len(want.Hypotheses) == 0 || !slices.EqualFunc(got.Hypotheses, want.Hypotheses, same) {
		t.Errorf("got  %+v\nwant %+v", got.Hypotheses, want.Hypotheses)
	}
}

func TestSearchesAsOnWholeRows(t *testing.T) {
	for _, kind := range kinds {
		f := serve(t, kind)
		m := f.connect(t)
		var group sync.WaitGroup
		for _, width := range []int{1, 4, 7} {
			group.Go(func() {
				opts := beam.Options{Width: width, NBest: width, MaxLen: 12, EOS: m.EndTokens(), Prefix: []int{9}}
				prompt := []int{0, 50, width}
				checkSame(t, testkit.Must(beam.Search(t.Context(), m.Scorer(), prompt, opts)), testkit.Must(beam.Search(t.Context(), f.whole(), prompt, opts)), 1e-4)
				rectified := debias.New(0.02).Wrap
				checkSame(t, testkit.Must(beam.Search(t.Context(), rectified(m.Scorer()), prompt, opts)),
					testkit.Must(beam.Search(t.Context(), rectified(f.whole()), prompt, opts)), 1e-4)
			})
		}
		group.Wait()
	}
}

func TestAsksForMoreWhenStarved(t *testing.T) {
	for _, kind := range kinds {
		f := serve(t, kind)
		m := f.connect(t)
		row := f.LogProbs([]int{0})
		opts := beam.Options{Width: 1, MaxLen: 1, EOS: m.EndTokens()}
		for token, value := range row {
			if value > slices.Min(row) {
				opts.Banned = append(opts.Banned, []int{token})
			}
		}
		got, err := beam.Search(t.Context(), m.Scorer(), []int{0}, opts)
		if kind == "llama.cpp" {
			checkSame(t, got, testkit.Must(beam.Search(t.Context(), f.whole(), []int{0}, opts)), 1e-4)
		} else if err == nil && got.Unscored == 0 {
			t.Errorf("vLLM lists only %d tokens, but the result is %+v", mockserver.MaxLogProbs, got)
		}
	}
}

func TestRowsStayWhereTheyAreCached(t *testing.T) {
	f := serve(t, "llama.cpp")
	m, rows := f.connect(t), 0
	prompt, scorer, before := slices.Repeat([]int{10}, 40), m.Scorer(), f.Evaluated()
	counted := beam.ScorerFunc(func(ctx context.Context, r []beam.Row) ([]float32, error) {
		rows += len(r)
		return scorer.Score(ctx, r)
	})
	testkit.Must(beam.Search(t.Context(), counted, prompt, beam.Options{Width: 4, MinLen: 30, MaxLen: 30, EOS: m.EndTokens()}))
	if got := f.Evaluated() - before - (len(prompt) - 1); got != rows {
		t.Errorf("after the prompt, %d tokens were evaluated for %d rows", got, rows)
	}
}

func TestText(t *testing.T) {
	const text = " Zürich 😀 <|eot_id|> {{ x }}"
	tok := testkit.Must(tokenizer.Load(checkpoint(t), ""))
	plain := func(text string) []int { return tok.Pieces(text, tokenizer.Options{}) }
	for _, kind := range kinds {
		f := serve(t, kind)
		m, ctx := f.connect(t), t.Context()
		if m.VocabSize() != tok.Size() || m.ContextLen() != mockserver.Context || !slices.Equal(append(m.StartTokens(), m.EndTokens()...), []int{0, 3}) {
			t.Errorf("%s: vocabulary %d, context %d, start %v, end %v", kind, m.VocabSize(), m.ContextLen(), m.StartTokens(), m.EndTokens())
		}
		result := testkit.Must(beam.Search(ctx, m.Scorer(), []int{0}, beam.Options{MaxLen: 9, EOS: m.EndTokens()}))
		f.setFault(nil)
		output := result.Hypotheses[0].Tokens
		if got, n := testkit.Must(m.Decode(ctx, output)), f.setFault(nil); got != tok.Decode(output) || n > 0 {
			t.Errorf("%s: %d requests decode an output as %q, want none and %q", kind, n, got, tok.Decode(output))
		}
		if ids := testkit.Must(m.Encode(ctx, text)); !slices.Equal(ids, plain(text)) || testkit.Must(m.Decode(ctx, ids)) != text {
			t.Errorf("%s: Encode gives %v", kind, ids)
		}
		if ids := testkit.Must(m.EncodeSpecial(ctx, text)); !slices.Contains(ids, 3) || testkit.Must(m.DecodeSpecial(ctx, ids)) != text {
			t.Errorf("%s: EncodeSpecial gives %v", kind, ids)
		}
		f.setFault(nil)
		if got := testkit.Must(m.TokenBytes(ctx)); !slices.EqualFunc(got, tok.Bytes(), slices.Equal) || got[0] != nil || f.setFault(nil) > 0 {
			t.Errorf("%s: TokenBytes are wrong, or were fetched again", kind)
		}
		for _, content := range []string{"Hello", "a < b", text} {
			want := slices.Concat([]int{0}, plain("user:"+content), []int{3}, plain("assistant:"))
			if got := testkit.Must(m.Chat(ctx, remote.Message{Role: "user", Content: content})); !slices.Equal(got, want) {
				t.Errorf("%s: Chat(%q)\n got %v\nwant %v", kind, content, got, want)
			}
		}
		if _, err := m.Decode(ctx, []int{m.VocabSize()}); err == nil {
			t.Errorf("%s: a token outside the vocabulary is decoded", kind)
		}
	}
}

func TestVLLMReadsTheCheckpointsSettings(t *testing.T) {
	f, files := serve(t, "vLLM"), checkpoint(t)
	files["config.json"] = &fstest.MapFile{Data: []byte(`{"eos_token_id": 1, "text_config": {"vocab_size": 512}}`)}
	files["generation_config.json"] = &fstest.MapFile{Data: []byte("\ufeff" + `{"eos_token_id": [2, 3]}`)}
	f.opts.Files = func(context.Context, string) (fs.FS, error) { return files, nil }
	if m := f.connect(t); m.VocabSize() != 512 || !slices.Equal(m.EndTokens(), []int{2, 3}) || len(testkit.Must(m.TokenBytes(t.Context()))) != 512 {
		t.Errorf("vocabulary %d, end tokens %v", m.VocabSize(), m.EndTokens())
	}
	for want, files := range map[string]func(context.Context, string) (fs.FS, error){
		"needs Options.Files":                      nil,
		`needs the tokenizer files of "org/model"`: func(context.Context, string) (fs.FS, error) { return fstest.MapFS{}, nil },
		"does not use the tokenizer": func(context.Context, string) (fs.FS, error) { //nolint:unparam // the type of Options.Files
			return os.DirFS("../../internal/model/tokenizer/testdata/gpt2-merges"), nil
		},
	} {
		if _, err := remote.Connect(t.Context(), f.url+"/v1/", remote.Options{Files: files}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestOnlyOneKeySharesAPrompt(t *testing.T) {
	prompt := slices.Repeat([]int{10}, 40)
	for _, kind := range kinds {
		for _, c := range []struct {
			first, second string
			shared        bool
		}{{"", "", false}, {"a", "", false}, {"", "a", false}, {"a", "b", false}, {"a", "a", true}} {
			for _, width := range []int{1, 3} {
				f := serve(t, kind)
				m := f.connect(t)
				f.setFault(func(w http.ResponseWriter, r *http.Request, mock http.Handler) {
					if strings.HasPrefix(r.URL.Path, "/slots") { // as without --slot-save-path
						w.WriteHeader(http.StatusNotImplemented)
						return
					}
					mock.ServeHTTP(w, r)
				})
				cost := func(key string) int {
					before := f.Evaluated()
					opts := beam.Options{Width: width, MinLen: 2, MaxLen: 2, EOS: m.EndTokens()}
					testkit.Must(beam.Search(t.Context(), m.SharedScorer(key), prompt, opts))
					return f.Evaluated() - before
				}
				first := cost(c.first)
				if second := cost(c.second); (second < first) != c.shared {
					t.Errorf("%s at width %d, %+v: %d tokens were evaluated, then %d", kind, width, c, first, second)
				}
			}
		}
	}
}

func TestSpelledSpecialTokensStayHidden(t *testing.T) {
	f := serve(t, "llama.cpp")
	f.Special = true
	m := f.connect(t)
	want := testkit.Must(tokenizer.Load(checkpoint(t), "")).Bytes()
	if got := testkit.Must(m.TokenBytes(t.Context())); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the first pieces are %q, want %q", got[:5], want[:5])
	}
	if text := testkit.Must(m.Decode(t.Context(), []int{0, 1, 2, 3})); text != "" {
		t.Errorf("special tokens are decoded as %q", text)
	}
}

func TestVLLMFindsTheFilesOfAnAdapterOrAPath(t *testing.T) {
	f := serve(t, "vLLM")
	f.opts.Model = "tuned"
	if m := f.connect(t); m.ContextLen() != mockserver.Context {
		t.Errorf("the adapter has a context of %d", m.ContextLen())
	}
	f.setFault(edit("org/model", "/srv/model"))
	if _, err := remote.Connect(t.Context(), f.url, f.opts); err == nil || !strings.Contains(err.Error(), "Tokenizer") {
		t.Errorf("error %v, want one that names the option", err)
	}
	f.opts.Tokenizer = "org/model"
	f.connect(t)
}
