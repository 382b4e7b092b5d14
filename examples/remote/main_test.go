package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func runAgainst(ctx context.Context, handler http.HandlerFunc) (string, error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	var out strings.Builder
	err := run(ctx, &out, server.URL)
	return out.String(), err
}

func TestRun(t *testing.T) {
	// ln(0.4 * 0.9 * 0.9) and ln(0.5 * 0.55 * 0.8)
	const want = "-1.13 a line hangs .\n-1.51 the wall stands .\n4 requests\n"
	if got, err := runAgainst(t.Context(), serveModel); got != want || err != nil {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestServerFailures(t *testing.T) {
	if _, err := runAgainst(t.Context(), http.NotFound); err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("a missing model gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := runAgainst(ctx, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling during a request gives %v", err)
	}
}
