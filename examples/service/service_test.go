package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plumb/plumb"
)

var roomy = limits{bodyBytes: 4096, upload: time.Minute, timeout: time.Minute}

func tinyService(t *testing.T) *service {
	t.Helper()
	model, err := plumb.Open(t.Context(), "../debias/model", plumb.Width(2))
	if err != nil {
		t.Fatal(err)
	}
	s, err := newService(model)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// A testServer listens on a loopback port of its own.
type testServer struct {
	address  string
	client   *http.Client
	shutDown func() error // returns once serve has
}

func start(t *testing.T, h http.Handler) *testServer {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- serve(ctx, listener, h, roomy) }()

	s := &testServer{address: listener.Addr().String(), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}}
	s.shutDown = sync.OnceValue(func() error {
		s.client.CloseIdleConnections()
		cancel()
		return <-served
	})
	t.Cleanup(func() {
		if err := s.shutDown(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func (s *testServer) open(ctx context.Context, path, body string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+s.address+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	return s.client.Do(request)
}

// post returns the status and the lines of the answer, or 0 and the error of the connection.
func (s *testServer) post(ctx context.Context, path, body string) (status int, lines []string) {
	response, err := s.open(ctx, path, body)
	if err != nil {
		return 0, []string{err.Error()}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, []string{err.Error()}
	}
	return response.StatusCode, strings.Split(strings.TrimSpace(string(text)), "\n")
}

func asJSON(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// An exchange is a request, and the last line of its answer.
type exchange struct{ path, body, want string }

// exchanges takes its answers from single calls of the library.
func exchanges(t *testing.T, s *service) []exchange {
	t.Helper()
	var all []exchange
	for _, text := range []string{"A dog runs.", "Two men cook.", "A girl jumps."} {
		result, searchErr := s.model.Translate(t.Context(), text)
		story := "Rain fell all week. " + text + " Nobody was hurt. The council meets in May."
		picked, summaryErr := plumb.Summarize(t.Context(), story, plumb.SummaryOptions{Sentences: 2})
		if err := errors.Join(searchErr, summaryErr); err != nil {
			t.Fatal(err)
		}
		overlap := s.rouge.Score(text, story)
		all = append(all,
			exchange{"/translate", asJSON(translateRequest{Text: text}), asJSON(translation{result.Text, true, result.Warnings})},
			exchange{"/summarize", asJSON(summarizeRequest{story, 2}), asJSON(summary{picked.Text, indicesOf(picked)})},
			exchange{"/score", asJSON(scoreRequest{text, []string{story}}), asJSON(scores{overlap.Rouge1, overlap.Rouge2, overlap.RougeLsum, s.bleu.Score(text, story).BLEU})},
		)
	}
	return all
}

func TestTranslationStreams(t *testing.T) {
	server := start(t, tinyService(t).routes(roomy))
	items := strings.Repeat(`\n- Two men cook.`, 20) // more than are translated together at first
	request := `{"text": "# A dog runs\n` + items + `", "format": "markdown", "glossary": {"dog": ["Welpe"]}}`
	_, lines := server.post(t.Context(), "/translate", request)
	var whole translation
	err := json.Unmarshal([]byte(lines[len(lines)-1]), &whole)
	want := whole.Text
	if err != nil || len(lines) < 3 || !whole.Done || !regexp.MustCompile(`^# Ein Welpe.*\n\n- Zwei Männer`).MatchString(want) {
		t.Fatalf("got %q, want several steps to a heading and a list", lines)
	}
	for _, line := range lines[:len(lines)-1] {
		var step translation
		if err := json.Unmarshal([]byte(line), &step); err != nil || step.Done || !strings.HasPrefix(want, step.Text) {
			t.Errorf("%s does not lead to %q", line, want)
		}
	}
}

func TestBadRequests(t *testing.T) {
	server := start(t, tinyService(t).routes(roomy))
	for _, c := range []struct {
		path, body string
		status     int
		want       string
	}{
		{"/translate", `{"text": ""}`, http.StatusOK, `{"text":"","done":true}`},
		{"/summarize", `{}`, http.StatusOK, `{"summary":"","indices":[]}`},
		{"/translate", `{"txet": "a"}`, http.StatusBadRequest, "unknown field"},
		{"/translate", `{"text": "a"} {}`, http.StatusBadRequest, "more than one"},
		{"/translate", `{"text": "a", "format": "pdf"}`, http.StatusBadRequest, "pdf"},
		{"/translate", `{"text": "a", "glossary": {"a": []}}`, http.StatusBadRequest, "lacks a translation"},
		{"/summarize", `{"sentences": -1}`, http.StatusBadRequest, "sentences"},
		{"/score", `{"candidate": "a"}`, http.StatusBadRequest, "got 0 references"},
		{"/score", asJSON(scoreRequest{Candidate: strings.Repeat("a", 5000)}), http.StatusRequestEntityTooLarge, "too large"},
	} {
		if status, lines := server.post(t.Context(), c.path, c.body); status != c.status || !strings.Contains(lines[0], c.want) {
			t.Errorf("%s %.40s: got %d %q, want %d %q", c.path, c.body, status, lines, c.status, c.want)
		}
	}
}

func indicesOf(s plumb.Summary) (indices []int) {
	for _, sentence := range s.Sentences {
		indices = append(indices, sentence.Index)
	}
	return indices
}
