package main

import (
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/model/mockserver"
)

func TestRun(t *testing.T) {
	mock, err := mockserver.New(os.DirFS("../../internal/model/tokenizer/testdata/gpt2-merges"))
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(mock.Llama())
	defer server.Close()
	var out strings.Builder
	err = run(t.Context(), &out, server.URL, "Why?")
	if !regexp.MustCompile(`^(-\d+\.\d\d ".+"\n){4}$`).MatchString(out.String()) || err != nil {
		t.Errorf("got %q and %v, want four answers", out.String(), err)
	}
	if err := run(t.Context(), &out, server.URL+"/elsewhere", "Why?"); err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("a wrong URL gives %v", err)
	}
}
