package plumb

import (
	"context"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/document/page"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/summarize"
)

// The types of [Summarize] are those of package summarize, which documents them.
type (
	// SummaryOptions are [summarize.Options].
	SummaryOptions = summarize.Options
	// A SummarySource is a [summarize.Source].
	SummarySource = summarize.Source
	// A Summary is a [summarize.Summary].
	Summary = summarize.Summary
	// A SummarySentence is a [summarize.Sentence].
	SummarySentence = summarize.Sentence
)

// Summarize picks the sentences that sum up text. It is [summarize.Text], and also
// finds the article in a web page unless the options name another reader.
func Summarize(ctx context.Context, text string, opts SummaryOptions) (Summary, error) {
	return summarize.Text(ctx, text, withPageReader(ctx, opts))
}

// SummarizeAll makes one summary of several texts. It is [summarize.All], and reads pages as [Summarize] does.
func SummarizeAll(ctx context.Context, sources []SummarySource, opts SummaryOptions) (Summary, error) {
	return summarize.All(ctx, sources, withPageReader(ctx, opts))
}

func withPageReader(ctx context.Context, opts SummaryOptions) SummaryOptions {
	if opts.ReadPage == nil {
		opts.ReadPage = func(html string) (*document.Document, error) { return page.ParseContext(ctx, html) }
	}
	return opts
}

// SummaryPolicy is [summarize.OpenPolicy].
func SummaryPolicy(name string) (extractive.Policy, error) { return summarize.OpenPolicy(name) }

// SummaryFallback is [summarize.Fallback].
func SummaryFallback(p extractive.Policy, refused func(reason error)) extractive.Policy {
	return summarize.Fallback(p, refused)
}
