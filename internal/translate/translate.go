// Package translate translates documents with a [Model] that knows only plain sentences.
package translate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/text/sentence"
)

// Options are the settings of a translation.
type Options struct {
	From, To   string // the languages, or ""
	Glossaries []Glossary
	Batch      int // how many sentences the model searches together
	Stream     func(piece string)
	Progress   func(done, total int)
}

// A Translation is a document in another language.
type Translation struct {
	Text      string
	Sentences []Sentence
}

// A Sentence is one sentence of a document with its translation, both without markup.
type Sentence struct {
	Source, Text string
	Start, End   int // of the source in the document, in bytes
	Confidence   float64
	Warnings     []Warning
}

// Document translates doc. After an error, the Translation holds the paragraphs that were finished.
func Document(ctx context.Context, model Model, doc *document.Document, opts Options) (Translation, error) {
	t := &translator{model: model, glossaries: opts.Glossaries, batch: opts.Batch, doc: doc}
	t.send, t.progress = opts.Stream, opts.Progress
	t.known = map[request]*rendering{}
	t.splitter, _ = sentence.New(opts.From, nil) // a code of the model's own gets the rules for all languages
	err := t.translateAll(ctx)
	t.result.Text = t.text.String()
	return t.result, err
}

// A translator is one call of Document.
type translator struct {
	model      Model
	glossaries []Glossary
	batch      int
	send       func(piece string)
	progress   func(done, total int)
	splitter   sentence.Splitter
	known      map[request]*rendering

	doc     *document.Document
	written int // the bytes of the source that text stands for
	text    strings.Builder
	result  Translation
}

const firstWindow, batchesPerWindow = 8, 4

// translateAll works through the sentences a window at a time. Windows start
// small, so that output begins at once, and grow, so that batches are full.
func (t *translator) translateAll(ctx context.Context) error {
	var waiting []*passage // read, and not yet written
	var window []*segment
	size := firstWindow
	flush := func() error {
		if err := t.translateSegments(ctx, window); err != nil {
			return err
		}
		for len(waiting) > 0 && waiting[0].translated() {
			t.writePassage(waiting[0])
			waiting = waiting[1:]
		}
		if len(window) > 0 {
			t.report(window[len(window)-1].pair.End)
		}
		window, size = window[:0], min(2*size, max(firstWindow, batchesPerWindow*t.batch))
		return nil
	}
	for run := range t.doc.Runs {
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("plumb: %w", err)
		}
		p := t.readPassage(ctx, run)
		waiting = append(waiting, p)
		for _, s := range p.segments {
			if window = append(window, s); len(window) >= size {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	if err := flush(); err != nil {
		return err
	}
	t.put(t.doc.Source[t.written:])
	t.report(len(t.doc.Source))
	return nil
}

func (t *translator) writePassage(p *passage) {
	for _, s := range p.segments {
		t.result.Sentences = append(t.result.Sentences, s.pair)
	}
	run := t.doc.Runs[p.run]
	text := t.doc.Source[run.Start:run.End]
	if slices.ContainsFunc(p.segments, func(s *segment) bool { return s.pair.Text != s.pair.Source }) {
		text = t.doc.Render(p.run, p.assemble(t.doc.Source))
	}
	t.put(t.doc.Source[t.written:run.Start] + text)
	t.written = run.End
}

func (t *translator) put(piece string) {
	if t.text.WriteString(piece); t.send != nil && piece != "" {
		t.send(piece)
	}
}

func (t *translator) report(done int) {
	if t.progress != nil {
		t.progress(done, len(t.doc.Source))
	}
}
