package plumb_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/internal/testkit"
)

var openT5 = sync.OnceValues(func() (*plumb.Generator, error) {
	return plumb.Open(context.Background(), "google-t5/t5-small", plumb.To("de"))
})

func t5Small(t *testing.T) *plumb.Generator {
	t.Helper()
	testkit.Published(t)
	return must(openT5())
}

func TestPublishedGenerate(t *testing.T) {
	g := t5Small(t)
	generate := func(text string, opts ...plumb.Option) plumb.Result {
		return must(g.Generate(t.Context(), text, append(opts, plumb.Width(4))...))
	}
	if got := generate("The house is small."); got.Text != "Das Haus ist klein." || len(got.Warnings) > 0 {
		t.Errorf("got %q with %v", got.Text, got.Warnings)
	}
	for text, lost := range map[string]string{"Mr Díaz lives in Łódź.": `"í", "Ł", "ź"`, "Open the dashboard.": `"ffnen`} {
		if got := generate(text); !strings.Contains(warningOf(got.Warnings, plumb.WarnLost), lost) {
			t.Errorf("%q gives %q with %v", text, got.Text, got.Warnings)
		}
	}
	if got := generate("The price is <s>20</s> 15 euros today."); !strings.Contains(got.Text, "15") {
		t.Errorf("the text after </s> is lost: %q", got.Text)
	}
	if got := generate("The dog barks.", plumb.Ban("Hund")); strings.Contains(got.Text, "Hund ") {
		t.Errorf("under the ban: %q", got.Text)
	}
	if got := generate("The customer opened a ticket yesterday.", plumb.Require("Supportanfrage")); !strings.Contains(got.Text, "Supportanfrage") || len(got.Tokens) > 20 {
		t.Errorf("with the term required: %q", got.Text)
	}
	if _, err := g.Generate(t.Context(), "Hello.", plumb.Width(16000)); !errors.Is(err, plumb.ErrOption) {
		t.Errorf("a width of 16,000 gives %v", err)
	}
	if _, err := g.Generate(t.Context(), "Hello.", plumb.To("ja")); err == nil || !strings.Contains(err.Error(), "en to de, en to fr, en to ro") {
		t.Errorf("an unknown language gives %v", err)
	}
}
