package main

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/file/textio"
)

// An inputDocument is a document with its origin, and its reference if it has one.
type inputDocument struct {
	extractive.Sample
	place string          // the file, and the line of a record
	id    json.RawMessage // of a record that has one
}

// documents yields each record of the files that hold JSON, and the whole of
// each other file. An error ends the sequence.
func (c corpusReader) documents(ctx context.Context, paths []string) iter.Seq2[inputDocument, error] {
	return func(yield func(inputDocument, error) bool) {
		for _, path := range orStdin(paths) {
			if !c.yieldFile(ctx, path, yield) {
				return
			}
		}
	}
}

func (c corpusReader) yieldFile(ctx context.Context, path string, yield func(inputDocument, error) bool) (more bool) {
	send := func(doc inputDocument, err error) bool {
		if err == nil {
			err = ctx.Err()
		}
		return yield(doc, err) && err == nil
	}
	in, err := c.env.open(ctx, path)
	if err != nil {
		return send(inputDocument{}, err)
	}
	defer in.Close()

	if !in.HoldsRecords() {
		c.env.adviseOnProse(path)
		text, err := in.Text()
		return send(inputDocument{Sample: extractive.Sample{Document: c.split(text)}, place: in.Name()}, err)
	}
	for record, err := range in.Records() {
		var doc inputDocument
		if err == nil {
			doc, err = c.document(record, c.env.isSet("highlights"+fieldFlagSuffix))
		}
		if !send(doc, err) {
			return false
		}
	}
	return true
}

func (c corpusReader) document(record textio.Record, needsReference bool) (inputDocument, error) {
	parts, err := record.Texts(*c.article)
	if err != nil {
		return inputDocument{}, err
	}
	doc, err := c.recordDetails(record, needsReference)
	if record.IsList(*c.article) {
		c.adviseOnList(doc, parts)
		doc.Document = extractive.FromSentences(parts)
	} else {
		doc.Document = c.split(parts[0])
	}
	return doc, err
}

// recordDetails reads all of a record but its text.
func (c corpusReader) recordDetails(record textio.Record, needsReference bool) (doc inputDocument, err error) {
	doc.place = fmt.Sprintf("%s: line %d", record.File, record.Line)
	if needsReference || record.Has(*c.reference) {
		if doc.Reference, err = record.Text(*c.reference); err != nil {
			return doc, err
		}
	}
	if record.Has("id") {
		err = record.Decode("id", &doc.id)
	}
	return doc, err
}

func (c corpusReader) split(text string) extractive.Document {
	if *c.lines {
		return extractive.FromLines(text)
	}
	return extractive.Split(text)
}
