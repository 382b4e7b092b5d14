package plumb

import (
	"cmp"
	"errors"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/extractive"
)

// A readSentence is a sentence of a source. It is small, since a text may have a great many.
type readSentence struct {
	line          string // as a policy sees it: with its speaker's name
	start, end    int
	turn          *summaryTurn // nil outside a transcript
	source, index int32
	affinity      float32
	barred        bool // a heading or a quotation in plain text
}

// A summaryTurn says who spoke a sentence, and how many bytes of its line were added to say so.
type summaryTurn struct {
	speaker string
	added   int
}

func (s *readSentence) isBarred() bool { return s.barred }

// read adds the sentences of a source.
func (s *summarizing) read(i int) error {
	source, before := s.sources[i], len(s.sentences)
	if source.Sentences != nil {
		s.sentences = slices.Grow(s.sentences, len(source.Sentences))
		for _, sentence := range source.Sentences {
			s.add(i, sentence)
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
	if format == document.Text {
		return s.addPlain(i)
	}

	parsed, err := s.parse(source.Text, format)
	switch {
	case errors.Is(err, document.ErrNoArticle):
		s.warn("%sthe page has no article", s.label(i))
		return nil
	case err != nil:
		return err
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

func (s *summarizing) add(source int, sentence extractive.Sentence) *readSentence {
	added := &readSentence{line: sentence.Text, start: sentence.Start, end: sentence.End, source: int32(source), index: int32(len(s.sentences))}
	s.sentences = append(s.sentences, added)
	return added
}

// setSpeaker puts the speaker, if there is one, before a sentence that is not yet named.
func (s *summarizing) setSpeaker(sentence *readSentence, speaker string, named bool) {
	if speaker == "" {
		return
	}
	if sentence.turn, s.notNews = (&summaryTurn{speaker: speaker}), true; !named {
		sentence.line, sentence.turn.added = speaker+": "+sentence.line, len(speaker)+len(": ")
	}
}

func (s *summarizing) export(sentence *readSentence) SummarySentence {
	out := SummarySentence{
		Text: sentence.line, Start: sentence.start, End: sentence.end, Affinity: sentence.affinity,
		Source: int(sentence.source), Name: s.sources[sentence.source].Name, Index: int(sentence.index),
	}
	if turn := sentence.turn; turn != nil {
		out.Text, out.Speaker = out.Text[turn.added:], turn.speaker
	}
	return out
}

// addPlain adds every sentence of plain text, so that indices are those of [extractive.Split].
// Most texts have no speakers or marks, and their headings are looked for only if one may have been picked.
func (s *summarizing) addPlain(source int) error {
	text, first := s.sources[source].Text, len(s.sentences)
	spans := s.splitter.Split(text)
	s.sentences = slices.Grow(s.sentences, len(spans))
	for _, span := range spans {
		s.add(source, extractive.Sentence{Text: text[span.Start:span.End], Start: span.Start, End: span.End})
	}
	added := s.sentences[first:]
	if hasLineMarks(text) {
		return s.markPlain(added)
	}
	s.unmarked = append(s.unmarked, added)
	return nil
}

// hasLineMarks reports whether a line of text may be quoted or a marked heading, or two may begin with a speaker.
func hasLineMarks(text string) bool {
	const longestName = 160
	colons := 0
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimLeft(line, "\uFEFF \t")
		if head := line[:min(len(line), longestName)]; strings.Contains(head, ":") || strings.Contains(head, "：") {
			colons++
		}
		if colons > 1 || strings.IndexAny(line[:min(len(line), 1)], ">#<") == 0 {
			return true
		}
	}
	return false
}

// mayBeHeading reports whether a sentence lacks the commonest endings.
func (s *readSentence) mayBeHeading() bool {
	last, _ := utf8.DecodeLastRuneInString(s.line)
	return !strings.ContainsRune(`.!?"”。`, last)
}

// markPlain finds the speakers, headings and quotations among the sentences of one plain text.
func (s *summarizing) markPlain(sentences []*readSentence) error {
	if len(sentences) == 0 {
		return nil
	}
	parsed, err := document.Parse(s.sources[sentences[0].source].Text, document.Text)
	if err != nil {
		return err
	}
	runs, anyOpen := parsed.Runs, false
	for _, sentence := range sentences {
		for len(runs) > 0 && runs[0].End <= sentence.start {
			runs = runs[1:]
		}
		if len(runs) > 0 && runs[0].Start < sentence.end {
			run := runs[0]
			s.setSpeaker(sentence, run.Speaker, sentence.start < run.Start && strings.Contains(parsed.Source[sentence.start:run.Start], run.Speaker))
			sentence.barred = run.Kind > document.Cell
		}
		anyOpen = anyOpen || !sentence.barred
	}
	for _, sentence := range sentences {
		sentence.barred = sentence.barred && anyOpen
	}
	return nil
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
		offset, text := 0, withoutStruck(parsed.Source, run)
		for line := range strings.Lines(text) {
			for _, span := range s.splitter.Split(line) {
				start, end := parsed.Span(r, offset+span.Start, offset+span.End)
				sentence := extractive.Sentence{Text: line[span.Start:span.End], Start: start, End: end}
				if text != run.Text {
					sentence.Text = strings.Join(strings.Fields(sentence.Text), " ")
				}
				s.setSpeaker(s.add(source, sentence), run.Speaker, false)
			}
			offset += len(line)
		}
	}
}

var strikes = regexp.MustCompile(`(?i)^(~|<(del|s|strike)[\s>])`)

// withoutStruck returns a run's Text with spaces for what is struck out, which its author no longer says.
func withoutStruck(source string, run document.Run) string {
	var text strings.Builder
	depth := 0 // of the parts open since a strike began
	for _, part := range run.Parts {
		switch {
		case part.Kind == document.Open && (depth > 0 || strikes.MatchString(source[part.Start:part.End])):
			depth++
		case part.Kind == document.Close && depth > 0:
			depth--
		case depth > 0:
			text.WriteString(strings.Repeat(" ", len(part.Text)))
		default:
			text.WriteString(part.Text)
		}
	}
	return text.String()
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
