package backendtest

import (
	"os"
	"testing"

	"github.com/plumb/plumb"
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
