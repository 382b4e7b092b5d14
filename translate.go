package plumb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/text/sentence"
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
	s, err := g.defaults.with(translating, "Translate", opts)
	if err != nil {
		return Translation{}, err
	}
	t, err := g.newTranslator(ctx, s)
	if err != nil {
		return Translation{}, err
	}
	if t.doc, err = document.Parse(text, s.format); err != nil {
		return Translation{}, failf(ErrOption, "%v: %v", optionName("Format"), err)
	}
	err = t.translateAll(ctx)
	t.result.Text = t.text.String()
	return t.result, err
}

// A documentTranslator is one call of Translate.
type documentTranslator struct {
	*plan
	send     func(piece string)
	splitter sentence.Splitter
	longest  int // the most tokens that are translated as one sentence
	known    map[request]*rendering

	capitals []rune // see lostCapitals

	doc     *document.Document
	written int // the bytes of the source that text stands for
	text    strings.Builder
	result  Translation
}

func (g *Generator) newTranslator(ctx context.Context, s settings) (*documentTranslator, error) {
	if s.format == document.Mail {
		return nil, failf(ErrOption, "%v is mail, which cannot be translated in place: give its body as text or html", optionName("Format"))
	}
	t := &documentTranslator{send: s.stream, known: map[request]*rendering{}, result: Translation{Sentences: []Sentence{}}}
	var err error
	if t.plan, err = g.newPlan(ctx, s.forTranslating()); err != nil {
		return nil, err
	}
	switch {
	case t.prefix == "" && len(t.languages.Tasks) > 0:
		return nil, t.errNoTask()
	case t.prefix == "" && t.system == "" && t.continues:
		return nil, failf(ErrOption, "the model must be told to translate: give %v, or %v", optionName("To"), optionName("System"))
	}
	t.splitter, _ = sentence.New(t.from, nil) // a code of the model's own gets the rules for all languages
	frame, err := t.encodeInput(ctx, "")
	// Translators learn from sentences, and go astray on more than this even if it fits.
	const usual = 160
	if t.longest = min(usual, t.maxInput-len(frame), t.maxOutput/3*2); t.continues {
		t.longest = min(usual, (t.maxInput-len(frame))/3)
	}
	if err == nil && t.longest < 8 {
		err = failf(ErrTooLong, "what comes before each sentence has %d tokens, and the model takes at most %d", len(frame), t.maxInput)
	}
	for _, text := range t.warnings {
		t.result.Warnings = append(t.result.Warnings, Warning{WarnModel, text})
	}
	return t, err
}

// forTranslating leaves out the defaults that only Generate has.
func (s settings) forTranslating() settings {
	s.stream, s.start, s.required, s.choices, s.structure, s.noCopy = nil, "", nil, nil, nil, 0
	s.truncate, s.readSpecial, s.keepSpecial, s.stops = false, false, false, nil
	if s.sampling == nil && !s.consensus {
		s.tune = slices.Insert(slices.Clone(s.tune), 0, func(o *beam.Options) { o.Sampling = nil })
	}
	return s
}

// translateAll works through the sentences a window at a time. Windows start
// small, so that output begins at once, and grow, so that batches are full.
func (t *documentTranslator) translateAll(ctx context.Context) error {
	var waiting []*passage // read, and not yet written
	var window []*segment
	size := fitInputs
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
		window, size = window[:0], min(2*size, max(fitInputs, batchesPerWindow/2*t.batchSize()))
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

func (t *documentTranslator) writePassage(p *passage) {
	for _, s := range p.segments {
		t.result.Sentences, t.result.Warnings = append(t.result.Sentences, s.pair), append(t.result.Warnings, s.pair.Warnings...)
	}
	run := t.doc.Runs[p.run]
	text := t.doc.Source[run.Start:run.End]
	if slices.ContainsFunc(p.segments, func(s *segment) bool { return s.pair.Text != s.pair.Source }) {
		text = t.doc.Render(p.run, p.assemble(t.doc.Source))
	}
	t.put(t.doc.Source[t.written:run.Start] + text)
	t.written = run.End
}

func (t *documentTranslator) put(piece string) {
	if t.text.WriteString(piece); t.send != nil && piece != "" {
		t.send(piece)
	}
}

func (t *documentTranslator) report(done int) {
	if t.progress != nil {
		t.progress(done, len(t.doc.Source))
	}
}
