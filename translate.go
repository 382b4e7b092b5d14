package plumb

import (
	"context"
	"io"
	"iter"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/translate"
)

// A Translation is a document in another language.
type Translation struct {
	Text string `json:"text"`
	// Sentences are in the order of the source. One may lie within another, as the
	// description of an image does, or an arm of an ICU plural.
	Sentences []Sentence `json:"sentences"`
	// Warnings holds those about the model, and then those of all the sentences.
	Warnings []Warning `json:"warnings,omitempty"`
}

// A Sentence is one sentence of a document with its translation, both without the markup of its format.
type Sentence struct {
	Source string `json:"source"`
	Text   string `json:"text"`
	Start  int    `json:"start"` // of the source in the document, in bytes
	End    int    `json:"end"`
	// Confidence is that of a [Result]. It is 0 for a sentence that was left as it was.
	Confidence float64   `json:"confidence"`
	Warnings   []Warning `json:"warnings,omitempty"`
}

// A Source is one of the documents of [Generator.TranslateAll].
type Source struct {
	Text   string
	Format document.Format
	// Skip is for a page that is translated already. Its Translation is empty, but
	// its links to the headings of the other pages are kept working.
	Skip bool
}

// ErrDocument is wrapped by the error for a document that is not valid in its format, or whose format
// cannot be translated, as that of mail cannot.
var ErrDocument = translate.ErrDocument

// translateSettings are the settings that only translating has.
type translateSettings struct {
	format     document.Format
	glossaries []glossary
	progress   func(done, total int)
	journal    io.ReadWriter
}

// Format says what markup the text of [Generator.Translate] has. The default is none.
func Format(f document.Format) Option {
	return Option{"Format", opening | translating, func(s *settings) { s.format = f }}
}

// Progress tells report how many bytes of the document [Generator.Translate] has done, on the caller's goroutine.
func Progress(report func(done, total int)) Option {
	return Option{"Progress", translating, func(s *settings) { s.progress = report }}
}

// Journal lets a translation go on after an interrupt. The call reads file to its end, and then adds
// a line of JSON for each answer of the model as it comes. It does not ask the model again what the
// file has an answer to, so a document that was edited costs only its new sentences.
//
// A journal holds the text of the sentences. It is for one model with one set of options, and one call at a time.
func Journal(file io.ReadWriter) Option {
	return Option{"Journal", translating, func(s *settings) { s.journal = file }}
}

// Translate translates a document of any length, sentence by sentence, and keeps its structure.
// Only words and ordinary punctuation reach the model. All else comes through untouched: code, addresses,
// placeholders, formulas, and characters that the model lacks. Links and emphasis move with their words.
//
// Each translation is checked, and searched for again if it fails. A sentence whose translation would still
// lose a number or a placeholder, or change the document's structure, stays as it was. That and any
// lesser doubt gives a warning.
//
// After an error, the Translation holds every sentence that was finished, and its Text ends with
// the last paragraph that has one.
func (g *Generator) Translate(ctx context.Context, text string, opts ...Option) (Translation, error) {
	call, err := g.newTranslationCall(ctx, "Translate", opts)
	if err != nil {
		return Translation{}, err
	}
	var translation Translation
	for only, failure := range call.all(ctx, []Source{{Text: text, Format: call.settings.format}}) {
		translation, err = only, failure
	}
	return translation, err
}

// TranslateAll is [Generator.Translate] for the pages of a site, or any documents, each in its own format.
// It searches the sentences of several together, translates a sentence that recurs once, and keeps
// links working that lead from one to a heading of another. [Stream] and [Progress] tell of each in turn.
//
// It yields a Translation and an error for each source, in order. An [ErrDocument] does not stop the rest.
// Any other error ends the sequence, and comes with what was finished of the document under way.
func (g *Generator) TranslateAll(ctx context.Context, sources []Source, opts ...Option) iter.Seq2[Translation, error] {
	return func(yield func(Translation, error) bool) {
		call, err := g.newTranslationCall(ctx, "TranslateAll", opts)
		if err != nil {
			yield(Translation{}, err)
			return
		}
		call.all(ctx, sources)(yield)
	}
}

func (c translationCall) all(ctx context.Context, sources []Source) iter.Seq2[Translation, error] {
	opts := translate.Options{
		From: c.from, To: c.to, Batch: c.batch,
		Journal: c.settings.journal, Stream: c.settings.stream, Progress: c.settings.progress,
	}
	for _, g := range c.settings.glossaries {
		opts.Glossaries = append(opts.Glossaries, g.index)
	}
	converted := make([]translate.Source, len(sources))
	for i, s := range sources {
		converted[i] = translate.Source(s)
	}
	return func(yield func(Translation, error) bool) {
		for found, err := range translate.All(ctx, c.model, converted, opts) {
			if !yield(newTranslation(found, c.warnings), err) {
				return
			}
		}
	}
}

func newTranslation(found translate.Translation, aboutModel []Warning) Translation {
	t := Translation{Text: found.Text, Sentences: make([]Sentence, len(found.Sentences))}
	t.Warnings = append(t.Warnings, aboutModel...)
	for i, s := range found.Sentences {
		var warnings []Warning
		for _, w := range s.Warnings {
			warnings = append(warnings, Warning{Kind: WarningKind(w.Kind), Text: w.Text})
		}
		t.Sentences[i] = Sentence{s.Source, s.Text, s.Start, s.End, s.Confidence, warnings}
		t.Warnings = append(t.Warnings, warnings...)
	}
	return t
}
