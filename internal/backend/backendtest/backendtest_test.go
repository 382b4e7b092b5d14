package backendtest

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/internal/model/mockserver"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/lm/remote"
)

// TestLocal checks what each case says must hold, and that a second copy of a model answers as the first.
func TestLocal(t *testing.T) {
	Run(t, testkit.Must(plumb.Open(t.Context(), "testdata")), "testdata")
}

// TestServedAsLocal is run by scripts/parity/llama-server.sh.
func TestServedAsLocal(t *testing.T) {
	url := os.Getenv("PLUMB_LLAMA_URL")
	if url == "" {
		t.Skip("PLUMB_LLAMA_URL is not set")
	}
	served := testkit.Must(plumb.Open(t.Context(), url, plumb.Server(remote.Options{Key: os.Getenv("PLUMB_LLAMA_KEY")})))
	Run(t, served, os.Getenv("PLUMB_LLAMA_CHECKPOINT"))
}

func TestAnOutageCostsABatchOneRoundOfTries(t *testing.T) {
	mock := testkit.Must(mockserver.New(os.DirFS("testdata"))).Llama()
	var down atomic.Bool
	var tries atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			tries.Add(1)
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		mock.ServeHTTP(w, r)
	}))
	defer server.Close()
	g := testkit.Must(plumb.Open(t.Context(), server.URL, plumb.Server(remote.Options{Retries: 1})))
	down.Store(true)
	failed := 0
	for _, err := range g.GenerateAll(t.Context(), slices.Values([]string{"a", "b", "c", "d"}), plumb.MaxLen(4)) {
		if !errors.Is(err, remote.ErrUnavailable) {
			t.Errorf("error %v, want ErrUnavailable", err)
		}
		failed++
	}
	if failed == 0 || tries.Load() != 2 {
		t.Errorf("%d texts failed after %d tries, want 2 tries", failed, tries.Load())
	}
}
