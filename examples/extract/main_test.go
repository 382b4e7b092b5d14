package main

import (
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
)

func TestPublishedModelFillsAnOrder(t *testing.T) {
	testkit.Published(t)
	var out strings.Builder
	sentences := []string{"Please ship 40 notebooks to Dublin by express courier."}
	if err := run(t.Context(), &out, "HuggingFaceTB/SmolLM2-135M-Instruct", sentences); err != nil {
		t.Fatal(err)
	}
	if want := "{Item:notebooks Quantity:40 City:Dublin Express:true}"; !strings.HasPrefix(out.String(), want) {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestAModelWithNoChatTemplateIsRefused(t *testing.T) {
	err := run(t.Context(), new(strings.Builder), "../../seq2seq/testdata/t5", []string{"Send a lamp."})
	if err == nil || !strings.Contains(err.Error(), "chat template") {
		t.Errorf("got %v", err)
	}
}
