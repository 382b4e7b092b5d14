package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/file/textio"
)

// A summaryRequest is the texts of one summary. Its Document is not used.
type summaryRequest struct {
	inputDocument
	file    string // as the command line gives it; empty for documents taken together
	query   string
	several bool // whether sentences name their sources
	sources []plumb.SummarySource
	offsets []func(int) int // by source: from its Text to the input as it was given
}

func (r *summaryRequest) add(source plumb.SummarySource, offset func(int) int) {
	r.sources, r.offsets = append(r.sources, source), append(r.offsets, offset)
}

func sameOffset(offset int) int { return offset }

// A formatChoice is -format, which may be left to the file's name.
type formatChoice struct {
	document.Format
	given bool
}

func (f *formatChoice) isMarkup() bool { return f.Format != document.Text }

func (f *formatChoice) of(path string) document.Format {
	if f.given {
		return f.Format
	}
	return document.FormatOf(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

// A requestReader reads the input of summarize.
type requestReader struct {
	corpusReader
	format     *formatChoice
	together   *bool
	queryField *string
	splitter   extractive.Splitter
}

func (e *env) requestFlags() requestReader {
	r := requestReader{
		corpusReader: e.corpusFlags(), format: new(formatChoice), queryField: e.fieldFlag("query", "the query"),
		together: e.flags.Bool("together", false, "make one summary of all the documents, in which each sentence names its source"),
	}
	e.flags.Func("format", "the documents' `format`: text, markdown, html or mail (default by the file's extension)", func(name string) error {
		r.format.given = true
		return r.format.UnmarshalText([]byte(name))
	})
	return r
}

// requests yields what is to be summarized, in order. Its caller stops at the first error.
func (c requestReader) requests(ctx context.Context, paths []string) iter.Seq2[summaryRequest, error] {
	return func(yield func(summaryRequest, error) bool) {
		all := summaryRequest{inputDocument: inputDocument{place: "the documents"}, several: true}
		stopped := errors.New("stopped")
		take := func(r summaryRequest) error {
			switch {
			case *c.together:
				return all.join(r)
			case !yield(r, nil):
				return stopped
			}
			return nil
		}
		for _, path := range orStdin(paths) {
			if err := c.readFile(ctx, path, take); err != nil {
				if !errors.Is(err, stopped) {
					yield(summaryRequest{}, err)
				}
				return
			}
		}
		if *c.together {
			yield(all, nil)
		}
	}
}

func (r *summaryRequest) join(next summaryRequest) error {
	if len(r.sources) > 0 && next.query != r.query {
		return fmt.Errorf("%s: its query is not that of the documents before it, and -together makes one summary", next.place)
	}
	for i, source := range next.sources {
		if source.Name = next.place; next.several {
			source.Name += ": " + next.sources[i].Name
		}
		r.add(source, next.offsets[i])
	}
	r.query = next.query
	return nil
}

func (c requestReader) readFile(ctx context.Context, path string, take func(summaryRequest) error) error {
	format := c.format.of(path)
	in, raw, err := c.openFor(ctx, path, format)
	if err != nil {
		return err
	}
	defer in.Close()

	r := summaryRequest{inputDocument: inputDocument{place: in.Name()}, file: path}
	switch {
	case raw != "":
		r.add(plumb.SummarySource{Text: raw, Format: format}, sameOffset)
		return take(r)
	case !in.HoldsRecords():
		if format == document.Text && !c.format.given {
			c.env.adviseOnProse(path)
		}
		whole, err := in.Whole()
		if err != nil {
			return err
		}
		r.add(c.source(whole.Text, format), whole.Offset)
		return take(r)
	}
	for record, err := range in.Records() {
		if err == nil {
			r, err = c.request(record, format)
		}
		if r.file = path; err == nil {
			err = take(r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// openFor opens a file. Of a mail that names its own encodings it also returns the bytes, which are to be read as they are.
func (c requestReader) openFor(ctx context.Context, path string, format document.Format) (in *textio.Reader, raw string, err error) {
	if format != document.Mail {
		in, err = c.env.open(ctx, path)
		return in, "", err
	}
	name := path
	var src io.Reader
	if path == "-" {
		name, src = "standard input", interruptible(ctx, c.env.stdin)
	} else {
		file, err := os.Open(path)
		if err != nil {
			return nil, "", err
		}
		defer file.Close()
		src = interruptible(ctx, file)
	}
	data, err := io.ReadAll(io.LimitReader(src, textio.MaxTextBytes+1))
	if err == nil && len(data) > textio.MaxTextBytes {
		err = fmt.Errorf("%s: mail is limited to %d bytes a file", name, textio.MaxTextBytes)
	}
	if err != nil {
		return nil, "", err
	}
	if bytes.Contains(bytes.ToLower(data), []byte("charset=")) && !textio.NewReader(name, bytes.NewReader(data)).HoldsRecords() {
		raw = string(data)
	}
	in = textio.NewReader(name, bytes.NewReader(data))
	in.OnEncoding(func(message string) { c.env.warnf("%s", message) })
	return in, raw, nil
}

// source splits text itself under -lines, and under "-format text", which leaves nothing to be guessed.
func (c requestReader) source(text string, format document.Format) plumb.SummarySource {
	source := plumb.SummarySource{Text: text, Format: format}
	var doc extractive.Document
	switch {
	case *c.lines:
		doc = extractive.FromLines(text)
	case c.format.given && format == document.Text:
		doc, _ = c.splitter.Split(text) // its settings have been checked
	default:
		return source
	}
	if source.Sentences = doc.Sentences; source.Sentences == nil {
		source.Sentences = []extractive.Sentence{}
	}
	return source
}

func (c requestReader) request(record textio.Record, format document.Format) (r summaryRequest, err error) {
	if r.inputDocument, err = c.recordDetails(record, c.env.isSet("highlights"+fieldFlagSuffix)); err != nil {
		return r, err
	}
	if c.env.isSet("query"+fieldFlagSuffix) || record.Has(*c.queryField) {
		if r.query, err = record.Text(*c.queryField); err != nil {
			return r, err
		}
		r.query = strings.TrimSpace(r.query)
	}
	field := *c.article
	if r.several = field == "articles" || record.Has("articles") && !c.env.isSet("article"+fieldFlagSuffix) && !record.Has(field); r.several {
		field = "articles"
	}
	// Texts checks the field, but changes its line ends, and offsets are into the strings as they are.
	texts, err := record.Texts(field)
	if err != nil {
		return r, err
	}
	if !record.IsList(field) {
		_ = record.Decode(field, &texts[0])
	} else if exact := []string(nil); record.Decode(field, &exact) == nil {
		texts = exact
	}
	if record.IsList(field) && !r.several {
		c.adviseOnList(r.inputDocument, texts)
		r.add(plumb.SummarySource{Sentences: extractive.FromSentences(texts).Sentences}, sameOffset)
		return r, nil
	}
	for i, text := range texts {
		source := c.source(text, format)
		source.Name = fmt.Sprint("article ", i+1)
		r.add(source, sameOffset)
	}
	return r, nil
}
