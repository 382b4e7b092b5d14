package summarize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/text/sentence"
)

// A reading is the sentences of one source.
type reading struct {
	doc      extractive.Document
	format   document.Format
	warnings []string
	// locators is filled only for a query, and for the sentences that the source spells otherwise than they read.
	locators map[int]locator
}

// A locator gives the source's offsets for a part of what a sentence says.
type locator func(from, to int) (start, end int)

func read(ctx context.Context, source Source, opts Options) (*reading, error) {
	splitter, err := sentence.New(opts.Language, opts.Abbreviations)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	r := &reading{doc: extractive.Document{Sentences: source.Sentences, Unordered: opts.Unordered}}
	if source.Sentences != nil {
		return r, nil
	}
	r.format = cmp.Or(source.Format, opts.Format)
	if r.format == document.Text {
		r.format = evidentFormat(source.Text)
		if r.format != document.Text {
			r.warnings = append(r.warnings, fmt.Sprintf("the text is read as %v, since it begins as such", r.format))
		}
	}
	if !isMail(r.format) && !utf8.ValidString(source.Text) {
		r.warnings = append(r.warnings, "the text is not valid UTF-8, so words may be misread")
	}

	parsed, err := parse(ctx, source.Text, r.format, opts)
	if errors.Is(err, document.ErrNoArticle) {
		r.warnings = append(r.warnings, "the page has no article")
		return r, nil
	}
	if err != nil {
		return nil, err
	}
	r.warnings = append(r.warnings, parsed.Warnings...)
	r.locators = map[int]locator{}
	w := &walker{reading: r, ctx: ctx, parsed: parsed, splitter: splitter.Until(ctx), forQuery: opts.Query != ""}
	if err := w.walk(); err != nil {
		return nil, err
	}
	if len(r.doc.Sentences) == 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("the %v has no prose of its own", r.format))
	}
	return r, nil
}

func isMail(f document.Format) bool     { return f == document.Mail || f == document.Mailbox }
func isMarkdown(f document.Format) bool { return f == document.Markdown || f == document.MDX }

func parse(ctx context.Context, text string, format document.Format, opts Options) (*document.Document, error) {
	switch {
	case format == document.PO || format == document.JSON:
		return nil, fmt.Errorf("%w: %v is a catalogue of messages, and no prose", document.ErrUnsupportedFormat, format)
	case format == document.Text && strings.Contains(text, `\documentclass`):
		if _, err := document.Detect("", text); errors.Is(err, document.ErrUnsupportedFormat) {
			return nil, err
		}
	case format == document.HTML && opts.ReadPage != nil:
		parsed, err := opts.ReadPage(text)
		// A page of prices or opening hours has no article, and can still answer a query.
		if opts.Query == "" || !errors.Is(err, document.ErrNoArticle) {
			return parsed, err
		}
	case isMail(format) && opts.Thread:
		return document.ParseThread(ctx, text)
	}
	return document.ParseContext(ctx, text, format)
}

var (
	pageOpening = regexp.MustCompile(`(?is)^(<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(!doctype\s+html|html[\s>])`)
	srtOpening  = regexp.MustCompile(`^\d+\s+\d+:\d\d:\d\d,\d+ --> \d`)
)

// evidentFormat returns the format of a text that could be of no other, and otherwise Text.
func evidentFormat(text string) document.Format {
	const longestOpening = 64 << 10
	head := strings.TrimLeft(text[:min(len(text), longestOpening)], "\uFEFF \t\r\n")
	switch {
	case pageOpening.MatchString(head):
		return document.HTML
	case strings.HasPrefix(head, "WEBVTT"):
		return document.VTT
	case srtOpening.MatchString(head):
		return document.SRT
	case document.IsMail(text):
		return document.Mail
	}
	return document.Text
}

// sentence returns what the reading knows of sentence i.
func (r *reading) sentence(i int) Sentence {
	s := r.doc.Sentences[i]
	out := Sentence{Text: s.Text, Start: s.Start, End: s.End, Speaker: s.In().Speaker}
	if out.Speaker != "" {
		out.Text = strings.TrimPrefix(strings.TrimPrefix(s.Text, out.Speaker), ": ")
	}
	return out
}

// cut narrows s, which is sentence i, to a part. Where the source cannot be followed, its offsets stay those of
// the whole.
func (r *reading) cut(s *Sentence, i int, part extractive.Cut) {
	whole := r.doc.Sentences[i].Text
	named := len(whole) - len(s.Text)
	from, to := part.Start-named, part.End-named
	switch {
	case r.locators[i] != nil:
		s.Start, s.End = r.locators[i](from, to)
	case s.End-s.Start == len(s.Text):
		s.Start, s.End = s.Start+from, s.Start+to
	}
	s.Text = whole[part.Start:part.End]
	s.Cut = true
}
