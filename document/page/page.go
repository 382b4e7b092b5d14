// Package page finds the article in a web page, with the algorithm of Mozilla's
// Readability. It is apart from package document because it links far more.
package page

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/text/sentence"
)

// ErrNoArticle is [document.ErrNoArticle].
var ErrNoArticle = document.ErrNoArticle

// Parse reads a page in UTF-8 as [document.Parse] does, and keeps the runs of its
// article. Offsets are into source. Headings, captions and lists of links inside the
// article are kept, and told by their Kind. Parse fetches nothing. For a page
// with no running text, the error is [ErrNoArticle]. For one with more elements than
// 20,000 and one for every 32 bytes, it is [document.ErrTooDense]. A page
// with elements nested over 512 deep is refused too.
//
// Bylines, authors' notes and appeals to subscribe are what most often stays beside the article.
func Parse(source string) (*document.Document, error) {
	return ParseContext(context.Background(), source)
}

// ParseContext is like [Parse], and gives up when ctx is done.
func ParseContext(ctx context.Context, source string) (*document.Document, error) {
	if tags := strings.Count(source, "<") - strings.Count(source, "</"); tags > maxTags(source) {
		return nil, fmt.Errorf("page: %w: %d elements, over the limit of %d", document.ErrTooDense, tags, maxTags(source))
	}
	d, err := document.ParseContext(ctx, source, document.HTML)
	if err != nil {
		return nil, err
	}
	if len(d.Runs) > maxRuns {
		return nil, fmt.Errorf("page: %w: over %d blocks of text", document.ErrTooDense, maxRuns)
	}
	d.Runs = slices.DeleteFunc(d.Runs, func(run document.Run) bool {
		return run.Kind == document.Attribute || run.Kind == document.Hidden
	})
	article, err := findArticle(ctx, tagged(d))
	if err != nil {
		return nil, fmt.Errorf("page: %w", err)
	}
	d.Runs = runsIn(article, d.Runs)
	reclaim(d.Runs)
	if !hasRunningText(d.Runs) {
		return nil, ErrNoArticle
	}
	d.Code = slices.DeleteFunc(d.Code, func(code document.CodeBlock) bool { return code.End < d.Runs[0].Start })
	return d, nil
}

// maxTags bounds the memory that Readability takes, which is some kilobytes for each element.
func maxTags(source string) int {
	const allowance, bytesPerTag = 20_000, 32
	return allowance + len(source)/bytesPerTag
}

// Readability keeps no offsets and copies nodes, so each run carries its index
// through it as one character from the planes that Unicode leaves unassigned.
const (
	firstTag = 0x40000
	maxRuns  = 0xA0000
)

func isTag(r rune) bool { return firstTag <= r && r < firstTag+maxRuns }

// tagged returns the source with a tag in the longest part of each run.
func tagged(d *document.Document) string {
	var out strings.Builder
	written := 0
	write := func(end int) {
		out.WriteString(strings.Map(func(r rune) rune {
			if isTag(r) {
				return utf8.RuneError
			}
			return r
		}, d.Source[written:end]))
		written = end
	}
	for i, run := range d.Runs {
		at, best, longest := 0, 0, 0
		for _, p := range run.Parts {
			if text := strings.TrimLeftFunc(p.Text, unicode.IsSpace); len(text) > longest {
				best = at + len(p.Text) - len(text)
				longest = len(text)
			}
			at += len(p.Text)
		}
		start, _ := d.Span(i, best, best)
		write(start)
		out.WriteRune(firstTag + rune(i))
	}
	write(len(d.Source))
	return strings.TrimPrefix(out.String(), "\uFEFF") // as text, it would end the head
}

// runsIn returns the runs whose tags are in an article.
func runsIn(article *html.Node, runs []document.Run) []document.Run {
	if article == nil {
		return nil
	}
	found := make([]bool, len(runs))
	for n := range article.Descendants() {
		for _, r := range n.Data {
			if n.Type == html.TextNode && isTag(r) && int(r-firstTag) < len(runs) {
				found[r-firstTag] = true
			}
		}
	}
	var kept []document.Run
	for i, run := range runs {
		if found[i] {
			kept = append(kept, run)
		}
	}
	return kept
}

// reclaim makes paragraphs of an article that lies in what its markup calls a caption or a sidebar.
func reclaim(runs []document.Run) {
	if hasRunningText(runs) {
		return
	}
	for i, run := range runs {
		if (run.Kind == document.Caption || run.Kind == document.Navigation) && endsUnlinkedSentence(run) {
			runs[i].Kind = document.Paragraph
		}
	}
}

// endsUnlinkedSentence reports whether a run ends with a stop that is in no inline element.
func endsUnlinkedSentence(run document.Run) bool {
	stop, _ := utf8.DecodeLastRuneInString(run.Parts[len(run.Parts)-1].Text)
	return unicode.Is(unicode.Sentence_Terminal, stop)
}

// hasRunningText reports whether the runs have two lines' worth of text that is not scraps.
func hasRunningText(runs []document.Run) bool {
	const scrap, enough = 24, 100 // columns
	columns := 0
	for _, run := range runs {
		if n := sentence.Columns(run.Text); run.Kind <= document.Cell && n > scrap {
			columns += n
		}
	}
	return columns >= enough
}
