// Package corpus reads documents, and records of articles with their reference summaries.
package corpus

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/file/textio"
)

// A Reader is the flags that say how articles are read.
type Reader struct {
	ArticleField   *string
	ReferenceField *string
	Lines          *bool // whether a line is a sentence
	// Split, if set, finds the sentences of a record's article in place of [extractive.Split].
	Split func(ctx context.Context, text string) (extractive.Document, error)

	env *cli.Env
}

// NewReader declares -article-field, -highlights-field and -lines.
func NewReader(e *cli.Env) Reader {
	return Reader{
		ArticleField:   e.Flags.Field("article", "the article"),
		ReferenceField: e.Flags.Field("highlights", "the reference summary"),
		Lines:          e.Flags.Bool("lines", false, "articles have a sentence a line already"),
		env:            e,
	}
}

// A Document is an article with its origin, and its reference if it has one.
type Document struct {
	extractive.Sample
	Place string          // the file, and the line of a record
	ID    json.RawMessage // of a record that has one
}

// Samples reads whole files of records, each of which must have a reference.
func (r Reader) Samples(ctx context.Context, paths ...string) ([]extractive.Sample, error) {
	var all []extractive.Sample
	for _, path := range paths {
		samples, err := r.samplesOf(ctx, path)
		if err != nil {
			return nil, err
		}
		all = append(all, samples...)
	}
	return all, nil
}

func (r Reader) samplesOf(ctx context.Context, path string) ([]extractive.Sample, error) {
	in, err := r.env.In.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	bar := r.env.Log.Progress("reading "+in.Name(), 0)
	var samples []extractive.Sample
	for doc, err := range r.records(ctx, in, true) {
		if err != nil {
			return nil, err
		}
		r.WarnOfUnreadReference(doc)
		samples = append(samples, doc.Sample)
		bar.Add(1)
	}
	if len(samples) == 0 {
		return nil, in.Errorf(0, "it holds no documents")
	}
	return samples, nil
}

// Documents yields each record of the files that hold records, and the whole of
// each other file as plain text. Its caller stops at the first error.
func (r Reader) Documents(ctx context.Context, paths []string) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		for _, path := range cli.OrStdin(paths) {
			if !r.yieldFile(ctx, path, yield) {
				return
			}
		}
	}
}

func (r Reader) yieldFile(ctx context.Context, path string, yield func(Document, error) bool) (more bool) {
	in, err := r.env.In.Open(ctx, path)
	if err != nil {
		return yield(Document{}, err)
	}
	defer in.Close()
	if !in.HoldsRecords() {
		text, err := in.Text()
		return yield(Document{Sample: extractive.Sample{Document: r.split(text)}, Place: in.Name()}, err)
	}
	for doc, err := range r.records(ctx, in, false) {
		if !yield(doc, err) {
			return false
		}
	}
	return true
}

func (r Reader) records(ctx context.Context, in *textio.Reader, needsReference bool) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		for record, err := range in.Records() {
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				yield(Document{}, err)
				return
			}
			if !yield(r.document(ctx, record, needsReference)) {
				return
			}
		}
	}
}

func (r Reader) document(ctx context.Context, record textio.Record, needsReference bool) (Document, error) {
	parts, err := record.Texts(*r.ArticleField)
	if err != nil {
		return Document{}, err
	}
	doc, err := r.details(record, needsReference)
	switch {
	case err != nil:
		return doc, err
	case record.IsList(*r.ArticleField):
		doc.Document = extractive.FromSentences(parts)
	case *r.Lines || r.Split == nil:
		doc.Document = r.split(parts[0])
	default:
		doc.Document, err = r.Split(ctx, parts[0])
	}
	if err != nil {
		return doc, fmt.Errorf("%s: %w", doc.Place, err)
	}
	return doc, nil
}

// Details reads all of a record but its article.
func (r Reader) Details(record textio.Record) (Document, error) { return r.details(record, false) }

func (r Reader) details(record textio.Record, needsReference bool) (Document, error) {
	doc := Document{Place: fmt.Sprintf("%s: line %d", record.File, record.Line)}
	if needsReference || r.env.Flags.IsSet("highlights-field") || record.Has(*r.ReferenceField) {
		reference, err := record.Text(*r.ReferenceField)
		if err != nil {
			return doc, err
		}
		doc.Reference = reference
	}
	if !record.Has("id") {
		return doc, nil
	}
	err := record.Decode("id", &doc.ID)
	return doc, err
}

func (r Reader) split(text string) extractive.Document {
	if *r.Lines {
		return extractive.FromLines(text)
	}
	return extractive.Split(text)
}

// WarnOfUnreadReference warns, once, of a reference that the ASCII-only reward would mostly discard.
func (r Reader) WarnOfUnreadReference(doc Document) {
	if r.env.Flags.IsOn("unicode") {
		return
	}
	var letters, unread int
	for _, c := range doc.Reference {
		if unicode.IsLetter(c) {
			letters++
			if c >= utf8.RuneSelf {
				unread++
			}
		}
	}
	if 3*unread <= letters {
		return
	}
	var remedy string
	if r.env.Flags.Lookup("unicode") != nil {
		remedy = "; -unicode reads every script"
	}
	r.env.Log.WarnOnce("%s: the reference is scored by its ASCII letters alone%s", doc.Place, remedy)
}
