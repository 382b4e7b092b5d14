package main

import (
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, "../debias/model", "", []string{"A dog runs. Two men are cooking."}); err != nil {
		t.Fatal(err)
	}
	if got := out.String(); !strings.HasPrefix(got, "Ein Hund") || !strings.Contains(got, ". Zwei Männer") {
		t.Errorf("got %q, want both sentences in German", got)
	}
}
