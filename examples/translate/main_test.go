package main

import (
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	const tiny = "../../seq2seq/testdata/marian" // random weights
	var out strings.Builder
	if err := run(t.Context(), &out, tiny, "The mason ", []string{"checks the wall.", "left the gate open"}); err != nil {
		t.Fatal(err)
	}
	// What transformers generates, with the rectifier as a logits processor.
	const want = "la(\nla(((((((or(or(oror(or\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}

	err := run(t.Context(), &out, tiny, "", []string{strings.Repeat("wall ", 100)})
	if err == nil || !strings.Contains(err.Error(), "at most 70") {
		t.Errorf("a long sentence gives the error %v", err)
	}
}
