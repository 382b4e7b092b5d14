package summarize

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/corpus"
	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/file/textio"
)

// A summaryRequest is the texts of one summary. It has no sentences of its own.
type summaryRequest struct {
	corpus.Document
	file    string // as the command line gives it; empty for documents taken together
	query   string
	several bool // whether sentences name their sources
	sources []plumb.SummarySource
	offsets []func(int) int // by source: from its Text to the input as it was given

	inBatch bool  // whether it is a record or one of several files, so that the rest go on if it fails
	fault   error // of a record or a file that could not be read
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

// of returns the format of a file that is one document.
func (f *formatChoice) of(path string) (document.Format, error) {
	if f.given {
		return f.Format, nil
	}
	format, err := document.Detect(path, "")
	if err != nil {
		return format, fmt.Errorf("%w; convert it to prose, or give -format text to take it as it stands", err)
	}
	return format, nil
}

// A requestReader reads the input of summarize.
type requestReader struct {
	corpus.Reader
	env        *cli.Env
	format     *formatChoice
	together   *bool
	queryField *string
	splitter   extractive.Splitter
}

func newRequestReader(e *cli.Env) requestReader {
	r := requestReader{
		Reader: corpus.NewReader(e), env: e, format: new(formatChoice), queryField: e.Flags.Field("query", "the query"),
		together: e.Flags.Bool("together", false,
			"make one summary of all the documents, in which each sentence names its source"),
	}
	const formats = "text, markdown, mdx, html, mail, mbox, srt or vtt"
	e.Flags.Func("format", "the documents' `format`: "+formats+" (default by the file's extension)",
		func(name string) error {
			r.format.given = true
			return r.format.UnmarshalText([]byte(name))
		})
	return r
}

// requests yields what is to be summarized, in order. Its caller stops at the first error.
func (c requestReader) requests(ctx context.Context, paths []string) iter.Seq2[summaryRequest, error] {
	return func(yield func(summaryRequest, error) bool) {
		all := summaryRequest{Document: corpus.Document{Place: "the documents"}, several: true}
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
		for _, path := range cli.OrStdin(paths) {
			err := c.readFile(ctx, path, func(r summaryRequest) error {
				r.inBatch = r.inBatch || len(paths) > 1
				return take(r)
			})
			if err != nil && !errors.Is(err, stopped) && len(paths) > 1 {
				err = take(summaryRequest{Document: corpus.Document{Place: path}, file: path, inBatch: true, fault: err})
			}
			if err != nil {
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
	if next.fault != nil {
		return next.fault
	}
	if len(r.sources) > 0 && next.query != r.query {
		return fmt.Errorf("%s: its query is not that of the documents before it, and -together makes one summary",
			next.Place)
	}
	for i, source := range next.sources {
		source.Name = next.Place
		if next.several {
			source.Name += ": " + next.sources[i].Name
		}
		r.add(source, next.offsets[i])
	}
	r.query = next.query
	return nil
}

func (c requestReader) readFile(ctx context.Context, path string, take func(summaryRequest) error) error {
	in, err := c.env.In.Open(ctx, path)
	if err != nil {
		return err
	}
	defer in.Close()
	if in.HoldsRecords() {
		return c.readRecords(in, path, take)
	}
	format, err := c.format.of(path)
	if err != nil {
		return err
	}
	whole, err := corpus.Whole(in, format)
	if err != nil {
		return err
	}
	r := summaryRequest{Document: corpus.Document{Place: in.Name()}, file: path}
	r.add(c.source(whole.Text, format), whole.Offset)
	return take(r)
}

// maxBadStart is how many records at the start of a file may be malformed or lack a field. With
// that many, the file or the field's name is wrong, and every other record would fail too.
const maxBadStart = 5

func (c requestReader) readRecords(in *textio.Reader, path string, take func(summaryRequest) error) error {
	records, unreadable := 0, 0
	for record, err := range in.Records() {
		if err != nil && !textio.IsBadRecord(err) {
			return err
		}
		var r summaryRequest
		if err == nil {
			r, err = c.request(record, c.format.Format)
		}
		_, lacksField := errors.AsType[*textio.NoFieldError](err)
		if lacksField && in.NamedAsTable() {
			return err // every row has the same columns
		}
		records++
		if lacksField || textio.IsBadRecord(err) {
			unreadable++
		}
		if records == maxBadStart && unreadable == records {
			return fmt.Errorf("%w; none of the first %d records could be read, so the rest are left", err, records)
		}
		r.file = path
		r.inBatch = true
		r.fault = err
		if err := take(r); err != nil {
			return err
		}
	}
	if records == 0 {
		c.env.Log.Warnf("%s holds no records", in.Name())
	}
	return nil
}

// source splits text itself under -lines, and under "-format text", which leaves nothing to be guessed.
func (c requestReader) source(text string, format document.Format) plumb.SummarySource {
	source := plumb.SummarySource{Text: text, Format: format}
	var doc extractive.Document
	switch {
	case *c.Lines:
		doc = extractive.FromLines(text)
	case c.format.given && format == document.Text:
		doc, _ = c.splitter.Split(text) // its settings have been checked
	default:
		return source
	}
	source.Sentences = doc.Sentences
	if source.Sentences == nil {
		source.Sentences = []extractive.Sentence{}
	}
	return source
}

func (c requestReader) request(record textio.Record, format document.Format) (r summaryRequest, err error) {
	r.Document, err = c.Details(record)
	if err != nil {
		return r, err
	}
	if c.env.Flags.IsSet("query-field") || record.Has(*c.queryField) {
		r.query, err = record.Text(*c.queryField)
		if err != nil {
			return r, err
		}
		r.query = strings.TrimSpace(r.query)
	}
	field := *c.ArticleField
	if record.Has("articles") && !c.env.Flags.IsSet("article-field") && !record.Has(field) {
		field = "articles"
	}
	r.several = field == "articles"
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
