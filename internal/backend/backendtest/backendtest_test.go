package backendtest

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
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
	texts := []string{"a", "b", "c", "d"}
	generate := func(g *plumb.Generator, opts ...plumb.Option) (errs []error) {
		for _, err := range g.GenerateAll(t.Context(), slices.Values(texts), opts...) {
			errs = append(errs, err)
		}
		return errs
	}
	calls := map[string]func(*plumb.Generator) []error{
		"GenerateAll": func(g *plumb.Generator) []error { return generate(g) },
		"AutoDelta":   func(g *plumb.Generator) []error { return generate(g, plumb.AutoDelta()) },
		"Rank": func(g *plumb.Generator) []error {
			_, err := g.Rank(t.Context(), "a", texts)
			return []error{err}
		},
	}
	// The server fails from the first request, or only once it is asked to score.
	for _, failing := range []string{"/", "/completion"} {
		for name, call := range calls {
			t.Run(name+" at "+failing, func(t *testing.T) {
				t.Parallel()
				g, tries := openFailing(t, failing)
				errs := call(g)
				if len(errs) == 0 || tries.Load() != 2 {
					t.Errorf("%d errors after %d tries, want 2 tries", len(errs), tries.Load())
				}
				for _, err := range errs {
					if !errors.Is(err, remote.ErrUnavailable) {
						t.Errorf("error %v, want ErrUnavailable", err)
					}
				}
			})
		}
	}
}

// openFailing opens a server that from then on answers 503 to the paths with a prefix, and counts those answers.
func openFailing(t *testing.T, prefix string) (*plumb.Generator, *atomic.Int32) {
	t.Helper()
	mock := testkit.Must(mockserver.New(os.DirFS("testdata"))).Llama()
	var down atomic.Bool
	var tries atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() && strings.HasPrefix(r.URL.Path, prefix) {
			tries.Add(1)
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		mock.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	g := testkit.Must(plumb.Open(t.Context(), server.URL, plumb.Server(remote.Options{Retries: 1}), plumb.MaxLen(4)))
	down.Store(true)
	return g, &tries
}
