package sentence

import (
	"context"
	"slices"
	"testing"
)

func TestASplitterGivesUpWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	sp := Splitter{}.Until(ctx)
	const text = "It rained. We left.\n\nAnn: Go.\nBo: No."
	if got := len(sp.Pieces(text)); got != 4 {
		t.Errorf("got %d sentences, want 4", got)
	}
	cancel()
	if got := len(sp.Pieces(text)) + len(slices.Collect(Paragraphs(ctx, text))); got > 0 {
		t.Errorf("found %d sentences and paragraphs after the end", got)
	}
}
