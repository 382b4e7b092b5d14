package summarize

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

// readSentences are the sentences of all the sources. A text may have a great many,
// so what only some texts need stands apart, and policies read the list in place.
type readSentences struct {
	sentences []extractive.Sentence // as a policy sees them: with the speaker's name
	starts    []int                 // by source: its first sentence
	// These go by sentence, and may end early.
	turns  []summaryTurn
	barred []bool // a heading or a quotation in plain text
}

// A summaryTurn says who spoke a sentence, and how many bytes of its line were added to say so.
type summaryTurn struct {
	speaker string
	added   int
}

func (r *readSentences) isBarred(i int) bool { return i < len(r.barred) && r.barred[i] }

// lengthened returns list with zero values added, up to length n.
func lengthened[T any](list []T, n int) []T { return append(list, make([]T, n-len(list))...) }

// read adds the sentences of a source.
func (s *summarizing) read(i int) error {
	source, before := s.sources[i], len(s.sentences)
	s.starts = append(s.starts, before)
	if source.Sentences != nil {
		if before == 0 {
			s.sentences = slices.Clip(source.Sentences) // so that another source's go into a copy
		} else {
			s.sentences = append(s.sentences, source.Sentences...)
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
		if s.opts.Unordered {
			s.addItems(source.Text)
		} else {
			s.addPlain(source.Text)
		}
		return nil
	}

	parsed, err := s.parse(source.Text, format)
	switch {
	case errors.Is(err, document.ErrNoArticle):
		s.warn("%sthe page has no article", s.label(i))
		return nil
	case err != nil:
		return err
	}
	if s.addRuns(parsed, format); len(s.sentences) == before {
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
	if strings.HasPrefix(strings.TrimSpace(head), "<") && pageOpening.MatchString(head) {
		return document.HTML
	}
	if m, err := mail.ReadMessage(strings.NewReader(head)); err == nil && m.Header.Get("From") != "" &&
		(m.Header.Get("To") != "" || m.Header.Get("Subject") != "") {
		return document.Mail
	}
	return document.Text
}

// setSpeaker gives sentence i its speaker, if there is one, and puts that before it unless it is named already.
func (s *summarizing) setSpeaker(i int, speaker string, named bool) {
	if speaker == "" {
		return
	}
	s.turns, s.notNews = lengthened(s.turns, len(s.sentences)), true
	if s.turns[i].speaker = speaker; !named {
		s.sentences[i].Text, s.turns[i].added = speaker+": "+s.sentences[i].Text, len(speaker)+len(": ")
	}
}

func (s *summarizing) export(i int, affinities []float32) Sentence {
	sentence := s.sentences[i]
	after, _ := slices.BinarySearch(s.starts, i+1)
	out := Sentence{Text: sentence.Text, Start: sentence.Start, End: sentence.End, Source: after - 1, Name: s.sources[after-1].Name, Index: i}
	if i < len(affinities) {
		out.Affinity = affinities[i]
	}
	if i < len(s.turns) {
		out.Text, out.Speaker = out.Text[s.turns[i].added:], s.turns[i].speaker
	}
	return out
}

// addRuns adds the sentences of a marked-up text's own statements.
func (s *summarizing) addRuns(parsed *document.Document, format document.Format) {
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
		struck := text != run.Text
		for line := range strings.Lines(text) {
			spans := s.splitter.Split(line)
			s.sentences = slices.Grow(s.sentences, len(spans))
			for _, span := range spans {
				start, end := parsed.Span(r, offset+span.Start, offset+span.End)
				sentence := extractive.Sentence{Text: line[span.Start:span.End], Start: start, End: end}
				if struck {
					sentence.Text = strings.Join(strings.Fields(sentence.Text), " ")
				}
				s.sentences = append(s.sentences, sentence)
				s.setSpeaker(len(s.sentences)-1, run.Speaker, false)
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
