// Package translate translates documents with a [Model] that knows only plain sentences.
//
// Only words reach the model, and nothing that it writes is used unchecked. A run of a document goes through
// these steps, each with a file of its own:
//
//   - read.go cuts it into pieces: words, and all that is held back from the model.
//   - segment.go groups those into sentences. In each, a marker such as X1 stands for what is held back.
//   - draft.go asks the model, checks the answer, and searches again against its flaws.
//   - place.go puts the markup into the translation. Where it cannot, sentence.go goes piece by piece.
//   - passage.go makes the run's new parts, and job.go has package document check and write them.
//
// A sentence that fails a step twice stays as it was, with a warning.
package translate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/text/sentence"
)

// Options are the settings of a translation. The zero value is useful.
type Options struct {
	From, To   string // the languages, in the model's own codes
	Glossaries []Glossary
	Batch      int           // how many sentences the model searches together
	Journal    io.ReadWriter // of the model's replies, which are read from it and added to it

	// These tell of each document in turn.
	Stream   func(piece string)
	Progress func(done, total int)
}

// A Source is a document to translate.
type Source struct {
	Text   string
	Format document.Format
	Skip   bool // whether it is only read for its links to the others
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

// A translator is one call of All.
type translator struct {
	model    Model
	opts     Options
	splitter sentence.Splitter
	target   document.Target
	replies  replies

	yield  func(Translation, error) bool
	jobs   []*job     // that are begun and not yet yielded
	window []*segment // the sentences that wait for the model
	size   int        // of a full window
}

// Windows start small, so that output begins at once, and grow, so that batches are full.
const firstWindow, batchesPerWindow = 8, 4

// errStopped ends the work when the caller wants no more.
var errStopped = errors.New("stopped")

// All yields the translation of each source, in order, and searches sentences of several together.
// A source that cannot be read or written yields an [ErrDocument], and the rest go on. Any other
// error is the last thing yielded, with what was finished of the document under way.
func All(ctx context.Context, model Model, sources []Source, opts Options) iter.Seq2[Translation, error] {
	return func(yield func(Translation, error) bool) {
		t := &translator{model: model, opts: opts, yield: yield, size: firstWindow}
		splitter, _ := sentence.New(opts.From, nil) // a code of the model's own gets the rules for all languages
		t.splitter = splitter.Until(ctx)
		t.target = document.Target{Language: languageTag(opts.To), Anchors: anchorsOf(ctx, sources)}
		t.replies.known = map[string]*Reply{}
		if err := t.run(ctx, sources); err != nil && !errors.Is(err, errStopped) {
			t.fail(err)
		}
	}
}

// fail yields the documents that are whole, and then err with what is finished of the next.
func (t *translator) fail(err error) {
	for i, j := range t.jobs {
		isUnfinished := func(p *passage) bool { return !p.isFinished() }
		if i == len(t.jobs)-1 || slices.ContainsFunc(j.waiting, isUnfinished) { // the last may not be read to its end
			t.yield(t.abandon(j), err)
			return
		}
		j.takeUnmended(len(j.waiting))
		if !t.yield(t.finish(j)) {
			return
		}
	}
	t.yield(Translation{}, err)
}

// anchorsOf returns the fragments that the sources' links name, since those may lead to each other's headings.
func anchorsOf(ctx context.Context, sources []Source) []string {
	if len(sources) < 2 {
		return nil
	}
	var anchors []string
	for _, s := range sources {
		if doc, err := document.ParseContext(ctx, s.Text, s.Format); err == nil { // its job reports an error
			anchors = append(anchors, doc.Anchors()...)
		}
	}
	slices.Sort(anchors)
	return slices.Compact(anchors)
}

func (t *translator) run(ctx context.Context, sources []Source) error {
	if t.opts.Journal != nil {
		if err := t.replies.resume(t.opts.Journal, t.opts.From, t.opts.To); err != nil {
			return err
		}
	}
	for _, source := range sources {
		j := t.newJob(ctx, source)
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("plumb: %w", err)
		}
		t.jobs = append(t.jobs, j)
		for run := range j.runCount {
			if err := t.add(ctx, j, run); err != nil {
				return err
			}
		}
	}
	return t.flush(ctx)
}

// add reads a run, and translates each window that its sentences fill.
func (t *translator) add(ctx context.Context, j *job, run int) error {
	p := t.readPassage(ctx, j, run)
	if err := ctx.Err(); err != nil { // the passage may then be cut short
		return fmt.Errorf("plumb: %w", err)
	}
	j.waiting = append(j.waiting, p)
	for _, s := range p.sentences {
		t.window = append(t.window, s)
		if len(t.window) < t.size {
			continue
		}
		if err := ctx.Err(); err != nil { // the model would not see it if all the replies are known
			return fmt.Errorf("plumb: %w", err)
		}
		if err := t.flush(ctx); err != nil {
			return err
		}
	}
	return nil
}

// flush translates the window, and yields the documents that are then whole.
func (t *translator) flush(ctx context.Context) error {
	if err := t.translateSentences(ctx, t.window); err != nil {
		return err
	}
	t.window = t.window[:0]
	t.size = min(2*t.size, max(firstWindow, batchesPerWindow*t.opts.Batch))
	for len(t.jobs) > 0 {
		j := t.jobs[0]
		if err := t.advance(ctx, j); err != nil {
			return err
		}
		if len(j.runs) < j.runCount {
			return nil
		}
		t.jobs = t.jobs[1:]
		if !t.yield(t.finish(j)) {
			return errStopped
		}
	}
	return nil
}
