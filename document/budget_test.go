package document

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit/dense"
)

func TestDenseMarkupIsRefused(t *testing.T) {
	for f, unit := range map[Format]string{Text: "a\n\n", Markdown: "- a\n", HTML: "<p>a"} {
		if _, err := Parse(strings.Repeat(unit, 150_000), f); !errors.Is(err, ErrTooDense) {
			t.Errorf("%v: got %v", f, err)
		}
		if d := parse(t, strings.Repeat(unit, 10_000), f); len(d.Runs) != 10_000 {
			t.Errorf("%v: got %d runs", f, len(d.Runs))
		}
	}
}

// doneSoon is a context that is done once a parse is under way.
type doneSoon struct {
	context.Context
	looks int
}

func (c *doneSoon) Err() error {
	c.looks++
	if c.looks > 1 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestParseStopsAtTheDeadline(t *testing.T) {
	for _, in := range dense.Inputs {
		_, err := ParseContext(&doneSoon{Context: t.Context()}, in.Source(5000), FormatOf(in.File()))
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", in.File(), err)
		}
	}
}
