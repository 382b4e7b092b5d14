package translate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/plumb/plumb/document"
)

// A job is one document on its way to a Translation.
type job struct {
	doc         *document.Document // nil if it is skipped, or cannot be read
	isCatalogue bool
	runCount    int
	err         error // of reading or writing it

	runs      [][]document.Part // the new parts of the first runs
	sentences [][]Sentence      // of each of those
	waiting   []*passage        // the runs after them, as far as they are read

	sent     int // the bytes of output that were streamed
	sentUpTo int // the bytes of the source that those stand for
	progress int // as last reported
}

// ErrDocument is wrapped by the error for a source that cannot be read or written in its format.
var ErrDocument = errors.New("plumb: the document cannot be translated")

func (t *translator) newJob(ctx context.Context, source Source) *job {
	switch {
	case source.Skip:
		return &job{}
	case source.Format == document.Mail || source.Format == document.Mailbox:
		return &job{err: errors.New("mail is not rewritten in place: give its body as text or html")}
	}
	doc, err := document.ParseContext(ctx, source.Text, source.Format)
	if err != nil {
		return &job{err: err}
	}
	if _, err := doc.Rewrite(nil, t.target); err != nil { // it would fail after the work as well
		return &job{err: err}
	}
	isCatalogue := source.Format == document.PO || source.Format == document.JSON
	j := &job{doc: doc, isCatalogue: isCatalogue, runCount: len(doc.Runs)}
	if err := t.checkSize(ctx, j); err != nil {
		return &job{err: err}
	}
	return j
}

// languageTag returns the BCP 47 tag for a model's code, such as de for deu_Latn or de_DE, or "".
func languageTag(code string) string {
	tag, err := language.Parse(strings.TrimSuffix(code, "_XX")) // mBART's name for no region
	if err != nil || tag.IsRoot() {
		return ""
	}
	base, script, _ := tag.Raw()
	plain := language.Make(base.String())
	if usual, _ := plain.Script(); script == usual && strings.Contains(code, "_") {
		return plain.String()
	}
	return tag.String()
}

// advance takes the finished passages of a job into its runs, and tells the caller how far it is.
func (t *translator) advance(ctx context.Context, j *job) error {
	for len(j.waiting) > 0 && j.waiting[0].isFinished() {
		if err := t.mend(ctx, j.waiting[0]); err != nil {
			return err
		}
		j.takePassage()
	}
	if len(j.runs) == j.runCount {
		return nil
	}
	done := 0
	if n := len(j.runs); n > 0 {
		done = j.doc.Runs[n-1].End
	}
	// Each write costs time in proportion to the whole document, so a long one has a bounded number.
	const mostWrites = 32
	if t.opts.Stream != nil && done-j.sentUpTo > min(j.sentUpTo, len(j.doc.Source)/mostWrites) {
		j.sentUpTo = done
		t.write(j)
	}
	if len(j.waiting) > 0 {
		done = max(done, j.waiting[0].translatedUpTo())
	}
	t.report(j, done)
	return nil
}

const damagesMarkup = "would change the document's structure"

// mend translates again, with their markup left in its order, the sentences of a finished
// passage that would damage the document.
func (t *translator) mend(ctx context.Context, p *passage) error {
	damaging := p.damaging()
	for _, s := range damaging {
		s.outcome = nil
		s.piecewise = true
	}
	if len(damaging) == 0 {
		return nil
	}
	if err := t.translateSentences(ctx, damaging); err != nil {
		return err
	}
	p.rejectDamaging()
	return nil
}

// takePassage moves the first waiting passage to the runs.
func (j *job) takePassage() {
	p := j.waiting[0]
	j.waiting = j.waiting[1:]
	j.runs = append(j.runs, p.parts())
	j.sentences = append(j.sentences, p.report())
}

// takeUnmended takes n passages when the model can no longer be asked.
func (j *job) takeUnmended(n int) {
	for range n {
		j.waiting[0].rejectDamaging()
		j.takePassage()
	}
}

// write returns as much of the translation as a job's runs settle, and streams what is new of that.
// Package document compares the whole with its source, and leaves alone a run that would damage it.
func (t *translator) write(j *job) string {
	if j.err != nil {
		return ""
	}
	out, err := j.doc.Rewrite(j.runs, t.target)
	if err != nil {
		j.err = err
		return ""
	}
	for _, run := range out.Broken {
		j.runs[run] = nil
		for i, s := range j.sentences[run] {
			j.sentences[run][i] = s.withOutcome(rejected(WarnLayout, damagesMarkup), s.Source)
		}
	}
	text := out.Text
	if len(j.runs) < j.runCount {
		text = text[:out.Done]
	}
	if t.opts.Stream != nil && len(text) > j.sent {
		t.opts.Stream(text[j.sent:])
		j.sent = len(text)
	}
	return text
}

func (t *translator) report(j *job, done int) {
	j.progress = max(j.progress, done)
	if t.opts.Progress != nil {
		t.opts.Progress(j.progress, len(j.doc.Source))
	}
}

// finish returns the result of a job whose runs are all there.
func (t *translator) finish(j *job) (Translation, error) {
	if j.doc == nil && j.err == nil {
		return Translation{}, nil
	}
	text := t.write(j)
	if j.err != nil {
		return Translation{}, fmt.Errorf("%w: %w", ErrDocument, j.err)
	}
	t.report(j, len(j.doc.Source))
	return Translation{text, slices.Concat(j.sentences...)}, nil
}

// abandon returns what is finished of a job that cannot go on. Its text ends with the last run that
// has a translated sentence, and the sentences before that which have none stand in their source.
func (t *translator) abandon(j *job) Translation {
	if j.doc == nil {
		return Translation{}
	}
	begun := 0
	for i, p := range j.waiting {
		if slices.ContainsFunc(p.sentences, (*segment).isTranslated) {
			begun = i + 1
		}
	}
	j.takeUnmended(begun)
	text := t.write(j)
	return Translation{text, slices.Concat(j.sentences...)}
}
