package plumb_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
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

// doneLater is a context that is done once it has been looked at so many times.
type doneLater struct {
	context.Context
	looks atomic.Int64
}

func (c *doneLater) Err() error {
	if c.looks.Add(-1) < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestSummarizeReadsAPageUnderItsContext(t *testing.T) {
	ctx := &doneLater{Context: t.Context()}
	ctx.looks.Store(20)
	_, err := plumb.Summarize(ctx, strings.Repeat("<p><a href=/>Home</a>", 100), plumb.SummaryOptions{Format: document.HTML})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestASummarySaysSomething(t *testing.T) {
	const ferry = "The ferry to Skarra will close for six months while its pier is repaired."
	for _, opening := range []string{"It was a grey morning.", "I hope you are well."} {
		got, err := plumb.Summarize(t.Context(), opening+" "+ferry+" Nobody was surprised.", plumb.SummaryOptions{Sentences: 1})
		if err != nil || got.Text != ferry {
			t.Errorf("got %q, %v", got.Text, err)
		}
	}
}
