package plumb_test

import (
	"strings"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/document"
)

func TestSummarizeFindsThePagesArticle(t *testing.T) {
	const story = "<p>The town library will close for six weeks from Monday, while its roof is replaced. " +
		"Readers can return their books, and collect new ones, at the kiosk in the station.</p>"
	page := `<html><body><div class="sidebar"><p>Our gardening newsletter comes out every Friday.</p></div>` +
		`<div class="story">` + strings.Repeat(story, 5) + "</div></body></html>"
	got, err := plumb.Summarize(t.Context(), page, plumb.SummaryOptions{Format: document.HTML, Sentences: 9})
	if err != nil || !strings.Contains(got.Text, "library") || strings.Contains(got.Text, "newsletter") {
		t.Errorf("got %q, %v", got.Text, err)
	}
}
