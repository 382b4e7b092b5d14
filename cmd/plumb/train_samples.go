package main

import (
	"context"
	"strconv"

	"github.com/plumb/plumb/extractive"
)

// A corpusReader reads whole files of articles with their reference summaries.
type corpusReader struct {
	env                *env
	article, reference *string
	lines              *bool
}

// corpusFlags declares the flags that say how such files are read.
func (e *env) corpusFlags() corpusReader {
	return corpusReader{
		env:       e,
		article:   e.fieldFlag("article", "the article"),
		reference: e.fieldFlag("highlights", "the reference summary"),
		lines:     e.flags.Bool("lines", false, "articles have a sentence a line already"),
	}
}

func (c corpusReader) read(ctx context.Context, paths ...string) (samples []extractive.Sample, err error) {
	for _, path := range paths {
		if samples, err = c.appendFile(ctx, samples, path); err != nil {
			return nil, err
		}
	}
	return samples, nil
}

func (c corpusReader) appendFile(ctx context.Context, samples []extractive.Sample, path string) ([]extractive.Sample, error) {
	in, err := c.env.open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	bar, before := c.env.progress("reading "+in.Name(), 0), len(samples)
	for record, err := range in.Records() {
		if err != nil {
			return nil, err
		}
		doc, err := c.document(record, true)
		if err != nil {
			return nil, err
		}
		c.adviseOnReference(doc)
		samples = append(samples, doc.Sample)
		if bar.add(1); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if len(samples) == before {
		return nil, in.Errorf(0, "it holds no documents")
	}
	return samples, nil
}

// requirePositive checks those of the named numeric flags that the command has.
// The library would take a zero for its default.
func (e *env) requirePositive(names ...string) error {
	for _, name := range names {
		if f := e.flags.Lookup(name); f != nil {
			if value, err := strconv.ParseFloat(f.Value.String(), 64); err != nil || !(value > 0) {
				return usagef("-%s is %s, want a positive number", name, f.Value)
			}
		}
	}
	return nil
}
