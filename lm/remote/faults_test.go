package remote_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/mockserver"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/lm/remote"
)

type fault = func(http.ResponseWriter, *http.Request, http.Handler)

func answer(status int, body string, header ...string) fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// edit passes on the mock's reply with one string replaced.
func edit(old, replacement string) fault {
	return func(w http.ResponseWriter, r *http.Request, mock http.Handler) {
		reply := httptest.NewRecorder()
		mock.ServeHTTP(reply, r)
		_, _ = io.WriteString(w, strings.ReplaceAll(reply.Body.String(), old, replacement))
	}
}

func stall(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func endless(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	spaces := strings.Repeat(" ", 1<<16)
	for {
		if _, err := io.WriteString(w, spaces); err != nil {
			return
		}
	}
}

func cut(after string) fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		if after != "" {
			_, _ = io.WriteString(w, after)
			_ = http.NewResponseController(w).Flush()
		}
		panic(http.ErrAbortHandler)
	}
}

var short = beam.Options{Width: 2, NBest: 2, MaxLen: 3, EOS: []int{3}}

func TestPassingFaultsAreRetried(t *testing.T) {
	for name, c := range map[string]struct {
		fault fault
		pause time.Duration
		want  string // when it never passes
	}{
		"429":        {answer(429, `{"error":{"message":"slow down"}}`, "Retry-After", "1"), time.Second, `429 Too Many Requests: "slow down"`},
		"503":        {answer(503, `{"message":"Loading model"}`), 0, "Loading model"},
		"cut":        {cut(""), 0, "did not answer"},
		"cut midway": {cut(`[{"index":0,`), 0, "unexpected EOF"},
		"slow":       {stall, 0, "did not answer within"},
	} {
		for _, kind := range kinds {
			t.Run(kind+"/"+name, func(t *testing.T) {
				t.Parallel()
				f := serve(t, kind)
				if name == "slow" {
					f.opts.Timeout = 500 * time.Millisecond
				}
				m := f.connect(t)
				var calls atomic.Int32
				f.setFault(func(w http.ResponseWriter, r *http.Request, mock http.Handler) {
					if strings.Contains(r.URL.Path, "completion") && calls.Add(1) == 2 {
						c.fault(w, r, mock)
					} else {
						mock.ServeHTTP(w, r)
					}
				})
				start := time.Now()
				got, err := beam.Search(t.Context(), m.Scorer(), []int{0}, short)
				if err != nil || time.Since(start) < c.pause {
					t.Fatalf("error %v after %v", err, time.Since(start))
				}
				checkSame(t, got, testkit.Must(beam.Search(t.Context(), f.whole(), []int{0}, short)), 1e-4)

				f.opts.Retries = 1
				if name == "429" || name == "slow" {
					f.opts.Retries = -1
				}
				m = f.connect(t)
				f.setFault(c.fault)
				_, err = beam.Search(t.Context(), m.Scorer(), []int{0}, short)
				if n := f.setFault(nil); !errors.Is(err, remote.ErrUnavailable) || !strings.Contains(err.Error(), c.want) ||
					n != 1+max(0, f.opts.Retries) {
					t.Errorf("error %v after %d requests, want one with %q", err, n, c.want)
				}
			})
		}
	}
}

func TestLastingFaultsAreNamedAtOnce(t *testing.T) {
	const key = `sk-"secret"`
	for _, c := range []struct {
		kind  string
		fault fault
		want  string
	}{
		{"", edit("top_logprobs", "other"), "gave no probabilities"},
		{"", answer(200, "<html>"), "not the JSON expected"},
		{"", answer(500, "broken"), `500 Internal Server Error: "broken"`},
		{"", answer(429, "", "Retry-After", "3600"), "asks to wait 1h"},
		{"", endless, "sent more than 4"},
		{"llama.cpp", answer(500, `{"error":{"message":"Context size has been exceeded."}}`), "share one context"},
		{"", answer(401, `{"error":{"message":"bad key sk-\"secret\""}}`), `"bad key [key]"; it wants a valid key`},
		{"", answer(403, `{"error":"sk-\"secret\""}`), "[key]"},
		{"", answer(400, strings.Repeat("x", 295)+key), "400"},
		{"llama.cpp", edit(`"index":0`, `"index":1`), "no reply for row 0"},
		{"llama.cpp", answer(200, "[]"), "0 replies for 1 rows"},
		{"vLLM", edit("token_id:", ""), "--return-tokens-as-token-ids"},
	} {
		for _, kind := range kinds {
			if c.kind != "" && c.kind != kind {
				continue
			}
			f := serve(t, kind)
			f.opts.Key = key + "\n"
			m := f.connect(t)
			f.setFault(func(w http.ResponseWriter, r *http.Request, mock http.Handler) {
				if got := r.Header.Get("Authorization"); got != "Bearer "+key {
					t.Errorf("Authorization is %q", got)
				}
				c.fault(w, r, mock)
			})
			_, err := beam.Search(t.Context(), m.Scorer(), []int{0}, short)
			if n := f.setFault(nil); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "sk-") || n != 1 {
				t.Errorf("%s: error %v after %d requests, want one with %q and without the key", kind, err, n, c.want)
			}
		}
	}
}

