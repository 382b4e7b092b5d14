package translate

import (
	"strings"
	"testing"

	"github.com/plumb/plumb/document"
)

func TestAffirmative(t *testing.T) {
	for sentence, want := range map[string]string{
		"Do not delete X1.":              "Delete X1.",
		"Never éat it, and don’t drink.": "Éat it, and do drink.",
		"I can't, won't and cannot go.":  "I can, will and can go.",
		"It is not so, and never was.":   "It is so, and was.",
		"Note the knot, or nothing.":     "Note the knot, or nothing.",
		"I didn't lose anything.":        "I didn't lose anything.",
	} {
		if got := affirmative(sentence); got != want {
			t.Errorf("%q became %q, want %q", sentence, got, want)
		}
	}
}

func TestADroppedNegationIsSearchedFor(t *testing.T) {
	const source = "Do not delete the file a_b.txt."
	model := &madeUp{answer: func(r Request) string {
		if r.Fault == Incomplete {
			return "Lösche die Datei X1 nicht."
		}
		return "Lösche die Datei X1."
	}}
	if got := translate(t, model, document.Text, source); got.Text != "Lösche die Datei a_b.txt nicht." || got.warnings() != "" {
		t.Errorf("got %q\n%s", got.Text, got.warnings())
	}
	got := translate(t, writing(func(string) string { return "Lösche die Datei X1." }), document.Text, source)
	if got.Text != source || !strings.Contains(got.warnings(), "lacks its negation") {
		t.Errorf("a model that always drops it gives %q\n%s", got.Text, got.warnings())
	}
}
