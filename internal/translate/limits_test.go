package translate

import (
	"errors"
	"strings"
	"testing"

	"github.com/plumb/plumb/document"
)

func TestWhatIsTooLargeIsRefusedBeforeAnySearch(t *testing.T) {
	const prose = "The council voted on Monday to ask the mayor to reopen the old harbour before the winter. "
	for text, want := range map[string]string{
		prose + "\n\n" + strings.Repeat("Go. ", 10_000):   "sentences and placeholders",
		prose + "\n\n" + strings.Repeat("a %s ", 10_000):  "sentences and placeholders",
		strings.Repeat("Go. Go. Go. Go. Go.\n\n", 10_000): "sentences and placeholders",
		strings.Repeat(prose, 12_000):                     "at byte 0 is over the limit of 1 MiB",
	} {
		model := shouting()
		var err error
		for _, err = range All(t.Context(), model, []Source{{Text: text, Format: document.Text}}, Options{}) {
			break
		}
		if !errors.Is(err, ErrDocument) || !strings.Contains(err.Error(), want) || len(model.calls) > 0 {
			t.Errorf("%.20q: got %v after %d calls", text, err, len(model.calls))
		}
	}
	if got := translate(t, shouting(), document.Text, strings.Repeat(prose, 3000)); got.Text != strings.Repeat(strings.ToUpper(prose), 3000) {
		t.Errorf("a paragraph as long as a short novel became %.100q", got.Text)
	}
}
