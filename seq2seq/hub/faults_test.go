package hub

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plumb/plumb/internal/testkit"
)

func spans(requests []request) (spans []string) {
	for _, q := range requests {
		spans = append(spans, q.span)
	}
	return spans
}

func TestResumesAfterEveryCut(t *testing.T) {
	const step = 9000 // makes more cuts than there are attempts
	h := newFakeHub(t, "bart")
	h.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		if isStorage(r) {
			h.sendPart(w, r, step)
		}
		return isStorage(r)
	}
	h.download(t, testModel)
	want := []string{""}
	for offset := step; offset < len(h.files[weightsFile]); offset += step {
		want = append(want, fmt.Sprintf("bytes=%d-", offset))
	}
	if got := spans(h.requests(toStorage)); !slices.Equal(got, want) {
		t.Errorf("ranges %q, want %q", got, want)
	}
}

func TestServersThatGetRangesWrong(t *testing.T) {
	for _, span := range []string{"", "bytes=7-"} {
		h := newFakeHub(t, "bart")
		h.intercept = func(w http.ResponseWriter, r *http.Request, earlier int) bool {
			if isStorage(r) && earlier == 0 {
				h.sendPart(w, r, 1000)
				return true
			}
			if r.Header.Get("Range") != "" {
				r.Header.Set("Range", span)
			}
			return false
		}
		h.download(t, testModel)
	}
}

func TestStalls(t *testing.T) {
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.3")
	h := newFakeHub(t, "bart")
	h.intercept = func(w http.ResponseWriter, r *http.Request, earlier int) bool {
		if !strings.HasSuffix(r.URL.Path, weightsFile) || earlier > 0 || r.Method == http.MethodGet && !isStorage(r) {
			return false
		}
		if isStorage(r) { // stalls within the body, and the hub before its headers
			h.sendPart(w, r, 5000)
		}
		<-r.Context().Done()
		return true
	}
	h.download(t, testModel)
	if got := spans(h.requests(toStorage)); !slices.Contains(got, "bytes=5000-") {
		t.Errorf("ranges %q, want one that resumes", got)
	}

	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.01")
	h = newFakeHub(t, "bart")
	h.intercept = func(_ http.ResponseWriter, r *http.Request, _ int) bool {
		<-r.Context().Done()
		return true
	}
	_ = h.fails(t, testModel, "gave up after 5 attempts", "silent for 10ms")
}

func TestRetriesBusyServers(t *testing.T) {
	h := newFakeHub(t, "bart")
	h.intercept = func(w http.ResponseWriter, r *http.Request, earlier int) bool {
		if earlier < 2 && (isStorage(r) || !strings.HasSuffix(r.URL.Path, weightsFile)) {
			w.WriteHeader([]int{http.StatusTooManyRequests, http.StatusInternalServerError}[earlier])
			return true
		}
		return false
	}
	h.download(t, testModel)

	h = newFakeHub(t, "bart")
	h.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		if isStorage(r) {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return isStorage(r)
	}
	_ = h.fails(t, testModel, "model.safetensors", "gave up after 5 attempts", "500 Internal Server Error")
}

func TestObeysRetryAfter(t *testing.T) {
	h := newFakeHub(t, "bart")
	wait := "86400"
	h.intercept = func(w http.ResponseWriter, _ *http.Request, _ int) bool {
		w.Header().Set("Retry-After", wait)
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	}
	_ = h.fails(t, testModel, "429 Too Many Requests, and asks to wait 24h")

	wait = time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := Download(ctx, testModel, h.opts); !errors.Is(err, context.DeadlineExceeded) || len(h.requests(anyRequest)) > 2 {
		t.Errorf("error %v after %d requests, want it still waiting after the second", err, len(h.requests(anyRequest)))
	}
}

func TestWrongBytes(t *testing.T) {
	for _, file := range []string{weightsFile, "merges.txt"} {
		h := newFakeHub(t, "bart")
		wrong := bytes.Clone(h.files[file])
		wrong[len(wrong)/2] ^= 1
		goodFrom := 1000
		h.intercept = func(w http.ResponseWriter, r *http.Request, earlier int) bool {
			if r.Method != http.MethodGet || isStorage(r) || !strings.HasSuffix(r.URL.Path, file) || earlier >= goodFrom {
				return false
			}
			_, _ = w.Write(wrong)
			return true
		}
		_ = h.fails(t, testModel, file, "wrong bytes arrived")
		goodFrom = defaultAttempts + 1 // once more
		h.download(t, testModel)
	}
}