func TestContextOverflow(t *testing.T) {
	for _, kind := range kinds {
		f := serve(t, kind)
		honest := f.connect(t)
		f.setFault(edit(fmt.Sprint(":", mockserver.Context), ":999"))
		misled := f.connect(t)
		f.setFault(nil)
		if _, err := beam.Search(t.Context(), honest.Scorer(), make([]int, mockserver.Context-3), short); err != nil {
			t.Errorf("%s: a row that just fits: %v", kind, err)
		}
		for _, m := range []*remote.Model{honest, misled} {
			if _, err := beam.Search(t.Context(), m.Scorer(), make([]int, mockserver.Context-2), short); !errors.Is(err, remote.ErrTooLong) {
				t.Errorf("%s with a context of %d: error %v", kind, m.ContextLen(), err)
			}
		}
	}
}

func TestCancelling(t *testing.T) {
	for _, fault := range []fault{stall, answer(503, "", "Retry-After", "50")} {
		f := serve(t, "llama.cpp")
		m := f.connect(t)
		f.setFault(fault)
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if _, err := beam.Search(ctx, m.Scorer(), []int{0}, short); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("error %v", err)
		}
		cancel()
	}
}

func TestServerWithoutCopies(t *testing.T) {
	f := serve(t, "llama.cpp")
	m := f.connect(t)
	var refused atomic.Int32
	f.setFault(func(w http.ResponseWriter, r *http.Request, mock http.Handler) {
		if !strings.HasPrefix(r.URL.Path, "/slots") {
			mock.ServeHTTP(w, r)
		} else if w.WriteHeader(http.StatusNotImplemented); refused.Add(1) > 1 {
			t.Error("a copy was asked for again")
		}
	})
	prompt := slices.Repeat([]int{9}, 20)
	checkSame(t, testkit.Must(beam.Search(t.Context(), m.Scorer(), prompt, short)), testkit.Must(beam.Search(t.Context(), f.whole(), prompt, short)), 1e-4)
}

func TestConnectRefuses(t *testing.T) {
	f := serve(t, "llama.cpp")
	for _, c := range []struct {
		url, models, want string
	}{
		{"localhost:8080", "", "must have the form"},
		{f.url + "?key=secret", "", "no query"},
		{strings.Replace(f.url, "//", "//me:secret@", 1), "secret", "not the JSON"},
		{f.url, `{"data":[]}`, "lists no model"},
		{f.url, `{"data":[{"id":"a"},{"id":"b"}]}`, "has the models a, b"},
		{f.url, `{"data":[{"id":"a","owned_by":"library"}]}`, "neither llama.cpp's server nor vLLM"},
		{f.url, `{"data":[{"id":"a","owned_by":"llamacpp"}]}`, "start llama-server with one model"},
	} {
		f.setFault(answer(200, c.models))
		if _, err := remote.Connect(t.Context(), c.url, remote.Options{}); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: error %v, want one with %q", c.url, err, c.want)
		}
	}
}

// A direct client calls a handler without a network.
type direct http.HandlerFunc

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	d(w, r)
	return w.Result(), nil
}

// FuzzReplies replaces one reply of a session, which must then work or give an error.
func FuzzReplies(f *testing.F) {
	fixture := serve(f, "vLLM")
	for n := range uint8(16) {
		f.Add(n, false, `{"completion_probabilities":[{"top_logprobs":[{"id":-1,"bytes":[1],"logprob":null}]}],"id_slot":99,"tokens":[7]}`)
		f.Add(n, true, `{"choices":[{"index":0,"logprobs":{"top_logprobs":[{"token_id:99999":1}]}}]}`)
		f.Add(n, false, `null`)
	}
	f.Fuzz(func(t *testing.T, n uint8, vllm bool, reply string) {
		mock, opts, ctx := fixture.Llama(), fixture.opts, t.Context()
		if vllm {
			mock = fixture.VLLM("org/model")
		}
		opts.Client = &http.Client{Transport: direct(func(w http.ResponseWriter, r *http.Request) {
			if n--; n == 255 {
				_, _ = io.WriteString(w, reply)
			} else {
				mock.ServeHTTP(w, r)
			}
		})}
		m, err := remote.Connect(ctx, fixture.url, opts)
		if err != nil {
			return
		}
		result, _ := beam.Search(ctx, m.Scorer(), []int{0}, short)
		for _, h := range result.Hypotheses {
			if slices.Min(h.Tokens) < 0 || slices.Max(h.Tokens) >= m.VocabSize() {
				t.Errorf("the hypothesis %v is outside the vocabulary", h.Tokens)
			}
		}
		_, _ = m.Chat(ctx, remote.Message{Role: "user", Content: "<|eot_id|>"})
		_, _ = m.Decode(ctx, []int{7, 8})
	})
}
