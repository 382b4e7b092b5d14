package page

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
)

// findArticle returns the root of the article in a page, which is nil if there is none.
// Readability takes no context, so it runs on a goroutine of its own, which a [stopper] ends.
func findArticle(ctx context.Context, source string) (*html.Node, error) {
	type result struct {
		article *html.Node
		err     error
	}
	done := make(chan result, 1)
	go func() {
		defer func() {
			if r := recover(); r != nil { // no caller could recover it
				done <- result{err: fmt.Errorf("readability failed: %v", r)}
			}
		}()
		article, err := runReadability(ctx, source)
		done <- result{article, err}
	}()
	select {
	case r := <-done:
		return r.article, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func runReadability(ctx context.Context, source string) (*html.Node, error) {
	root, err := html.Parse(strings.NewReader(source))
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	parser := readability.NewParser()
	parser.Logger = slog.New(stopper{slog.DiscardHandler, ctx.Done()})
	article, err := parser.ParseAndMutate(root, nil)
	return article.Node, err
}

// A stopper is a log that ends the goroutine which uses it after done is closed.
// Readability turns to its log for each element that it scores or removes.
type stopper struct {
	slog.Handler
	done <-chan struct{}
}

func (s stopper) exitIfDone() {
	select {
	case <-s.done:
		runtime.Goexit()
	default:
	}
}

func (s stopper) Enabled(context.Context, slog.Level) bool {
	s.exitIfDone()
	return false
}

func (s stopper) WithAttrs([]slog.Attr) slog.Handler {
	s.exitIfDone()
	return s
}