func TestResumesAnInterruptedRun(t *testing.T) {
	for left, want := range map[string][]string{
		"":                            {"", "bytes=5000-"},
		"damaged":                     {"", "bytes=7-", ""},
		strings.Repeat("long", 30000): {"", ""},
	} {
		h := newFakeHub(t, "bart")
		h.intercept = func(w http.ResponseWriter, r *http.Request, earlier int) bool {
			if !isStorage(r) || earlier > 0 {
				return false
			}
			h.sendPart(w, r, 5000)
			<-r.Context().Done()
			return true
		}
		ctx, interrupt := context.WithCancel(t.Context())
		h.opts.Progress = func(_ string, done, _ int64) {
			if done == 5000 {
				interrupt()
			}
		}
		if _, err := Download(ctx, testModel, h.opts); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v, want context.Canceled", err)
		}
		h.checkNothingBroken(t)
		partials := filepath.Join(h.opts.CacheDir, "*", "blobs", "*"+partialSuffix)
		if left != "" {
			if err := os.WriteFile(testkit.Must(filepath.Glob(partials))[0], []byte(left), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		h.download(t, testModel)
		if got := spans(h.requests(toStorage)); !slices.Equal(got, want) || testkit.Must(filepath.Glob(partials)) != nil {
			t.Errorf("with %.10q left: ranges %q, want %q and no partial file", left, got, want)
		}
	}
}

func TestTwoProcesses(t *testing.T) {
	self := testkit.Must(os.Executable())
	if runtime.GOARCH == "wasm" || exec.CommandContext(t.Context(), self, "-test.list=^$").Run() != nil {
		t.Skip("the test cannot start itself, as under an emulator")
	}
	h := newFakeHub(t, "bart")
	// The weights are held back until both processes have asked about them.
	var asked sync.WaitGroup
	asked.Add(2)
	h.mu.Lock() // the race detector cannot see that other processes ask only after this
	h.intercept = func(_ http.ResponseWriter, r *http.Request, _ int) bool {
		if r.Method == http.MethodHead && strings.HasSuffix(r.URL.Path, weightsFile) {
			asked.Done()
		} else if isStorage(r) {
			asked.Wait()
			time.Sleep(50 * time.Millisecond)
		}
		return false
	}
	h.mu.Unlock()
	var children sync.WaitGroup
	for range 2 {
		child := exec.CommandContext(t.Context(), self)
		child.Env = append(os.Environ(), "PLUMB_TEST_CHILD=1", "HF_ENDPOINT="+h.hub.URL, "HF_HUB_CACHE="+h.opts.CacheDir)
		children.Go(func() {
			if output, err := child.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	children.Wait()
	h.opts.Offline = true
	h.download(t, testModel)
	h.checkNothingBroken(t)
	if n := len(h.requests(toStorage)); n != 1 {
		t.Errorf("the weights were fetched %d times", n)
	}
}

func TestRateLimitComesBeforeRetryAfter(t *testing.T) {
	for _, c := range []struct {
		status    int
		rateLimit string
		want      time.Duration
	}{
		{http.StatusTooManyRequests, `"resolvers";r=0;t=13`, 14 * time.Second},
		{http.StatusTooManyRequests, `"api" ; r = 0 ; t = 300`, longestPause},
		{http.StatusTooManyRequests, `"resolvers";r=10;t=13`, 2 * time.Second},
		{http.StatusServiceUnavailable, `"resolvers";r=0;t=13`, 2 * time.Second},
	} {
		reply := &http.Response{StatusCode: c.status, Header: http.Header{"Ratelimit": {c.rateLimit}, "Retry-After": {"2"}}}
		if got := requestedWait(reply); got != c.want {
			t.Errorf("%d with %s: waits %v, want %v", c.status, c.rateLimit, got, c.want)
		}
	}
	h := newFakeHub(t, "bart")
	renewed := time.Now().Add(time.Second)
	h.intercept = func(w http.ResponseWriter, _ *http.Request, _ int) bool {
		if time.Now().After(renewed) {
			return false
		}
		w.Header().Set("RateLimit", `"resolvers";r=0;t=0`)
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	}
	h.download(t, testModel)
}
