package plumb

import (
	"cmp"
	"errors"
	"net/mail"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/extractive"
)

// A readSentence is a sentence of a source, as a policy sees it too.
type readSentence struct {
	SummarySentence
	line   string // Text, after the speaker's name
	barred bool   // a heading or a quotation in plain text
}

func (s *readSentence) isBarred() bool { return s.barred }

// read adds the sentences of a source.
func (s *summarizing) read(i int) error {
	source, before := s.sources[i], len(s.sentences)
	if source.Sentences != nil {
		for _, sentence := range source.Sentences {
			s.add(i, sentence, "")
		}
		return nil
	}
	format := cmp.Or(source.Format, s.opts.Format)
	if format == document.Text {
		if format = evidentFormat(source.Text); format != document.Text {
			s.warn("%sthe text is read as %v, since it begins as such", s.label(i), format)
		}
	}
	if format != document.Mail && !utf8.ValidString(source.Text) {
		s.warn("%sthe text is not valid UTF-8, so words may be misread", s.label(i))
	}
	s.notNews, s.isMarkdown = s.notNews || format == document.Mail, s.isMarkdown || format == document.Markdown

	parsed, err := s.parse(source.Text, format)
	switch {
	case errors.Is(err, document.ErrNoArticle):
		s.warn("%sthe page has no article", s.label(i))
		return nil
	case err != nil:
		return err
	case format == document.Text:
		s.addPlain(i, parsed)
		return nil
	}
	if s.addRuns(i, parsed, format); len(s.sentences) == before {
		s.warn("%sthe %v has no prose of its own", s.label(i), format)
	}
	return nil
}

func (s *summarizing) parse(text string, format document.Format) (*document.Document, error) {
	if format == document.HTML && s.opts.ReadPage != nil {
		return s.opts.ReadPage(text)
	}
	if format == document.Mail && !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // MIME knows no bare CR; offsets stay as they are
	}
	return document.Parse(text, format)
}

var pageOpening = regexp.MustCompile(`(?is)^\s*(<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(!doctype\s+html|html[\s>])`)

// evidentFormat returns HTML or Mail for a text that could be nothing else, and otherwise Text.
func evidentFormat(text string) document.Format {
	const longestHeader = 64 << 10
	head := strings.TrimPrefix(text[:min(len(text), longestHeader)], "\uFEFF")
	if pageOpening.MatchString(head) {
		return document.HTML
	}
	if m, err := mail.ReadMessage(strings.NewReader(head)); err == nil && m.Header.Get("From") != "" &&
		(m.Header.Get("To") != "" || m.Header.Get("Subject") != "") {
		return document.Mail
	}
	return document.Text
}

func (s *summarizing) add(source int, sentence extractive.Sentence, speaker string) *readSentence {
	added := &readSentence{line: sentence.Text, SummarySentence: SummarySentence{
		Text: sentence.Text, Start: sentence.Start, End: sentence.End, Speaker: speaker,
		Source: source, Name: s.sources[source].Name, Index: len(s.sentences),
	}}
	if speaker != "" {
		added.line, s.notNews = speaker+": "+sentence.Text, true
	}
	s.sentences = append(s.sentences, added)
	return added
}

// addPlain adds every sentence of plain text, so that indices are those of [extractive.Split].
func (s *summarizing) addPlain(source int, parsed *document.Document) {
	runs, first, anyOpen := parsed.Runs, len(s.sentences), false
	for _, span := range s.splitter.Split(parsed.Source) {
		for len(runs) > 0 && runs[0].End <= span.Start {
			runs = runs[1:]
		}
		var run document.Run
		if len(runs) > 0 && runs[0].Start < span.End {
			run = runs[0]
		}
		added := s.add(source, extractive.Sentence{Text: parsed.Source[span.Start:span.End], Start: span.Start, End: span.End}, run.Speaker)
		if span.Start < run.Start && strings.Contains(parsed.Source[span.Start:run.Start], run.Speaker) {
			added.line = added.Text // which has the name already
		}
		added.barred = run.Kind > document.Cell
		anyOpen = anyOpen || !added.barred
	}
	for _, added := range s.sentences[first:] {
		added.barred = added.barred && anyOpen
	}
}

// addRuns adds the sentences of a marked-up text's own statements.
func (s *summarizing) addRuns(source int, parsed *document.Document, format document.Format) {
	// Tables hold data, unless a page is laid out with them, or a query asks for data.
	var bytes [document.Cell + 1]int
	for _, run := range parsed.Runs {
		if run.Kind <= document.Cell {
			bytes[run.Kind] += len(run.Text)
		}
	}
	const aParagraph = 200
	skipsCells := s.opts.Query == "" && bytes[document.Paragraph] > min(aParagraph, bytes[document.Cell]) && 10*bytes[document.Paragraph] > bytes[document.Cell]

	first, inBackMatter := len(s.sentences), false
	for r, run := range parsed.Runs {
		if run.Kind == document.Heading && format == document.Markdown && s.opts.Query == "" {
			inBackMatter = len(s.sentences) > first && backMatter.MatchString(run.Text)
		}
		if inBackMatter || run.Kind > document.Cell || run.Kind == document.Cell && skipsCells || !hasOwnWords(run) {
			continue
		}
		offset := 0
		for line := range strings.Lines(run.Text) {
			for _, span := range s.splitter.Split(line) {
				start, end := parsed.Span(r, offset+span.Start, offset+span.End)
				s.add(source, extractive.Sentence{Text: line[span.Start:span.End], Start: start, End: end}, run.Speaker)
			}
			offset += len(line)
		}
	}
}

// hasOwnWords reports whether a run is more than code, images and addresses.
func hasOwnWords(run document.Run) bool {
	for _, part := range run.Parts {
		if part.Kind == document.Prose && strings.TrimSpace(part.Text) != "" {
			return true
		}
	}
	return false
}
