package plumb

import (
	"context"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/translate"
)

// A Translation is a document in another language.
type Translation struct {
	Text      string     `json:"text"`
	Sentences []Sentence `json:"sentences"`
	// Warnings holds those about the model, and then those of all the sentences.
	Warnings []Warning `json:"warnings,omitempty"`
}

// A Sentence is one sentence of a document with its translation, both without markup.
type Sentence struct {
	Source string `json:"source"`
	Text   string `json:"text"`
	Start  int    `json:"start"` // of the source in the document, in bytes
	End    int    `json:"end"`
	// Confidence is that of a [Result]. It is 0 for a sentence that was left as it was.
	Confidence float64   `json:"confidence"`
	Warnings   []Warning `json:"warnings,omitempty"`
}

// translateSettings are the settings that only Translate has.
type translateSettings struct {
	format     document.Format
	glossaries []glossary
	progress   func(done, total int)
}

// Format says what markup the text of [Generator.Translate] has. The default is none.
func Format(f document.Format) Option {
	return Option{"Format", opening | translating, func(s *settings) { s.format = f }}
}

// Progress tells report how many bytes of the document [Generator.Translate] has done, on the caller's goroutine.
func Progress(report func(done, total int)) Option {
	return Option{"Progress", translating, func(s *settings) { s.progress = report }}
}

// Translate translates a document of any length, sentence by sentence, and keeps
// its layout. Code, addresses, placeholders and characters that the model lacks
// come through untouched. Links and emphasis move with their words.
//
// A translation that is empty, loops, is far too short or long, or lacks a
// placeholder or a term of the [Glossary] is searched for again. What stays
// doubtful has a warning, and where nothing usable is found the sentence stays as it was.
//
// After an error, the Translation holds the paragraphs that were finished.
func (g *Generator) Translate(ctx context.Context, text string, opts ...Option) (Translation, error) {
	call, err := g.newTranslationCall(ctx, "Translate", opts)
	if err != nil {
		return Translation{}, err
	}
	s := call.settings
	if s.format == document.Mail {
		return Translation{}, failf(ErrOption,
			"%v is mail, which cannot be translated in place: give its body as text or html", optionName("Format"))
	}
	doc, err := document.Parse(text, s.format)
	if err != nil {
		return Translation{}, failf(ErrOption, "%v: %v", optionName("Format"), err)
	}
	options := translate.Options{From: call.from, To: call.to, Batch: call.batch, Stream: s.stream, Progress: s.progress}
	for _, g := range s.glossaries {
		options.Glossaries = append(options.Glossaries, g.index)
	}
	found, err := translate.Document(ctx, call.model, doc, options)
	return newTranslation(found, call.warnings), err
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
